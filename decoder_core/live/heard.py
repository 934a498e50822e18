"""A run of pieces as the words that lists and models know."""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from decoder_core.live.search import Piece
from decoder_core.live.vocabulary import SENTENCE_ENDS
from decoder_core.words.spelling import WORD

LONGEST_GAP_FRAMES = 6  # within a name


class Heard(NamedTuple):
    text: str
    before: str  # what lies between it and the word before: a space, a hyphen, nothing, or marks
    first: int  # its pieces
    end: int
    certainty: float
    is_whole: bool  # it shares no piece with a neighbour, so it can be taken out
    is_close: bool  # in time, to the word before
    opens_sentence: bool

    @property
    def runs_on(self) -> bool:
        return self.before in (" ", "-", "")


def heard_words(pieces: Sequence[Piece]) -> list[Heard]:
    text = "".join(piece.text for piece in pieces)
    owners = [number for number, piece in enumerate(pieces) for _ in piece.text]
    starts = [0, *accumulate(len(piece.text) for piece in pieces)]
    words, last_end = list[Heard](), 0
    for found in WORD.finditer(text):
        first, end = owners[found.start()], owners[found.end() - 1] + 1
        is_whole = text[starts[first] : starts[end]].lstrip(" ") == found[0]
        first -= first > 0 and pieces[first - 1].text == " "  # a rare first letter has no token with its space
        certainty = math.prod(piece.certainty for piece in pieces[first:end])
        is_close = bool(words) and pieces[first].first_frame - pieces[words[-1].end - 1].end_frame <= LONGEST_GAP_FRAMES
        before = text[last_end : found.start()]
        opens = not words or any(mark in before for mark in SENTENCE_ENDS)
        words.append(Heard(found[0], before, first, end, certainty, is_whole, is_close, opens))
        last_end = found.end()
    return words
