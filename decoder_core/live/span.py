"""Some words that were heard, with all that is needed to ask whether something else was said."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from decoder_core.adapter.adapter import Language
from decoder_core.live.configuration import Words
from decoder_core.live.heard import LONGEST_GAP_FRAMES, Heard
from decoder_core.live.likelihood import Stretch
from decoder_core.live.phone_match import Scores, fits
from decoder_core.live.search import Piece
from decoder_core.live.transducer import Transducer
from decoder_core.live.vocabulary import Speller
from decoder_core.network.sizes import Floats
from decoder_core.ngram.model import MARKERS, START
from decoder_core.words.scores import IMPOSSIBLE
from decoder_core.words.sounds import run_together, sound_of_letters

TOKEN_MARGIN_FRAMES = 3  # a rival's tokens may come this much earlier or later
PHONE_MARGIN_FRAMES = 6
ANCHOR_PHONES = 2  # of each neighbour: they show where the span starts and ends in the sound


class Hearing(NamedTuple):
    """What spans are cut from."""

    language: Language
    frames: Mapping[int, tuple[Floats, Scores]]  # by index and in order: the encoder's output, and the probe's
    transducer: Transducer
    speller: Speller
    sound_of: Callable[[str], str]
    pieces: Sequence[Piece]
    words: Sequence[Heard]
    recent: Collection[str]  # the last few minutes' words, but for those that a rival only just won


@dataclass(frozen=True)
class Span:
    hearing: Hearing
    first: int  # among the hearing's words
    end: int

    @cached_property
    def heard(self) -> Sequence[Heard]:
        return self.hearing.words[self.first : self.end]

    @cached_property
    def pieces(self) -> Sequence[Piece]:
        return self.hearing.pieces[self.heard[0].first : self.heard[-1].end]

    @cached_property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces).lstrip()

    @cached_property
    def words(self) -> Words:
        return tuple(word.text.lower() for word in self.heard)

    @cached_property
    def sounds(self) -> list[str]:
        return [self.hearing.sound_of(word.text) for word in self.heard]

    @cached_property
    def letters(self) -> list[str]:
        return [sound_of_letters(word.text) for word in self.heard]

    @property
    def is_a_name(self) -> bool:
        return self.text[0].isupper() and not self.heard[0].opens_sentence

    @cached_property
    def before(self) -> Words:
        words: Words = ()
        for at in range(self.first, max(self.first - 2, -1), -1):
            if self.hearing.words[at].opens_sentence or not at:
                return (MARKERS[START], *words)
            words = (self.hearing.words[at - 1].text.lower(), *words)
        return words

    @cached_property
    def after(self) -> str | None:
        following = self.hearing.words[self.end : self.end + 1]
        return following[0].text.lower() if following and following[0].runs_on else None

    def probe_fits(self, sounds: Sequence[str]) -> list[int]:
        words, pieces = self.hearing.words, self.hearing.pieces
        last = words[self.first - 1] if self.first and self.heard[0].is_close else None
        following = words[self.end] if self.end < len(words) and words[self.end].is_close else None
        left, right = (self.hearing.sound_of(word.text) if word else "" for word in (last, following))
        end = pieces[following.first].first_frame if following else self.pieces[-1].end_frame
        frames = self._frames(self.pieces[0].first_frame - PHONE_MARGIN_FRAMES, end + PHONE_MARGIN_FRAMES - 1)
        anchored = [run_together([left[-ANCHOR_PHONES:], sound, right[:ANCHOR_PHONES]]) for sound in sounds]
        heard = np.concatenate([phones for _, phones in frames])
        return fits(heard, anchored, starts_freely=bool(left), ends_freely=bool(right))

    def network_gain(self, text: str, least: int) -> int:
        """The score of this text in the span's place, less the span's own; or `least`, if it is no more."""
        space = " " * self.pieces[0].text.startswith(" ")
        return self._score(self.hearing.speller.tokens(space + text), self._own_score + least) - self._own_score

    @cached_property
    def _own_score(self) -> int:
        return self._score([piece.token for piece in self.pieces], IMPOSSIBLE)

    def _score(self, tokens: Sequence[int], least: int) -> int:
        following = [self._next_piece.token] if self._next_piece else []
        return self._stretch.score([*tokens, *following], to_the_end=not following, least=least)

    @cached_property
    def _next_piece(self) -> Piece | None:
        following = self.hearing.pieces[self.heard[-1].end :][:1]
        is_close = following and following[0].first_frame - self.pieces[-1].end_frame <= LONGEST_GAP_FRAMES
        return following[0] if is_close else None

    @cached_property
    def _stretch(self) -> Stretch:
        first, at, transducer = self.pieces[0], self.heard[0].first, self.hearing.transducer
        free_from = self.hearing.pieces[at - 1].end_frame if at else 0
        start = min(first.first_frame, max(first.first_frame - TOKEN_MARGIN_FRAMES, free_from))
        end = (self._next_piece.first_frame if self._next_piece else self.pieces[-1].end_frame) + TOKEN_MARGIN_FRAMES
        return Stretch(
            transducer, [encoded for encoded, _ in self._frames(start, end)], first.follows or transducer.start
        )

    def _frames(self, start: int, end: int) -> list[tuple[Floats, Scores]]:
        return [frame for index, frame in self.hearing.frames.items() if start <= index < end]
