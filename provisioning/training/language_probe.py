"""Fits the linear probe that tells French from English, on the layers that the two share."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from decoder_core.adapter.adapter import LANGUAGES
from decoder_core.network import layers
from decoder_core.network.sizes import FRAME_SAMPLES, SHARED_LAYERS, WIDTH
from provisioning.training.scenes import Library, Scene, make_scene
from provisioning.training.streaming import stream
from provisioning.training.student import Student
from provisioning.training.torch_backend import TorchOperations

SCENES = 120
RIDGE = 0.01
VOICED = 0.01  # of a sentence's peak power


@torch.no_grad()
def fit_probe(rng: Generator, ops: TorchOperations, student: Student, library: Library) -> Tensor:
    """Ridge regression: [width + 1], the last being the offset."""
    squares, products = torch.zeros(WIDTH + 1, WIDTH + 1).double(), torch.zeros(WIDTH + 1).double()
    for number in range(SCENES):
        scene = make_scene(rng, library, LANGUAGES[number % 2])
        x = torch.nn.functional.pad(_spoken_values(rng, ops, student, scene), (0, 1), value=1).double()
        squares += x.T @ x
        products += x.sum(0) * (1 if scene.language == "fr" else -1)
    penalty = RIDGE * squares.diag().mean() * (torch.arange(WIDTH + 1) < WIDTH)
    weights: Tensor = torch.linalg.solve(squares + penalty.diag(), products)
    return weights.float()


def _spoken_values(rng: Generator, ops: TorchOperations, student: Student, scene: Scene) -> Tensor:
    """[rows, width]: the last shared layer's attention values, wherever a voice sounds."""
    voiced = np.zeros(len(scene.samples) // FRAME_SAMPLES, bool)
    for first, sentence in zip(scene.first_frames, scene.sentences, strict=True):
        power = (sentence.reshape(-1, FRAME_SAMPLES) ** 2).mean(axis=1)
        voiced[first : first + len(power)] = power > VOICED * power.max()
    rows = stream(rng, ops, student.calibration.feature_moments.cpu().numpy(), scene, scene.first_frames)
    layers.encode(ops, rows.inputs, rows.layout, student.layer_adapters(scene.language, rows.places)[:SHARED_LAYERS])
    return rows.layout.last_values.transpose(0, 1).flatten(1)[torch.tensor(voiced)[rows.scene_frames] & rows.real]
