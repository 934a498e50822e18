"""LiteRT's compiled models, bound once to numpy arrays so that a call copies nothing.

LiteRT takes half a second to import, so only a process that runs a model imports it.
"""

import atexit
import math
import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from decoder_core.network.sizes import Floats

ALIGNED_FLOATS = 16
_HIDING = threading.Lock()  # or a second thread would take the silence for the real standard error


def aligned(*shape: int) -> Floats:
    """Zeros on a 64-byte boundary, with the slack that XNNPACK may read past their end."""
    size = math.prod(shape)
    memory = np.zeros(size + 3 * ALIGNED_FLOATS, np.float32)
    start = -(memory.ctypes.data // memory.itemsize) % ALIGNED_FLOATS
    return memory[start : start + size].reshape(shape)


class Compiled:
    def __init__(self, path: Path, weight_cache: Path, threads: int) -> None:
        """XNNPACK writes `weight_cache` if it is absent, and afterwards maps it instead of the file's weights."""
        from ai_edge_litert.compiled_model import CompiledModel
        from ai_edge_litert.cpu_options import CpuOptions
        from ai_edge_litert.options import Options

        options = Options(cpu_options=CpuOptions(num_threads=threads, xnnpack_weight_cache_path=str(weight_cache)))
        with _banners_hidden():
            self._model = CompiledModel.from_file(str(path), environment=_environment(), options=options)

    def bind(self, key: str, inputs: Mapping[str, Floats], outputs: Mapping[str, Floats]) -> Callable[[], None]:
        """A call that runs one graph on these arrays, which must come from `aligned`."""
        index = self._model.get_signature_index(key)
        signature = self._model.get_signature_by_index(index)
        buffers = [
            [_shared_buffer(arrays[name]) for name in signature[side]]
            for side, arrays in (("inputs", inputs), ("outputs", outputs))
        ]
        run = partial(self._model.run_by_index, index, *buffers)
        with _banners_hidden():
            run()  # the first call allocates and reads the weights in: better now than on air
        return run


def _shared_buffer(array: Floats) -> Any:
    from ai_edge_litert.tensor_buffer import TensorBuffer

    if array.ctypes.data % (ALIGNED_FLOATS * array.itemsize):
        raise ValueError("LiteRT would bind a copy of an array that is not aligned")
    return TensorBuffer.create_from_host_memory(array)


@cache
def _environment() -> Any:
    from ai_edge_litert.environment import Environment

    atexit.register(_silence_standard_error)  # LiteRT logs again as it is unloaded, after Python's last word
    return Environment.create()


def _silence_standard_error() -> None:
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 2)


@contextmanager
def _banners_hidden() -> Iterator[None]:
    """LiteRT writes a dozen lines to standard error as it starts, and gives Python no switch for them."""
    with _HIDING:
        saved = os.dup(2)
        try:
            _silence_standard_error()
            yield
        finally:
            os.dup2(saved, 2)
            os.close(saved)
