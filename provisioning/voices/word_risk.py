"""The minimum-word-error objective: the errors to expect among the right words and what the network would write."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from decoder_core.live.search import Search
from decoder_core.live.vocabulary import SENTENCE_ENDS
from decoder_core.network.sizes import Floats
from decoder_core.voices.alignment import Target
from decoder_core.voices.targets import word_errors
from decoder_core.words.spelling import words_of

# The beam commits a token at a time and keeps no list of runners-up, so the frames are blurred to draw some.
BLURS = (0, 0.3, 0.3, 0.5)  # of their spread
FLATTENING = 0.3  # so that readings other than the likeliest count


class Rival(NamedTuple):
    targets: Sequence[Target]
    errors: int


def rivals(rng: Generator, search: Search, encoded: Floats, frames: Sequence[int], text: str) -> list[Rival]:
    """Different wrong readings of these frames."""
    found: dict[tuple[str, ...], Rival] = {}
    for blur in BLURS:
        noise = blur * encoded.std(0) * rng.standard_normal(encoded.shape, np.float32)
        pieces = search.explore(encoded + noise, frames).pieces
        heard = "".join(piece.text for piece in pieces)
        targets = [Target(each.token, each.first_frame, True, each.text.endswith(SENTENCE_ENDS)) for each in pieces]
        found.setdefault(words_of(heard), Rival(targets, word_errors(text, heard)[1]))
    return [rival for rival in found.values() if rival.errors]


def risk_slopes(log_likelihoods: Sequence[float], errors: Sequence[int]) -> list[float]:
    """How the expected errors grow with each reading's flattened log likelihood."""
    chances = np.exp(FLATTENING * (np.array(log_likelihoods) - max(log_likelihoods)))
    chances /= chances.sum()
    return [float(each) for each in chances * (np.array(errors) - chances @ errors)]
