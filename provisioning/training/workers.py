"""Two threads that each study a scene, and the optimiser that takes the mean of what they find."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from pytorch_optimizer import SOAP
from torch import Tensor, nn

from decoder_core.files import replacing
from decoder_core.model.source import download
from decoder_core.network.checkpoint import Checkpoint
from provisioning.training import int8_product
from provisioning.training.torch_backend import TorchOperations

SCENES_A_STEP = 2
WARM_UP_STEPS = 15
COOLING_SHARE = 0.85
STEPS_A_SAVE = 50


def saved_progress(path: Path) -> dict[str, Any]:
    return dict(torch.load(path, torch.get_default_device())) if path.exists() else {}


@contextmanager
def started_workers() -> Iterator[tuple[ThreadPoolExecutor, TorchOperations]]:
    """With the frozen network, on a GPU if there is one."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    threads = max(torch.get_num_threads() // SCENES_A_STEP, 1)

    def start_worker() -> None:
        torch.set_num_threads(threads)
        if device.type != "cpu":
            torch.set_default_device(device)

    with device, ThreadPoolExecutor(SCENES_A_STEP, initializer=start_worker) as workers:
        checkpoint = Checkpoint(download("model.safetensors"))
        yield workers, TorchOperations(checkpoint, torch.bfloat16, in_int8=int8_product.is_quick())


class Learner:
    """SOAP is Adam in the axes of the gradients' own covariance. Only the matrices get such axes."""

    def __init__(self, module: nn.Module, rates: Mapping[str, float], workers: ThreadPoolExecutor) -> None:
        self._parameters, self._rates, self._workers = list(module.parameters()), rates, workers
        self._module, groups = module, []
        for group in rates:
            parameters = [each for name, each in module.named_parameters() if name.split(".")[0] == group]
            largest_axis = max(parameters[0].shape) if parameters[0].ndim == 2 else 1
            groups.append({"params": parameters, "max_precondition_dim": largest_axis})
        self._optimiser = SOAP(
            groups, betas=(0.9, 0.98), shampoo_beta=0.99, weight_decay=0, precondition_frequency=20, eps=1e-10
        )

    def step(self, loss_of: Callable[[int], Tensor], done: int, steps: int) -> list[float]:
        """`loss_of` is given the scene's number in the step, and `done` counts this step."""
        pace = min(done / min(WARM_UP_STEPS, steps / 4), 1, (steps + 1 - done) / (COOLING_SHARE * steps))
        for group, rate in zip(self._optimiser.param_groups, self._rates.values(), strict=True):
            group["lr"] = rate * pace
        losses, gradients = zip(
            *self._workers.map(lambda n: self._study(loss_of(n)), range(SCENES_A_STEP)), strict=True
        )
        for parameter, *by_scene in zip(self._parameters, *gradients, strict=True):
            parameter.grad = torch.stack(by_scene).mean(0)
        self._workers.submit(self._optimiser.step).result()
        return list(losses)

    def resume(self, saved: Mapping[str, Any]) -> None:
        self._module.load_state_dict(saved["student"])
        self._optimiser.load_state_dict(saved["optimiser"])

    def save(self, path: Path, done: int, steps: int, **more: object) -> None:
        """Now and then, and after the last step."""
        if done % STEPS_A_SAVE == 0 or done == steps:
            with replacing(path) as made:
                state = {"student": self._module.state_dict(), "optimiser": self._optimiser.state_dict()}
                torch.save({"done": done, **state, **more}, made)

    def _study(self, loss: Tensor) -> tuple[float, Sequence[Tensor]]:
        gradients = torch.autograd.grad(loss, self._parameters, materialize_grads=True)
        # Clipped one by one, so that a scene that was misheard cannot outweigh the others.
        norm = torch.nn.utils.get_total_norm(gradients, error_if_nonfinite=True)
        return loss.item(), [gradient / norm.clamp(min=1) for gradient in gradients]
