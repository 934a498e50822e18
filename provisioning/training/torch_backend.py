"""The back end that runs the network in torch, with frozen weights, so that gradients reach the adapter."""

from collections.abc import Sequence
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from decoder_core.network.checkpoint import NORM_EPSILON, Checkpoint
from decoder_core.network.sizes import Floats
from provisioning.training.int8_product import Int8Matrix, Int8Product


class TorchOperations:
    """Matrix products are in `product_type`, or the encoder's in int8; everything between them stays in float32."""

    def __init__(self, checkpoint: Checkpoint, product_type: torch.dtype, *, in_int8: bool = False) -> None:
        self._product_type = product_type
        self._in_int8 = in_int8
        self._int8 = cache(lambda name: _int8_layer(*checkpoint.linear(name)))
        self.tensor = cache(lambda name: _tensor(checkpoint.tensor(name)))
        self._linear = cache(lambda name: [_tensor(part).to(product_type) for part in checkpoint.linear(name)])
        self._depthwise = cache(lambda name: [_tensor(part) for part in checkpoint.depthwise(name)])
        self._position_query = cache(lambda name: _tensor(checkpoint.position_query(name)))
        self._position_keys = cache(
            lambda name, offsets: _tensor(checkpoint.position_keys(name, offsets)).to(product_type)
        )

    def linear(self, x: Tensor, name: str) -> Tensor:
        if self._in_int8 and name.startswith("encoder.layers."):
            matrix, offset = self._int8(name)
            product: Tensor = Int8Product.apply(x, matrix)  # type: ignore[no-untyped-call]
            return product if offset is None else product + offset
        weight, bias = self._linear(name)
        return functional.linear(x.to(self._product_type), weight, bias)

    def norm(self, x: Tensor, name: str) -> Tensor:
        gain, bias = self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")
        return functional.layer_norm(x.float(), gain.shape, gain, bias, NORM_EPSILON)

    def depthwise(self, x: Tensor, name: str, stride: int) -> Tensor:
        kernel, bias = self._depthwise(name)
        channels_first = x.float().permute(0, 3, 1, 2)
        result = functional.conv2d(channels_first, kernel.permute(2, 0, 1)[:, None], bias, stride, groups=x.shape[3])
        return result.permute(0, 2, 3, 1)

    def position_query(self, name: str) -> Tensor:
        return self._position_query(name)

    def position_keys(self, name: str, offsets: range) -> Tensor:
        return self._position_keys(name, offsets)

    def add(self, a: Tensor, b: Tensor) -> Tensor:
        return a + b

    def multiply(self, a: Tensor, b: Tensor) -> Tensor:
        return a * b

    def matmul(self, a: Tensor, b: Tensor, *, transpose_b: bool = False) -> Tensor:
        return a.to(self._product_type) @ (b.mT if transpose_b else b).to(self._product_type)

    def relu(self, x: Tensor) -> Tensor:
        return x.relu()

    def silu(self, x: Tensor) -> Tensor:
        return functional.silu(x)

    def sigmoid(self, x: Tensor) -> Tensor:
        return x.sigmoid()

    def tanh(self, x: Tensor) -> Tensor:
        return x.tanh()

    def softmax(self, x: Tensor) -> Tensor:
        return x.softmax(-1)

    def shape(self, x: Tensor) -> tuple[int, ...]:
        return tuple(x.shape)

    def reshape(self, x: Tensor, shape: Sequence[int]) -> Tensor:
        return x.reshape(*shape)

    def transpose(self, x: Tensor, axes: Sequence[int]) -> Tensor:
        return x.permute(*axes)

    def pad(self, x: Tensor, axis: int, before: int, after: int) -> Tensor:
        return functional.pad(x, [0, 0] * (x.ndim - 1 - axis) + [before, after])

    def concatenate(self, parts: Sequence[Tensor], axis: int) -> Tensor:
        return torch.cat(list(parts), axis)

    def split(self, x: Tensor, sizes: Sequence[int]) -> Sequence[Tensor]:
        return torch.split(x, list(sizes), -1)


def _int8_layer(weight: Floats, bias: Floats) -> tuple[Int8Matrix, Tensor | None]:
    return Int8Matrix(_tensor(weight)), _tensor(bias) if bias.any() else None


def _tensor(array: Floats) -> Tensor:
    return torch.tensor(array).contiguous()
