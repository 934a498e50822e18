"""The adapter as parameters to learn.

They are kept in units of each layer's activations, so that one learning rate suits all layers.
"""

import torch
from torch import Tensor, nn

from decoder_core.adapter.adapter import LANGUAGES, Adapter
from decoder_core.network.layers import LayerAdapter
from decoder_core.network.sizes import ADAPTER_RANK, LAYERS, WIDTH, WINDOW_PLACES
from provisioning.training.calibration import Calibration


class Student(nn.Module):
    def __init__(self, calibration: Calibration) -> None:
        super().__init__()
        self.calibration = calibration
        self.locks = nn.Parameter(torch.zeros(len(LANGUAGES), LAYERS, WIDTH))
        self.places = nn.Parameter(torch.zeros(LAYERS, WINDOW_PLACES, WIDTH))
        start = torch.randn(LAYERS, WIDTH, ADAPTER_RANK, generator=torch.Generator().manual_seed(0))
        self.down = nn.Parameter(start / WIDTH**0.5)
        self.up = nn.Parameter(torch.zeros(LAYERS, ADAPTER_RANK, WIDTH))

    def layer_adapters(self, language: str, places: Tensor) -> list[LayerAdapter[Tensor]]:
        locks, by_place, down, up = self._in_network_units()
        by_place = by_place + lock_of(locks, language)[:, None]
        return [LayerAdapter(bias[places], *pair) for bias, *pair in zip(by_place, down, up, strict=True)]

    def export(self) -> Adapter:
        tensors = (self.calibration.feature_moments, *self._in_network_units())
        return Adapter(*(tensor.detach().cpu().numpy() for tensor in tensors))

    def _in_network_units(self) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        spread = self.calibration.spread
        return (
            self.calibration.locks + self.locks * spread,
            self.places * spread[:, None],
            self.down / self.calibration.size[..., None],
            self.up * spread[:, None],
        )


def lock_of(locks: Tensor, language: str) -> Tensor:
    """Speech in any other language trains the shared weights, with no lock."""
    return locks[LANGUAGES.index(language)] if language in LANGUAGES else torch.zeros(LAYERS, WIDTH)
