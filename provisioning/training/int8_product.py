"""A product with frozen weights in int8, forwards and backwards: twice the speed of bfloat16 on x86-64 with VNNI.

Each row of the input has its own scale, as on the box, so the adapter learns with the box's rounding.
"""

from functools import cached_property
from typing import Any

import torch
from torch import Tensor

LIMIT = 127
ZERO = 128


def is_quick() -> bool:
    return torch.get_default_device().type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_vnni"))


class Int8Matrix:
    def __init__(self, weight: Tensor) -> None:
        scales = _row_scales(weight)
        self._rounded, self._scales = (weight / scales).round_().to(torch.int8), scales.ravel()
        self._packed = torch.ops.onednn.qlinear_prepack(self._rounded, None)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)

    @cached_property
    def transposed(self) -> "Int8Matrix":
        return Int8Matrix((self._rounded * self._scales[:, None]).T.contiguous())

    def apply(self, x: Tensor) -> Tensor:
        scales = _row_scales(x)
        # Unsigned, because oneDNN has only a slow reference kernel for signed inputs.
        rounded = (x * scales.reciprocal()).add_(ZERO + 0.5).to(torch.uint8)
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, ZERO, self._packed, self._scales, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return product.mul_(scales)


class Int8Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, matrix: Int8Matrix) -> Tensor:
        context.matrix = matrix
        return matrix.apply(x)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return context.matrix.transposed.apply(gradients[0].contiguous()), None


def _row_scales(x: Tensor) -> Tensor:
    return torch.maximum(x.amax(1, keepdim=True), -x.amin(1, keepdim=True)).float().clamp_(min=1e-30) / LIMIT
