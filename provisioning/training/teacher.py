"""The float network hearing each clean sentence whole and alone: what the streamed one should match."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from decoder_core.live.spectrum import LOG_GUARD, Spectrum
from decoder_core.live.vocabulary import SENTENCE_ENDS, WORD_START
from decoder_core.network import layers
from decoder_core.network.sizes import (
    BLANK,
    FRAME_SAMPLES,
    JOINT_WIDTH,
    LAYERS,
    MELS_BEFORE_FRAME,
    PREDICTOR_LAYERS,
    Floats,
)
from provisioning.training.layout import Layout, whole_sentences
from provisioning.training.torch_backend import TorchOperations

MOST_TOKENS_A_FRAME = 6


@dataclass(frozen=True)
class Decision:
    """A place where the search may ask the joint network."""

    frame: int
    predicted: Tensor
    visited: bool  # whether the teacher's own search asked here, or jumped over
    token: int


def subsample(ops: TorchOperations, mels: Floats) -> Tensor:
    return layers.subsample(ops, torch.tensor(mels)).float()


class Teacher:
    def __init__(self, ops: TorchOperations, tokens: Sequence[str]) -> None:
        self._ops = ops
        self.word_starts = {
            token for token, text in enumerate(tokens) if text.startswith(WORD_START) and text[1:].isalpha()
        }
        self.sentence_ends = {token for token, text in enumerate(tokens) if text.endswith(SENTENCE_ENDS)}
        self.first_prediction, self._first_states = self._predict(
            BLANK, [torch.zeros(1, 2 * JOINT_WIDTH)] * PREDICTOR_LAYERS
        )

    def layer_inputs(self, sentences: Sequence[Floats], lock: Tensor) -> Iterator[Tensor]:
        """What enters each layer, then what leaves the last. `lock` is [layers, width]."""
        x, layout = self._lay_out(sentences)
        for layer in range(LAYERS):
            yield x
            x = layers.conformer_layer(self._ops, x + lock[layer], layer, layout)
        yield x

    def encode(self, sentences: Sequence[Floats], lock: Tensor) -> Sequence[Tensor]:
        """[frames, joint width] for each sentence."""
        *_, last = self.layer_inputs(sentences, lock)
        return torch.split(layers.project(self._ops, last).float(), [len(part) // FRAME_SAMPLES for part in sentences])

    def decisions(self, encoded: Tensor) -> Iterator[Decision]:
        """A greedy search of one sentence, which also reports the frames that it jumps over."""
        predicted, states, next_frame = self.first_prediction, self._first_states, 0
        for frame in range(len(encoded)):
            if frame < next_frame:
                yield Decision(frame, predicted, visited=False, token=BLANK)
                continue
            for _ in range(MOST_TOKENS_A_FRAME):
                scores = layers.join(self._ops, encoded[frame], predicted)[0]
                token, duration = int(scores[: BLANK + 1].argmax()), int(scores[BLANK + 1 :].argmax())
                yield Decision(frame, predicted, visited=True, token=token)
                if token != BLANK:
                    predicted, states = self._predict(token, states)
                next_frame = frame + duration
                if token == BLANK or duration:
                    break

    def _predict(self, token: int, states: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        return layers.predict(self._ops, self._ops.tensor("decoder.embedding.weight")[token][None], states)

    def _lay_out(self, sentences: Sequence[Floats]) -> tuple[Tensor, Layout]:
        frames = []
        for samples in sentences:
            log_mels = np.log(Spectrum().push(samples) + np.float32(LOG_GUARD))
            features = (log_mels - log_mels.mean(0)) / (log_mels.std(0) + np.float32(1e-5))
            frames.append(subsample(self._ops, np.pad(features, ((MELS_BEFORE_FRAME, 0), (0, 0)))))
        return torch.cat(frames), whole_sentences([len(part) for part in frames])
