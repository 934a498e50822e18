"""The constants of one .tflite file. Each is stored once, however many graphs use it."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from decoder_core.model.tflite_file import TfliteFile
from decoder_core.network.sizes import Floats


@dataclass(frozen=True)
class Constant:
    buffer: int
    shape: tuple[int, ...]
    dtype: str
    scales: Floats | None


def quantise_rows(matrix: Floats) -> tuple[NDArray[np.int8], Floats]:
    """Symmetric int8 with one scale for each row."""
    scales = (np.maximum(np.abs(matrix).max(axis=1), 1e-12) / 127).astype(np.float32)
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales


class Constants:
    def __init__(self, file: TfliteFile) -> None:
        self._file = file
        self._stored: dict[Hashable, list[Constant]] = {}

    def get(
        self, key: Hashable, load: Callable[[], Sequence[NDArray[Any]]], *, int8_matrices: bool = False
    ) -> list[Constant]:
        if key not in self._stored:
            self._stored[key] = [self._store(array, int8_matrices and array.ndim == 2) for array in load()]
        return self._stored[key]

    def _store(self, array: NDArray[Any], as_int8: bool) -> Constant:
        array, scales = quantise_rows(array) if as_int8 else (array, None)
        return Constant(self._file.add_buffer(array), array.shape, array.dtype.name, scales)
