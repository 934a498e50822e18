"""How well a voice hears some passages, through the box's own int8 network, live."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from decoder_core.adapter.adapter import Adapter, Language
from decoder_core.live.encoder import Encoder
from decoder_core.live.front_end import Frame, closing_silence
from decoder_core.live.recogniser import Recogniser
from decoder_core.live.schedule import SCHEDULES, Delay
from decoder_core.live.transducer import Prediction, Transducer
from decoder_core.live.words import Word, whole_words
from decoder_core.model.model import Model
from decoder_core.network.sizes import BLANK, Floats
from decoder_core.voices.alignment import Lattice, Target
from decoder_core.voices.passage import Passage
from decoder_core.voices.profile import Voice
from decoder_core.voices.targets import word_errors


class Scores(NamedTuple):
    """One entry for each passage."""

    words: NDArray[np.int64]
    errors: NDArray[np.int64]
    log_likelihoods: NDArray[np.float64]

    @property
    def percent(self) -> float:
        return 100 * int(self.errors.sum()) / max(int(self.words.sum()), 1)


class Hearing:
    """One passage after another, with a pause between them."""

    def __init__(self, model: Model, adapter: Adapter, language: Language, voice: Voice, delay: Delay) -> None:
        self.recogniser, self.transducer = Recogniser(model, adapter, language, SCHEDULES[delay]), Transducer(model)
        self.recogniser.set_voice(voice)
        self.recogniser.overhearing = self
        self._first_frame = self._next_frame = 0
        self.encoded: dict[int, Floats] = {}  # the last passage's, by frame

    def text(self, samples: Floats) -> str:
        self._first_frame, self.encoded = self._next_frame, {}
        words = [word for block in closing_silence(samples) for word in self.recogniser.push(block)]
        return " ".join(word.text for word in whole_words(words))

    def log_likelihood(self, targets: Sequence[Target]) -> float:
        """Of the last passage."""
        if not (targets and self.encoded):
            return 0.0
        frames, lattice = list(self.encoded.values()), Lattice(self.transducer, targets, list(self.encoded))
        cells = zip(lattice.frames, lattice.predictions, lattice.tokens, strict=True)
        chances = np.array(
            [self._chances(frames[at], prediction, token) for at, prediction, token in cells], np.float32
        )
        return lattice.timings(chances).log_likelihood

    def sound(self, power: Floats, index: int) -> None:
        self._next_frame = index + 1

    def window(self, encoder: Encoder, frames: Sequence[Frame]) -> None:
        for frame, encoded in zip(frames, encoder.encoded.copy(), strict=False):
            if frame.index >= self._first_frame:
                self.encoded[frame.index - self._first_frame] = encoded

    def word(self, word: Word) -> None:
        """`push` returns them."""

    def _chances(self, encoded: Floats, prediction: Prediction, token: int) -> list[float]:
        probabilities, durations = self.transducer.join(encoded, prediction)
        return [probabilities[token], probabilities[BLANK], *durations]


def scores(hearing: Hearing, passages: Sequence[Passage]) -> Scores:
    rows = []
    for passage in passages:
        rows.append(
            (*word_errors(passage.text, hearing.text(passage.samples)), hearing.log_likelihood(passage.targets))
        )
    words, errors, log_likelihoods = np.array(rows).reshape(-1, 3).T
    return Scores(words.astype(int), errors.astype(int), log_likelihoods)
