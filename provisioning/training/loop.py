"""The adapter's training run, saved often enough to be stopped at any time."""

from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
from torch import Tensor

from decoder_core.files import replacing
from decoder_core.model.source import download_tokens
from provisioning.training.calibration import Calibration, calibrate
from provisioning.training.distillation import distil
from provisioning.training.language_probe import fit_probe
from provisioning.training.scenes import Library, make_scene
from provisioning.training.student import Student
from provisioning.training.teacher import Teacher
from provisioning.training.workers import Learner, saved_progress, started_workers

LEARNING_RATES = {"places": 1.5e-3, "down": 1e-3, "up": 1.5e-3, "locks": 5e-4, "own_up": 2e-4}


def train(library: Library, out: Path, steps: int, report: Callable[[int, list[float]], None]) -> None:
    """Write the adapter to `out`. Progress is kept beside it, and a later call resumes from there."""
    with started_workers() as (workers, ops):
        teacher = Teacher(ops, download_tokens())
        progress_path = out.with_suffix(".progress")
        saved = saved_progress(progress_path)
        student = Student(
            Calibration(**saved["calibration"]) if saved else calibrate(np.random.default_rng(0), teacher, library)
        )
        learner = Learner(student, LEARNING_RATES, workers)
        if saved:
            learner.resume(saved)

        def loss_of(step: int, number: int) -> Tensor:
            rng = np.random.default_rng([step, number])
            return distil(rng, ops, teacher, student, make_scene(rng, library)).total()

        for done in range(saved.get("done", 0) + 1, steps + 1):
            report(done, learner.step(partial(loss_of, done), done, steps))
            learner.save(progress_path, done, steps, calibration=asdict(student.calibration))

        probe = fit_probe(np.random.default_rng(0), ops, student, library)
        with replacing(out) as path, path.open("wb") as file:
            student.export(probe).save(file)
