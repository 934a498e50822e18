"""The training run: one scene a step, saved often enough to be stopped at any time."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch

from decoder_core.files import replacing
from decoder_core.model.source import download, download_tokens
from decoder_core.network.checkpoint import Checkpoint
from decoder_core.network.sizes import FRAME_SAMPLES
from provisioning.training.calibration import Calibration, calibrate
from provisioning.training.distillation import Losses, distil
from provisioning.training.scenes import Library, make_scene
from provisioning.training.student import Student
from provisioning.training.teacher import Teacher
from provisioning.training.torch_backend import TorchOperations

SCHEDULES = [
    (5, 10),
    (5, 10),
    (7, 15),
    (8, 15),
    (8, 15),
    (9, 15),
    (10, 20),
    (10, 20),
    (11, 20),
    (20, 30),
]  # step, window
LEARNING_RATES = {"locks": 5e-4, "places": 1.2e-3, "down": 2.5e-4, "up": 7e-4}
WARM_UP_STEPS = 20
COOLING_SHARE = 0.85
STEPS_A_SAVE = 25


def train(library: Library, out: Path, steps: int, report: Callable[[int, Losses], None]) -> None:
    """Write the adapter to `out`. Progress is kept beside it, and a later call resumes from there."""
    torch.use_deterministic_algorithms(True)  # or a resumed run would differ by the order in which threads add
    ops = TorchOperations(Checkpoint(download("model.safetensors")))
    teacher = Teacher(ops, download_tokens())
    progress_path = out.with_suffix(".progress")
    saved = torch.load(progress_path) if progress_path.exists() else None
    student = Student(
        Calibration(**saved["calibration"]) if saved else calibrate(np.random.default_rng(0), teacher, library)
    )
    optimiser = torch.optim.Adam([{"params": [getattr(student, name)]} for name in LEARNING_RATES], betas=(0.9, 0.98))
    if saved:
        student.load_state_dict(saved["student"])
        optimiser.load_state_dict(saved["optimiser"])

    for done in range(saved["done"] + 1 if saved else 1, steps + 1):
        pace = min(done / WARM_UP_STEPS, 1, (steps + 1 - done) / (COOLING_SHARE * steps))
        for group, rate in zip(optimiser.param_groups, LEARNING_RATES.values(), strict=True):
            group["lr"] = rate * pace
        rng = np.random.default_rng(done)
        lead_in = make_scene(rng, library).samples[: rng.choice([0, 40, 120, 200]) * FRAME_SAMPLES]
        losses = distil(
            ops, teacher, student, make_scene(rng, library), lead_in, *SCHEDULES[rng.integers(len(SCHEDULES))]
        )
        optimiser.zero_grad()
        torch.autograd.backward(losses.total())
        torch.nn.utils.clip_grad_norm_(student.parameters(), 1.0, error_if_nonfinite=True)
        optimiser.step()
        report(done, losses)

        if done % STEPS_A_SAVE == 0 or done == steps:
            with replacing(out) as path, path.open("wb") as file:
                student.export().save(file)
            with replacing(progress_path) as path:
                state = {"student": student.state_dict(), "optimiser": optimiser.state_dict()}
                torch.save({"done": done, "calibration": asdict(student.calibration), **state}, path)
