"""Samples as signed 16-bit little-endian bytes, and back."""

import numpy as np

from decoder_core.network.sizes import Floats


def bytes_of(samples: Floats) -> bytes:
    return bytes(np.rint(samples.clip(-1, 1) * 32767).astype("<i2").tobytes())


def samples_of(data: bytes) -> Floats:
    return np.asarray(np.frombuffer(data, "<i2", len(data) // 2) / np.float32(32768), np.float32)
