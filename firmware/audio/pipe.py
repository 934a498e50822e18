"""Raw 16 kHz mono signed 16-bit little-endian audio from a pipe."""

import os
from collections.abc import Iterator

import numpy as np

from decoder_core.network.sizes import FRAME_SAMPLES, Floats


def read_raw(descriptor: int) -> Iterator[Floats]:
    """Each block comes as soon as it arrives; a read may end in the middle of a sample."""
    data = b""
    while chunk := os.read(descriptor, 2 * FRAME_SAMPLES):
        data += chunk
        whole = len(data) // 2 * 2
        yield np.frombuffer(data[:whole], "<i2").astype(np.float32) / np.float32(32768)
        data = data[whole:]
