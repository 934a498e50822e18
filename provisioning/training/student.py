"""The adapter as parameters to learn.

They are kept in units of each layer's activations, so that one learning rate suits all layers. A language's
own weights are learnt as a small step from common ones, because all the other speech teaches those.
"""

import torch
from torch import Tensor, nn

from decoder_core.adapter.adapter import LANGUAGES, Adapter
from decoder_core.network.layers import LayerAdapter
from decoder_core.network.sizes import ADAPTER_RANK, LAYERS, SHARED_LAYERS, WIDTH, WINDOW_PLACES
from provisioning.training.calibration import Calibration


class Student(nn.Module):
    def __init__(self, calibration: Calibration) -> None:
        super().__init__()
        self.calibration = calibration
        self.places = nn.Parameter(torch.zeros(LAYERS, WINDOW_PLACES, WIDTH))
        start = torch.randn(LAYERS, WIDTH, ADAPTER_RANK, generator=torch.Generator("cpu").manual_seed(0), device="cpu")
        self.down = nn.ParameterList(each.to(self.places.device) / WIDTH**0.5 for each in start)
        self.up = nn.ParameterList(torch.zeros(ADAPTER_RANK, WIDTH) for _ in range(LAYERS))
        own = (len(LANGUAGES), LAYERS - SHARED_LAYERS)
        self.locks = nn.Parameter(torch.zeros(*own, WIDTH))
        self.own_up = nn.Parameter(torch.zeros(*own, ADAPTER_RANK, WIDTH))

    def layer_adapters(self, language: str, places: Tensor) -> list[LayerAdapter[Tensor]]:
        by_place = nn.functional.one_hot(places, WINDOW_PLACES).float()  # as a product, its gradient is quick
        return [LayerAdapter(by_place @ biases, *pair) for biases, *pair in zip(*self._weights(language), strict=True)]

    def export(self, language_probe: Tensor) -> Adapter:
        weights = [
            torch.cat([french, english[SHARED_LAYERS:]])
            for french, english in zip(*map(self._weights, LANGUAGES), strict=True)
        ]
        tensors = (self.calibration.feature_moments, *weights, language_probe)
        return Adapter(*(tensor.detach().cpu().numpy() for tensor in tensors))

    def _weights(self, language: str) -> tuple[Tensor, Tensor, Tensor]:
        """Each layer's biases, down and up, in the network's units."""

        def own(parameter: Tensor) -> Tensor:
            upper = of_language(parameter, language)
            return torch.cat([upper.new_zeros(SHARED_LAYERS, *upper.shape[1:]), upper])

        spread = self.calibration.spread[:, None]
        lock = of_language(self.calibration.locks, language)[:, None]
        biases = lock + (self.places + own(self.locks)[:, None]) * spread
        down = torch.stack(list(self.down)) / self.calibration.size[..., None]
        return biases, down, (torch.stack(list(self.up)) + own(self.own_up)) * spread


def of_language(weights: Tensor, language: str) -> Tensor:
    """Speech in any other language has no weights of its own, and trains the common ones."""
    return weights[LANGUAGES.index(language)] if language in LANGUAGES else torch.zeros_like(weights[0])
