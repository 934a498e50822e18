"""The predictor and the joint network, as pure functions."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from decoder_core.model.litert import aligned
from decoder_core.model.model import Model
from decoder_core.network.sizes import BLANK, DURATIONS, JOINT_WIDTH, PREDICTOR_LAYERS, Floats

LOWEST_SCORE = -40  # keeps every probability above zero, and clear of slow denormal numbers
REMEMBERED_PREDICTIONS = 32  # a word that is heard again mostly has the same pieces


@dataclass(frozen=True, eq=False)
class Prediction:
    """What the tokens so far lead the network to expect."""

    output: Floats
    states: Floats


class Transducer:
    def __init__(self, model: Model) -> None:
        self._embeddings = model.embeddings
        self._embedding, self._predicted, self._encoded = aligned(3, JOINT_WIDTH)
        self._states, self._new_states = aligned(2, PREDICTOR_LAYERS, 2 * JOINT_WIDTH)
        self._scores = aligned(BLANK + 1 + DURATIONS)
        self._predict = model.predictor.bind(
            "predictor",
            {"embedding": self._embedding} | {f"state_{layer}": state for layer, state in enumerate(self._states)},
            {"predicted": self._predicted}
            | {f"new_state_{layer}": state for layer, state in enumerate(self._new_states)},
        )
        self._join = model.joint.bind(
            "joint", {"encoded": self._encoded, "predicted": self._predicted}, {"scores": self._scores}
        )
        self.predict = lru_cache(REMEMBERED_PREDICTIONS)(self._predict_afresh)
        self.start = self.predict(Prediction(self._predicted, self._states), BLANK)

    def _predict_afresh(self, before: Prediction, token: int) -> Prediction:
        self._embedding[:], self._states[:] = self._embeddings[token], before.states
        self._predict()
        return Prediction(self._predicted.copy(), self._new_states.copy())

    def join(self, encoded: Floats, prediction: Prediction) -> tuple[Floats, Floats]:
        """The probability of each token and blank, and of each duration."""
        self._encoded[:], self._predicted[:] = encoded, prediction.output
        self._join()
        return _softmax(self._scores[: BLANK + 1]), _softmax(self._scores[BLANK + 1 :])


def _softmax(scores: Floats) -> Floats:
    powers: Floats = np.exp(np.maximum(scores - scores.max(), LOWEST_SCORE))
    return powers / np.float32(powers.sum())
