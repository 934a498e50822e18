"""How far the streamed network is from its teacher on one scene."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from decoder_core.adapter.adapter import window_places
from decoder_core.live.front_end import FrontEnd
from decoder_core.network import layers
from decoder_core.network.sizes import BLANK, FRAME_SAMPLES, JOINT_WIDTH, WINDOW_PLACES, Floats
from provisioning.training.layout import streamed
from provisioning.training.scenes import Scene
from provisioning.training.student import Student, lock_of
from provisioning.training.teacher import Decision, Teacher, subsample
from provisioning.training.torch_backend import TorchOperations

PLACE_WEIGHTS = [0.05, 0.1, 0.2, 0.4, 0.7] + [1.0] * (WINDOW_PLACES - 5)  # the last frames cannot know much
UNVISITED_WEIGHT = 0.3
SILENCE_WEIGHT = 3.0
WAKING_WEIGHT = 0.5


@dataclass(frozen=True)
class Losses:
    encoding: Tensor  # squared error of the encoder's output, as a share of its variance
    decisions: Tensor  # divergence of the joint's tokens and durations
    silence: Tensor  # how unlikely blank is where nobody speaks
    waking: Tensor  # how unlikely a token is where a word starts, for a predictor that has missed the words before

    def total(self) -> Tensor:
        return self.encoding + self.decisions + SILENCE_WEIGHT * self.silence + WAKING_WEIGHT * self.waking


@dataclass(frozen=True)
class Lesson:
    targets: Tensor  # the teacher's output at each frame of the scene
    taught: Tensor  # the frames whose target counts
    silent: Tensor  # the frames outside every sentence
    decisions: list[Decision]


def distil(
    ops: TorchOperations, teacher: Teacher, student: Student, scene: Scene, lead_in: Floats, step: int, window: int
) -> Losses:
    """`lead_in` passes through the front end alone, to leave it as an earlier programme would."""
    with torch.no_grad():
        lesson = _prepare(teacher, scene, lock_of(student.calibration.locks, scene.language))
        heard, mels = _hear(student.calibration.feature_moments.cpu().numpy(), lead_in, scene.samples, window)
        frames = subsample(ops, mels)

    layout = streamed(len(frames), step, window)
    places = torch.tensor(window_places(window)).repeat(len(layout.frames) // window)
    encoded = layers.encode(ops, frames[layout.frames], layout, student.layer_adapters(scene.language, places)).float()
    scene_frames, weights = heard[layout.frames], torch.tensor(PLACE_WEIGHTS)[places]
    weights = weights / weights.sum()
    speech, silence = lesson.taught[scene_frames], lesson.silent[scene_frames]
    targets, decisions = lesson.targets, lesson.decisions

    error = ((encoded - targets[scene_frames]) ** 2).mean(1) / targets[~lesson.silent].var(0).mean()

    predicted = torch.cat([decision.predicted for decision in decisions]).float()
    asked_at = torch.tensor([decision.frame for decision in decisions])
    importance = torch.tensor([1.0 if decision.visited else UNVISITED_WEIGHT for decision in decisions])
    rows, asked = torch.nonzero(scene_frames[:, None] == asked_at, as_tuple=True)
    wanted = _log_probabilities(ops, targets[asked_at], predicted)[asked]
    divergence = (wanted.exp() * (wanted - _log_probabilities(ops, encoded[rows], predicted[asked]))).sum(1)

    after_restart = _log_probabilities(ops, encoded, teacher.first_prediction)
    word_starts = torch.tensor([decision.frame for decision in decisions if decision.token in teacher.word_starts])
    starts_word = torch.isin(scene_frames, word_starts)
    return Losses(
        encoding=(weights * error)[speech].sum(),
        decisions=((weights * speech)[rows] * importance[asked] * divergence).sum(),
        silence=-(weights * after_restart[:, BLANK])[silence].sum(),
        waking=-(weights * after_restart[:, :BLANK].logsumexp(1))[starts_word].sum(),
    )


def _prepare(teacher: Teacher, scene: Scene, lock: Tensor) -> Lesson:
    targets = torch.zeros(len(scene.samples) // FRAME_SAMPLES, JOINT_WIDTH)
    taught, silent = torch.zeros(len(targets), dtype=torch.bool), torch.ones(len(targets), dtype=torch.bool)
    decisions = []
    for first, encoded in zip(scene.first_frames, teacher.encode(scene.sentences, lock), strict=True):
        made = [replace(decision, frame=first + decision.frame) for decision in teacher.decisions(encoded)]
        span = slice(first, first + len(encoded))
        targets[span], silent[span] = encoded, False
        taught[span] = any(decision.token != BLANK for decision in made)  # a sentence that it lost teaches nothing
        decisions += made
    return Lesson(targets, taught, silent, decisions)


def _hear(feature_moments: Floats, lead_in: Floats, samples: Floats, window: int) -> tuple[Tensor, Floats]:
    """The frames of the scene that pass the front end, and their features, made up to one window at least."""
    front_end = FrontEnd(feature_moments)
    blocks = np.concatenate([lead_in, samples]).reshape(-1, FRAME_SAMPLES)
    first = len(lead_in) // FRAME_SAMPLES
    heard = [frame for block in blocks for frame in front_end.push(block) if frame.index >= first]
    heard += heard[-1:] * (window - len(heard))
    return torch.tensor([frame.index - first for frame in heard]), np.concatenate(
        [frame.normalised(by=frame) for frame in heard]
    )


def _log_probabilities(ops: TorchOperations, encoded: Tensor, predicted: Tensor) -> Tensor:
    scores = layers.join(ops, encoded, predicted).float()
    return torch.cat([scores[:, : BLANK + 1].log_softmax(1), scores[:, BLANK + 1 :].log_softmax(1)], 1)
