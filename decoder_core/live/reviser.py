"""The search's second look at its final pieces, for a word list and a topic.

It only ever puts words in the place of words, so a list can neither empty a caption nor invent one. A word waits
here only if a rival that would win runs on into pieces that are not yet final, or it starts a sounds-like form.
"""

import math
import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from decoder_core.adapter.adapter import Language
from decoder_core.errors import DecoderError
from decoder_core.live.confidence import certainty_of
from decoder_core.live.configuration import Configuration
from decoder_core.live.heard import Heard, heard_words
from decoder_core.live.phone_match import Scores, phone_scores
from decoder_core.live.rivals import Rival, best_rival
from decoder_core.live.search import Piece
from decoder_core.live.span import Hearing, Span
from decoder_core.live.transducer import Transducer
from decoder_core.live.vocabulary import Speller, is_mark
from decoder_core.model.model import Model
from decoder_core.network.sizes import Floats
from decoder_core.words.pronouncer import Pronouncer
from decoder_core.words.sounds import sound_of_letters
from decoder_core.words.spelling import words_of

MOST_WORDS = 5  # that one rival replaces
LONGEST_HOLD_FRAMES = 32  # from a word's start
REMEMBERED_FRAMES = 96
RECENT_WORDS = 600
SURE_MARGIN = 2000
REMEMBERED_PIECES = 12
SWITCH_FRAMES = 2  # a word begun this shortly before a switch is the next one
ESPEAK_PATIENCE_S = 0.5
ESPEAK_REST_FRAMES = 750  # after it fails


class _Win(NamedTuple):
    first: int  # pieces
    end: int
    rival: Rival


