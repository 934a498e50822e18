"""The training run: two scenes a step, saved often enough to be stopped at any time."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
import torch
from pytorch_optimizer import SOAP
from torch import Tensor

from decoder_core.files import replacing
from decoder_core.model.source import download, download_tokens
from decoder_core.network.checkpoint import Checkpoint
from provisioning.training import int8_product
from provisioning.training.calibration import Calibration, calibrate
from provisioning.training.distillation import Losses, distil
from provisioning.training.language_probe import fit_probe
from provisioning.training.scenes import Library, make_scene
from provisioning.training.student import Student
from provisioning.training.teacher import Teacher
from provisioning.training.torch_backend import TorchOperations

SCENES_A_STEP = 2
LEARNING_RATES = {"places": 1.5e-3, "down": 1e-3, "up": 1.5e-3, "locks": 5e-4, "own_up": 2e-4}
WARM_UP_STEPS = 15
COOLING_SHARE = 0.85
STEPS_A_SAVE = 50


def train(library: Library, out: Path, steps: int, report: Callable[[int, list[Losses]], None]) -> None:
    """Write the adapter to `out`. Progress is kept beside it, and a later call resumes from there."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    threads = max(torch.get_num_threads() // SCENES_A_STEP, 1)

    def start_worker() -> None:
        torch.set_num_threads(threads)
        if device.type != "cpu":
            torch.set_default_device(device)

    with device, ThreadPoolExecutor(SCENES_A_STEP, initializer=start_worker) as workers:
        _train(library, out, steps, report, workers)


def _train(
    library: Library, out: Path, steps: int, report: Callable[[int, list[Losses]], None], workers: ThreadPoolExecutor
) -> None:
    ops = TorchOperations(Checkpoint(download("model.safetensors")), torch.bfloat16, in_int8=int8_product.is_quick())
    teacher = Teacher(ops, download_tokens())
    progress_path = out.with_suffix(".progress")
    saved = torch.load(progress_path, torch.get_default_device()) if progress_path.exists() else None
    student = Student(
        Calibration(**saved["calibration"]) if saved else calibrate(np.random.default_rng(0), teacher, library)
    )
    optimiser = _optimiser(student)
    if saved:
        student.load_state_dict(saved["student"])
        optimiser.load_state_dict(saved["optimiser"])

    def study(step: int, number: int) -> tuple[Losses, tuple[Tensor, ...]]:
        rng = np.random.default_rng([step, number])
        losses = distil(rng, ops, teacher, student, make_scene(rng, library))
        gradients = torch.autograd.grad(losses.total(), list(student.parameters()), materialize_grads=True)
        # Clipped one by one, so that a scene that the teacher misheard cannot outweigh the others.
        norm = torch.nn.utils.get_total_norm(gradients, error_if_nonfinite=True)
        return losses, tuple(gradient / norm.clamp(min=1) for gradient in gradients)

    for done in range(saved["done"] + 1 if saved else 1, steps + 1):
        pace = min(done / WARM_UP_STEPS, 1, (steps + 1 - done) / (COOLING_SHARE * steps))
        for group, rate in zip(optimiser.param_groups, LEARNING_RATES.values(), strict=True):
            group["lr"] = rate * pace
        losses, gradients = zip(*workers.map(partial(study, done), range(SCENES_A_STEP)), strict=True)
        for parameter, *by_scene in zip(student.parameters(), *gradients, strict=True):
            parameter.grad = torch.stack(by_scene).mean(0)
        workers.submit(optimiser.step).result()
        report(done, list(losses))

        if done % STEPS_A_SAVE == 0 or done == steps:
            with replacing(progress_path) as path:
                state = {"student": student.state_dict(), "optimiser": optimiser.state_dict()}
                torch.save({"done": done, "calibration": asdict(student.calibration), **state}, path)

    probe = fit_probe(np.random.default_rng(0), ops, student, library)
    with replacing(out) as path, path.open("wb") as file:
        student.export(probe).save(file)


def _optimiser(student: Student) -> torch.optim.Optimizer:
    """SOAP is Adam in the axes of the gradients' own covariance. Only the matrices get such axes."""
    groups = []
    for group in LEARNING_RATES:
        parameters = [each for name, each in student.named_parameters() if name.split(".")[0] == group]
        largest_axis = max(parameters[0].shape) if parameters[0].ndim == 2 else 1
        groups.append({"params": parameters, "max_precondition_dim": largest_axis})
    return SOAP(groups, betas=(0.9, 0.98), shampoo_beta=0.99, weight_decay=0, precondition_frequency=20, eps=1e-10)
