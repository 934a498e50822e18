"""Teaches weights some passages, streamed as on the box, by their likelihood or their word errors."""

import threading
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import soxr
import torch
from numpy.random import Generator
from torch import Tensor

from decoder_core.live.search import Search
from decoder_core.live.transducer import Transducer
from decoder_core.model.model import Model
from decoder_core.network import layers
from decoder_core.network.sizes import BLANK, FRAME_SAMPLES, SAMPLE_RATE_HZ, Floats
from decoder_core.voices.alignment import Lattice, Target
from decoder_core.voices.passage import Passage
from provisioning.training import acoustics
from provisioning.training.distillation import PLACE_WEIGHTS, log_probabilities
from provisioning.training.scenes import Scene, as_received
from provisioning.training.streaming import Rows, stream
from provisioning.training.torch_backend import TorchOperations
from provisioning.training.workers import SCENES_A_STEP, Learner
from provisioning.voices.own_weights import OwnWeights
from provisioning.voices.word_risk import risk_slopes, rivals

LEARNING_RATES = {"bias": 7e-4, "down": 5e-4, "up": 7e-4}
PULL = 1e-4  # towards the current profile
HEARINGS = 3  # of each passage
FEWEST_STEPS = 12
SCENE_FRAMES = 130  # no passage starts after this
SMOOTHING = 0.2  # of the likelihood, kept beside the word errors
SLIGHT_SHARE = 0.02  # of a token's timings


class Fit(NamedTuple):
    """Of one run of tokens to a scene's sound."""

    log_likelihood: float
    pull: Tensor  # its gradient is that of the log likelihood
    tokens: Tensor  # that count, as `pull` weighs them


class Fitting:
    def __init__(
        self,
        ops: TorchOperations,
        model: Model,
        feature_moments: Floats,
        weights: OwnWeights,
        *,
        by_word_errors: bool = False,
    ) -> None:
        self._ops, self._model, self._feature_moments, self._weights = ops, model, feature_moments, weights
        self._transducer, self._by_word_errors = Transducer(model), by_word_errors
        self._one_at_a_time = threading.Lock()

    def step(self, learner: Learner, groups: Sequence[Sequence[Passage]], done: int) -> None:
        """`done` counts this step."""
        first = (done - 1) * SCENES_A_STEP
        learner.step(
            lambda number: self.loss(np.random.default_rng(first + number), groups[first + number]),
            done,
            len(groups) // SCENES_A_STEP,
        )

    def loss(self, rng: Generator, passages: Sequence[Passage]) -> Tensor:
        ops, (scene, targets) = self._ops, _scene(rng, passages)
        with torch.no_grad():
            rows = stream(
                rng, ops, self._feature_moments, scene, [each.frame for each in targets if each.ends_sentence]
            )
        encoded = layers.encode(ops, rows.inputs, rows.layout, self._weights.layer_adapters(rows.places)).float()
        right = self._fit(targets, encoded, rows)
        objective = -right.pull
        if self._by_word_errors:
            with self._one_at_a_time:
                heard = encoded[rows.kept].detach().cpu().numpy(), rows.scene_frames[rows.kept].tolist()
                wrong = rivals(
                    rng, Search(self._model, self._transducer), *heard, " ".join(each.text for each in passages)
                )
            fits = [right, *(self._fit(each.targets, encoded, rows) for each in wrong)]
            slopes = risk_slopes([each.log_likelihood for each in fits], [0, *(each.errors for each in wrong)])
            objective = SMOOTHING * objective + sum(slope * each.pull for slope, each in zip(slopes, fits, strict=True))
        return PULL * self._weights.distance() + objective / right.tokens.clamp(min=1)

    def _fit(self, targets: Sequence[Target], encoded: Tensor, rows: Rows) -> Fit:
        ops, frames = self._ops, rows.scene_frames[rows.kept]
        with self._one_at_a_time:
            lattice = Lattice(self._transducer, targets, frames.tolist())
        predicted = torch.tensor(np.stack([each.output for each in lattice.predictions]))
        tokens, places = torch.tensor(lattice.tokens), torch.tensor(lattice.frames)
        with torch.no_grad():
            chances = _of_cells(ops, encoded[rows.kept][places], predicted, tokens).exp().cpu().numpy()
        timings = lattice.timings(chances)
        shares = [timings.token_shares.sum(1), timings.blank_shares.sum(1), timings.token_shares + timings.blank_shares]
        wanted = torch.tensor(np.column_stack(shares).astype(np.float32) * lattice.trusted[:, None])

        # A frame is encoded several times, with more look-ahead each time. All learn the timings of the last.
        counts = wanted[:, :2].sum(1) > SLIGHT_SHARE
        row, cell = torch.nonzero((rows.scene_frames[:, None] == frames[places]) & counts, as_tuple=True)
        weights = (torch.tensor(PLACE_WEIGHTS)[rows.places] * rows.real)[row]
        given = _of_cells(ops, encoded.index_select(0, row), predicted[cell], tokens[cell])
        pull = (weights[:, None] * wanted[cell] * given).sum()
        return Fit(timings.log_likelihood, pull, weights @ wanted[cell, 0])


def scenes_of(passages: Sequence[Passage]) -> list[list[Passage]]:
    """The passages that each scene of a whole run hears, in order."""
    rng, groups, hearings = np.random.default_rng(0), list[list[Passage]](), 0
    while hearings < HEARINGS or len(groups) < FEWEST_STEPS * SCENES_A_STEP:
        groups += _grouped([passages[at] for at in rng.permutation(len(passages)).tolist()])
        hearings += 1
    return groups


def _of_cells(ops: TorchOperations, encoded: Tensor, predicted: Tensor, tokens: Tensor) -> Tensor:
    """The log probabilities of the awaited token, of blank, and of each duration."""
    logs = log_probabilities(ops, encoded, predicted)
    return torch.cat([logs.gather(1, tokens[:, None]), logs[:, BLANK:]], 1)


def _grouped(passages: Sequence[Passage]) -> Iterator[list[Passage]]:
    group: list[Passage] = []
    for passage in passages:
        group.append(passage)
        if sum(len(each.samples) for each in group) > SCENE_FRAMES * FRAME_SAMPLES or passage is passages[-1]:
            yield group
            group = []


def _scene(rng: Generator, passages: Sequence[Passage]) -> tuple[Scene, list[Target]]:
    """At other speeds and levels, and through other microphones."""
    parts, targets, level_db = list[Floats](), list[Target](), rng.uniform(-40, -16)
    for passage in passages:
        first, speed = sum(map(len, parts)) // FRAME_SAMPLES, rng.uniform(0.9, 1.15)
        samples = soxr.resample(passage.samples, SAMPLE_RATE_HZ * speed, SAMPLE_RATE_HZ)
        samples = acoustics.at_level(as_received(rng, samples), level_db + rng.uniform(-3, 3))
        parts.append(np.pad(samples, (0, -len(samples) % FRAME_SAMPLES + int(rng.choice([0, 2, 5])) * FRAME_SAMPLES)))
        targets += [each._replace(frame=first + round(each.frame / speed)) for each in passage.targets]
    samples = np.pad(np.concatenate(parts), (0, 8 * FRAME_SAMPLES))
    if rng.random() < 0.4:
        samples += acoustics.at_level(acoustics.hiss(rng, len(samples)), level_db - rng.uniform(20, 45))
    lead_in = samples[::-1][: rng.choice([0, 120]) * FRAME_SAMPLES]
    return Scene("", samples, [], [], lead_in), targets