class Reviser:
    def __init__(self, model: Model, transducer: Transducer) -> None:
        self._transducer, self._speller = transducer, Speller(model.tokens)
        self._pronouncer = Pronouncer(ESPEAK_PATIENCE_S)
        self._configurations: deque[tuple[int, Mapping[Language, Configuration]]] = deque([(-1, {})], maxlen=8)
        self._frames: dict[int, tuple[Floats, Scores]] = {}  # in order, each as it was last encoded
        self._given: deque[Piece] = deque(maxlen=REMEMBERED_PIECES)
        self._recent: deque[str] = deque(maxlen=RECENT_WORDS)
        self.held: list[Piece] = []
        self._newest_frame = self._espeak_rests_to = -1
        self.fault: str | None = None

    def configure(self, configurations: Mapping[Language, Configuration], frame: int) -> None:
        if configurations is not self._configurations[-1][1]:
            self._configurations.append((frame - SWITCH_FRAMES, configurations))

    def hear(self, encoded: Floats, phones: Floats, indices: Sequence[int]) -> None:
        self._frames.update(zip(indices, zip(encoded.copy(), phone_scores(phones), strict=True), strict=False))
        self._newest_frame = indices[-1]
        for index in [*self._frames][:-REMEMBERED_FRAMES]:
            del self._frames[index]

    def add(self, final: Sequence[Piece]) -> None:
        self.held += final

    def take(
        self, coming: Sequence[Piece], language: Language, *, ends_word: bool, may_wait: bool
    ) -> tuple[list[Piece], bool]:
        """The pieces that may be given, and whether they end a word. `coming` are the guess's later pieces."""
        held = self.held
        while len(self._configurations) > 1 and self._configurations[1][0] < self._newest_frame - REMEMBERED_FRAMES:
            self._configurations.popleft()
        if not any(self._configuration(piece, language) for piece in held):
            self._given += held
            self.held = []
            return held, ends_word
        pieces, start, end = [*self._given, *held, *coming], len(self._given), len(self._given) + len(held)
        may_wait = may_wait and self._newest_frame - held[0].first_frame < LONGEST_HOLD_FRAMES
        # Where the pieces can be cut: before a written word, and after the last if it is complete.
        cuts = [start, *(at for at in range(start, end) if pieces[at].text.startswith(" ") or is_mark(pieces[at].text))]
        cuts += [end] * (ends_word or not may_wait or is_mark(held[-1].text))
        cut, wins = cuts[-1], self._wins(pieces, start, cuts[-1], language)
        if may_wait and (begun := self._unfinished_form(pieces, start, end, language)) is not None:
            cut = min(cut, max(at for at in cuts if at <= begun))
        for win in sorted(wins, reverse=True):
            if win.end > cut and may_wait:
                cut = min(cut, max(at for at in cuts if at <= win.first))
        given = pieces[start:cut]
        for win in sorted((win for win in wins if win.end <= cut), reverse=True):
            given[win.first - start : win.end - start] = _pieces_for(win.rival, pieces[win.first : win.end])
        self._given += given
        narrow = {word for win in wins if 0 < win.rival.margin < SURE_MARGIN for word in words_of(win.rival.text)}
        self._recent += [word for word in words_of("".join(piece.text for piece in given)) if word not in narrow]
        self.held = pieces[cut:end]
        return given, ends_word if cut == end else bool(given)

    def _configuration(self, piece: Piece, language: Language) -> Configuration | None:
        chosen = [each for frame, each in self._configurations if frame <= piece.first_frame]
        configuration = (chosen[-1] if chosen else self._configurations[0][1]).get(language)
        return None if configuration is None or configuration.is_empty else configuration

    def _unfinished_form(self, pieces: Sequence[Piece], start: int, end: int, language: Language) -> int | None:
        """The first piece of what may yet become a sounds-like form. A word that is not final may be a part of one."""
        words = [word for word in heard_words(pieces) if word.first >= start]
        texts = tuple(word.text.lower() for word in words)
        for at, word in enumerate(words):
            configuration = self._configuration(pieces[word.first], language) if word.first < end else None
            runs = [texts[at:], *([texts[at:-1]] if words[-1].end > end else [])]
            if configuration and any(map(configuration.starts_a_sounds_like_form, runs)):
                return word.first
        return None

    def _wins(self, pieces: Sequence[Piece], start: int, end: int, language: Language) -> list[_Win]:
        """The best rivals that do not overlap, of those that begin from `start` to `end` or contest one that does."""
        words, found = heard_words(pieces), list[_Win]()
        sound_of = partial(self._sound_of, language)
        hearing = Hearing(
            language, self._frames, self._transducer, self._speller, sound_of, pieces, words, self._recent
        )
        for at, word in enumerate(words):
            is_due = start <= word.first < max([end, *(win.end for win in found if win.first < end)])
            if (
                is_due
                and pieces[word.first].first_frame in self._frames
                and (configuration := self._configuration(pieces[word.first], language))
            ):
                for last in _reach(words, at):
                    if rival := best_rival(Span(hearing, at, last + 1), configuration):
                        found.append(_Win(word.first, words[last].end, rival))
        wins: list[_Win] = []
        for win in sorted(found, key=lambda each: (-each.rival.margin, each.first - each.end)):
            wins += [win] * all(win.end <= other.first or other.end <= win.first for other in wins)
        return [win for win in wins if win.first < end]

    def _sound_of(self, language: Language, word: str) -> str:
        if self._newest_frame > self._espeak_rests_to:
            try:
                (sound,), self.fault = self._pronouncer.sounds([word], language), None
                return sound
            except DecoderError as error:
                self.fault, self._espeak_rests_to = str(error), self._newest_frame + ESPEAK_REST_FRAMES
        return sound_of_letters(word)


def _reach(words: Sequence[Heard], first: int) -> Iterator[int]:
    """The words that one rival may cover. A number is never among them."""
    for at, word in enumerate(words[first : first + MOST_WORDS], first):
        if not word.is_whole or re.search(r"\d", word.text) or (at > first and not (word.runs_on and word.is_close)):
            return
        yield at


def _pieces_for(rival: Rival, replaced: Sequence[Piece]) -> list[Piece]:
    """One for each written word, sharing the time by length."""
    texts = [f" {word}" for word in rival.text.split()]
    texts[0] = texts[0] if replaced[0].text.startswith(" ") else texts[0].lstrip()
    first, length = replaced[0].first_frame, max(replaced[-1].end_frame - replaced[0].first_frame, 0)
    edges = [first + length * letters // sum(map(len, texts)) for letters in [0, *accumulate(map(len, texts))]]
    certainty = certainty_of(rival.margin / 1000) if rival.margin else math.prod(piece.certainty for piece in replaced)
    model = replace(replaced[0], probability=certainty, said=1)
    return [replace(model, text=text, first_frame=edges[at], end_frame=edges[at + 1]) for at, text in enumerate(texts)]
