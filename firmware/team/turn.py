"""One box's turn on the air: which of its own captions go out. No I/O; times are monotonic.

A turn ends at a moment, and all that was begun before it still airs. The next turn starts from the last words that
aired, not from that moment: two boxes time the same word a little differently, and would lose or double it.
"""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from decoder_core.live.vocabulary import is_mark
from decoder_core.live.words import Word
from firmware.captions.items import Caption
from firmware.house_style.matching import keys_of

REMEMBERED = 60  # captions that have not aired, in case the turn is found to have begun among them
SAME_WORD_S = 0.5  # between the starts of one word, as two boxes time it
SAME_PLACE_S = 0.17  # and of two words, if one is only the other misheard
LONGEST_LAG_S = 3.0  # of one voice behind another
LONGEST_WAIT_S = 3.0  # for a decoder to reach the moment
PAUSE_S = 1.5  # from the start of a last word
WARY_S = 6.0


class Said(NamedTuple):
    text: str
    start_s: float


class Tail(NamedTuple):
    """How the last turn ended."""

    at_s: float
    words: Sequence[Said]
    is_wary: bool = False  # it was cut off, or was the programme itself: the new voice may repeat it


def start_of(caption: Caption) -> float:
    word = caption.content
    return caption.origin_s - (word.end - word.start if isinstance(word, Word) else 0)


def is_new_word(caption: Caption) -> bool:
    return isinstance(caption.content, Word) and not caption.content.continues


def text_of(caption: Caption) -> str:
    return caption.content.text if isinstance(caption.content, Word) else ""


class Turn:
    def __init__(self, *, is_open: bool) -> None:
        self._until_s = math.inf if is_open else -math.inf
        self._from_s = -math.inf
        self._opening: Tail | None = None
        self._deadline_s = math.inf
        self._unaired: deque[Caption] = deque(maxlen=REMEMBERED)
        self._last_passed = False
        self._repeats: list[tuple[str, ...]] = []
        self._wary_to_s, self._is_repeating = -math.inf, False

    @property
    def is_open(self) -> bool:
        return self._until_s == math.inf or self._opening is not None

    def open(self, tail: Tail, now_s: float) -> None:
        self._opening, self._until_s, self._deadline_s = tail, -math.inf, now_s + LONGEST_WAIT_S

    def close(self, at_s: float, now_s: float) -> None:
        self._until_s, self._deadline_s = at_s, now_s + LONGEST_WAIT_S

    def abandon(self) -> None:
        """Nothing more airs."""
        self._opening, self._until_s = None, -math.inf

    def has_ended(self, given_to_s: float, now_s: float) -> bool:
        """Once it says so, nothing more airs."""
        if self.is_open or self._opening or (given_to_s < self._until_s and now_s < self._deadline_s):
            return False
        self.abandon()
        return True

    def offer(self, captions: Sequence[Caption], given_to_s: float, now_s: float) -> list[Caption]:
        """Return what airs. All that was begun before `given_to_s` has now been offered."""
        if tail := self._opening:
            self._unaired += captions
            if (
                given_to_s < max([tail.at_s, *(word.start_s + SAME_WORD_S for word in tail.words)])
                and now_s < self._deadline_s
                and not tail.is_wary
            ):
                return []
            captions = self._after(tail)
            self._opening, self._until_s = None, math.inf if self._until_s == -math.inf else self._until_s
        passed = []
        for caption in captions:
            if not (isinstance(caption.content, Word) and caption.content.continues and caption.source == "speech"):
                self._last_passed = self._from_s <= start_of(caption) < self._until_s and not self._repeats_tail(
                    caption
                )
            if self._last_passed and self._until_s > -math.inf:
                passed.append(caption)
                self._unaired.clear()
            else:
                self._unaired.append(caption)
        return passed

    def _after(self, tail: Tail) -> list[Caption]:
        """What this box had heard beyond the tail."""
        unaired = list(self._unaired)
        self._unaired.clear()
        recent = [word for word in tail.words if tail.is_wary and word.start_s > tail.at_s - LONGEST_LAG_S]
        self._repeats, self._is_repeating = [keys_of(word.text) for word in recent], False
        self._wary_to_s = tail.at_s + WARY_S
        last = _last_already_aired(unaired, tail)
        if last is None:
            self._from_s, self._last_passed = tail.at_s - SAME_PLACE_S * (not tail.is_wary), False
            return unaired
        # If the other had stopped, what was said here meanwhile was not meant to air.
        had_stopped = tail.words[-1].start_s < tail.at_s - PAUSE_S
        self._from_s, self._repeats = tail.at_s - (SAME_PLACE_S if had_stopped else LONGEST_LAG_S), []
        rest = unaired[last + 1 :]
        # That word's own mark follows it, unless the other box gave it one.
        self._last_passed = bool(rest) and is_mark(text_of(rest[0])) and not is_mark(tail.words[-1].text[-1:])
        return rest

    def _repeats_tail(self, caption: Caption) -> bool:
        if not (self._repeats and is_new_word(caption) and caption.source == "speech"):
            return False
        key = keys_of(text_of(caption))
        # Once it is repeating, one word that differs is taken for a mishearing.
        is_repeated = (key in self._repeats or self._is_repeating) and start_of(caption) < self._wary_to_s
        self._is_repeating = key in self._repeats
        self._repeats = (
            self._repeats[self._repeats.index(key) + 1 if self._is_repeating else 1 :] if is_repeated else []
        )
        return is_repeated


def _last_already_aired(unaired: Sequence[Caption], tail: Tail) -> int | None:
    """Where the tail's last word is among these captions: by its text and the words before it, or else by its time."""
    words = [at for at, caption in enumerate(unaired) if is_new_word(caption) and caption.source == "speech"]
    if not tail.words or not words:
        return None
    theirs, ours = (
        [keys_of(text) for text in texts]
        for texts in ([word.text for word in tail.words], [text_of(unaired[at]) for at in words])
    )
    best, found = (0.0, 0.0), None
    for number, at in enumerate(words):
        apart_s = abs(start_of(unaired[at]) - tail.words[-1].start_s)
        alike = next(
            (
                back
                for back in range(3)
                if back > number or back >= len(theirs) or ours[number - back] != theirs[-1 - back]
            ),
            3,
        )
        fits = apart_s <= (SAME_PLACE_S, SAME_WORD_S, LONGEST_LAG_S, LONGEST_LAG_S)[alike]
        if fits and (alike or not tail.is_wary) and (found is None or (alike, -apart_s) > best):
            best, found = (alike, -apart_s), at
    if found is not None and not best[0]:  # misheard, perhaps as several words: the last that the other box had reached
        found = max(at for at in words if at <= found or start_of(unaired[at]) < tail.at_s - SAME_PLACE_S)
    return found
