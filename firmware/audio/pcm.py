"""Samples as signed 16-bit little-endian bytes, and back."""

import wave
from typing import BinaryIO

import numpy as np

from decoder_core.network.sizes import SAMPLE_RATE_HZ, Floats


def bytes_of(samples: Floats) -> bytes:
    return bytes(np.rint(samples.clip(-1, 1) * 32767).astype("<i2").tobytes())


def wav_writer(file: BinaryIO) -> wave.Wave_write:
    """For what `bytes_of` gives."""
    writer = wave.Wave_write(file)
    writer.setparams((1, 2, SAMPLE_RATE_HZ, 0, "NONE", ""))
    return writer


def samples_of(data: bytes) -> Floats:
    return np.asarray(np.frombuffer(data, "<i2", len(data) // 2) / np.float32(32768), np.float32)
