"""Raw 16 kHz mono signed 16-bit little-endian audio from a pipe."""

import logging
import os
import struct
from collections.abc import Iterator

from decoder_core.network.sizes import FRAME_SAMPLES, SAMPLE_RATE_HZ, Floats
from firmware.audio.pcm import samples_of
from firmware.errors import BoxError

MONO_16_KHZ = struct.pack("<HI", 1, SAMPLE_RATE_HZ)  # as a WAV header gives it

log = logging.getLogger(__name__)


def read_raw(descriptor: int) -> Iterator[Floats]:
    """Each block comes as soon as it arrives; a read may end in the middle of a sample."""
    data, started = b"", False
    while chunk := os.read(descriptor, 2 * FRAME_SAMPLES):
        if not started and chunk.startswith(b"RIFF") and chunk[12:16] == b"fmt " and chunk[22:28] != MONO_16_KHZ:
            raise BoxError(
                "The pipe holds a WAV file that is not 16 kHz mono. Send raw 16 kHz mono signed 16-bit audio."
            )
        data, started = data + chunk, True
        whole = len(data) // 2 * 2
        yield samples_of(data[:whole])
        data = data[whole:]
    if not started:
        log.warning("The pipe ended with no audio. Check the program that feeds it.")
