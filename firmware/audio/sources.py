"""Opens what `--audio` names."""

import sys
from collections.abc import Iterable
from itertools import repeat
from pathlib import Path

import numpy as np

from decoder_core.network.sizes import FRAME_SAMPLES, Floats
from firmware.audio.address import kind_of
from firmware.audio.capture import Capture
from firmware.audio.pipe import read_raw
from firmware.errors import BoxError


def open_audio(audio: str | None, channel: int | None) -> tuple[Iterable[Floats], Capture | None]:
    """Its blocks and, if it is live, what captures them."""
    kind = kind_of(audio)
    if kind == "pipe":
        if not sys.stdin or sys.stdin.isatty():
            raise BoxError("--audio - needs a pipe. Send it raw 16 kHz mono signed 16-bit little-endian audio.")
        return read_raw(sys.stdin.fileno()), None
    if kind == "none":  # every voice is in a browser or at another box
        return repeat(np.zeros(FRAME_SAMPLES // 2, np.float32)), None
    if kind == "file":
        from firmware.audio.files import AudioFile  # 30 MB that a live box does without

        return AudioFile(Path(str(audio)), channel).blocks(), None
    capture = Capture(str(audio), channel)
    return capture.blocks(), capture
