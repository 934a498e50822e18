"""Replaces phrases, spots spoken commands and formats numbers, in a stream of words.

A word is held only while it could be the start of something longer, and never past a mark, a pause or a cut.
"""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from decoder_core.live.vocabulary import is_mark
from decoder_core.live.words import Word, joined
from decoder_core.words.spelling import ELISION, capitalised
from firmware.control.actions import SPOKEN, Action
from firmware.house_style import numbers
from firmware.house_style.matching import keys_of, parts_of
from firmware.house_style.settings import StyleSettings
from firmware.words.names import covers

PAUSE_S = 0.5
MOST_HELD_WORDS = 16
MOST_CUTS = 100


@dataclass(frozen=True)
class SpokenCommand:
    action: Action
    at_s: float


Keys = tuple[str, ...]


class Rewriter:
    def __init__(self, style: StyleSettings, topic: str | None) -> None:
        self._held: list[Word] = []
        self._before = ""
        self._after_command = self._owes_capital = False
        self._cuts: deque[float] = deque(maxlen=MOST_CUTS)
        self.restyle(style, topic)

    def restyle(self, style: StyleSettings, topic: str | None) -> None:
        own = [style.topics[name] for name in sorted(style.topics) if topic and covers([name], topic)]
        self._formats_numbers, self._scores = style.numbers == "figures", any(each.scores for each in (style, *own))
        self._texts = {keys_of(phrase): text for rules in (style, *own) for phrase, text in rules.replace.items()}
        self._cue = keys_of(style.cue_word or "")
        spoken = SPOKEN | {name: f"macro:{name}" for name in style.macros} | style.spoken_commands
        self._commands = {self._cue + keys_of(phrase): action for phrase, action in spoken.items() if self._cue}
        self._starts = {keys[:length] for keys in [*self._texts, *self._commands] for length in range(1, len(keys))}

    @property
    def held_from_s(self) -> float:
        return self._held[0].start if self._held else math.inf

    def cut(self, at_s: float) -> None:
        self._cuts.append(at_s)

    def push(self, word: Word) -> Iterator[Word | SpokenCommand]:
        if not word.continues:
            yield from self.advance(word.start)
            self._held.append(replace(word, text=capitalised(word.text)) if self._owes_capital else word)
            self._owes_capital = False
        elif self._held:
            self._held[-1] = joined(self._held[-1], word)
        elif not (self._after_command and is_mark(word.text)):
            yield word
        yield from self._give(may_wait=len(self._held) < MOST_HELD_WORDS, now_s=word.emitted)

    def advance(self, settled_s: float, now_s: float = 0) -> Iterator[Word | SpokenCommand]:
        """No later word starts before `settled_s`."""
        last = self._held[-1] if self._held else None
        if last and (settled_s - last.end > PAUSE_S or any(last.start < cut <= settled_s for cut in self._cuts)):
            yield from self._give(may_wait=False, now_s=now_s)

    def _give(self, *, may_wait: bool, now_s: float) -> Iterator[Word | SpokenCommand]:
        while self._held:
            taken = self._phrase(may_wait) if not self._could_grow() or not may_wait else None
            if not taken:
                return
            count, results = taken
            self._before, self._after_command = (
                self._held[count - 1].text,
                isinstance([*results, None][0], SpokenCommand),
            )
            del self._held[:count]
            for result in results:
                yield replace(result, emitted=max(result.emitted, now_s)) if isinstance(result, Word) else result

    def _readings(self, count: int) -> Iterator[tuple[str, Keys]]:
        """The first words' keys; and again, if they start like "l'OTAN", as that start and the keys of the rest."""
        text = " ".join(word.text for word in self._held[:count])
        yield "", keys_of(text)
        if elided := ELISION.match(text):
            yield elided[0], keys_of(text[elided.end() :])

    def _could_grow(self) -> bool:
        """The recogniser may put a mark anywhere in a command, but a mark ends any other phrase."""
        for _, keys in self._readings(len(self._held)):
            is_command = bool(self._cue) and keys[: len(self._cue)] == self._cue
            if keys in self._starts and (is_command or not any(parts_of(word.text).after for word in self._held)):
                return True
        return False

    def _phrase(self, may_wait: bool) -> tuple[int, Sequence[Word | SpokenCommand]] | None:
        """How many held words the next result stands for, and that result; or None, to wait."""
        for count in range(len(self._held), 0, -1):
            words = self._held[:count]
            for elided, keys in self._readings(count):
                if keys in self._commands and not elided:
                    return count, [SpokenCommand(self._commands[keys], words[0].start)]
                if keys in self._texts and not any(parts_of(word.text).after for word in words[:-1]):
                    if text := elided + self._texts[keys]:
                        return count, _standing_for(words, text)
                    self._owes_capital = words[0].text[:1].isupper()
                    ending = parts_of(words[-1].text).after.strip(",")
                    return count, [replace(words[-1], text=ending, continues=True)] if ending else []
        return self._number(may_wait) if self._formats_numbers else (1, self._held[:1])

    def _number(self, may_wait: bool) -> tuple[int, Sequence[Word]] | None:
        language, run = self._held[0].language, list[str]()
        for word in self._held:
            before, core, after = parts_of(word.text.lower())
            fits = numbers.is_numeral(core, language) or (run and core in numbers.LINKS[language])
            if not fits or before or (not run and core in numbers.ARTICLES and not self._scores):
                break
            run.append(core)
            if after:
                break
        else:
            if may_wait:
                return None
        if not run:
            return 1, self._held[:1]
        is_closed = bool(parts_of(self._held[len(run) - 1].text).after) or len(run) == len(self._held)
        following = "" if is_closed else parts_of(self._held[len(run)].text).core
        results, at = list[Word](), 0
        for count, text in numbers.rewrite(run, self._before, following, language, scores=self._scores):
            words, at = self._held[at : at + count], at + count
            results += words if text == " ".join(run[at - count : at]) else _standing_for(words, text)
        return len(run), results


def _standing_for(words: Sequence[Word], text: str) -> list[Word]:
    """One word with the time, the marks and any capital of them all."""
    before, first, _ = parts_of(words[0].text)
    text = capitalised(text) if first[:1].isupper() else text
    whole = replace(words[-1], start=words[0].start, confidence=min(word.confidence for word in words))
    after = parts_of(words[-1].text).after
    after = after.removeprefix(".") if text.endswith(".") else after
    return [replace(whole, text=before + text + after)]
