"""A profile as parameters to learn: a step away from the current one, in units of each layer's activations."""

import torch
from torch import Tensor, nn

from decoder_core.adapter.adapter import LayerWeights
from decoder_core.network.layers import LayerAdapter
from decoder_core.network.sizes import ADAPTER_RANK, LAYERS, WIDTH, WINDOW_PLACES


class OwnWeights(nn.Module):
    def __init__(self, start: LayerWeights, first_layer: int = 0) -> None:
        """The layers below `first_layer` stay as they are."""
        super().__init__()
        self._first_layer, count = first_layer, LAYERS - first_layer
        self._start = [torch.tensor(each) for each in start]
        self._spread = self._size = torch.ones(LAYERS, WIDTH)
        self.bias = nn.Parameter(torch.zeros(count, 1, WIDTH))
        self.down = nn.ParameterList(torch.zeros(WIDTH, ADAPTER_RANK) for _ in range(count))
        self.up = nn.ParameterList(torch.zeros(ADAPTER_RANK, WIDTH) for _ in range(count))

    def measure(self, layer_inputs: Tensor) -> None:
        """From [layers, frames, width], before any step."""
        self._spread, self._size = (
            layer_inputs.std(1).clamp(min=1e-4),
            layer_inputs.square().mean(1).sqrt().clamp(min=1e-4),
        )

    def layer_adapters(self, places: Tensor) -> list[LayerAdapter[Tensor]]:
        by_place = nn.functional.one_hot(places, WINDOW_PLACES).float()
        # No gradient is then worked out through the layers that stay.
        by_layer = [*zip(*self._start, strict=True)][: self._first_layer] + [*zip(*self._weights(), strict=True)][
            self._first_layer :
        ]
        return [LayerAdapter(by_place @ biases, *pair) for biases, *pair in by_layer]

    def distance(self) -> Tensor:
        """Squared, from where it started."""
        return torch.stack([each.square().sum() for each in self.parameters()]).sum()

    def export(self) -> LayerWeights:
        """Rounded as the file will be."""
        return LayerWeights(*(each.detach().half().float().cpu().numpy() for each in self._weights()))

    def _weights(self) -> tuple[Tensor, Tensor, Tensor]:
        (biases, down, up), spread = self._start, self._spread[:, None]
        steps = self.bias, torch.stack(list(self.down)), torch.stack(list(self.up))
        of_bias, of_down, of_up = (nn.functional.pad(each, (0, 0, 0, 0, self._first_layer, 0)) for each in steps)
        return biases + of_bias * spread, down + of_down / self._size[..., None], up + of_up * spread
