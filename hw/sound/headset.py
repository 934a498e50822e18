"""`python -m hw.sound.headset SETTINGS` plays the programme to the respeaker, and the tones named on standard input.

A line there that starts with = is a remote programme's 16 kHz samples, in base64.
It writes a byte to standard output twice a second, for as long as the sound flows.
"""

import base64
import os
import select
import sys
from contextlib import ExitStack
from typing import Any

import numpy as np
import soxr
from pydantic import BaseModel, Field

from hw.sound.cards import channels_to_open, find, portaudio, run_driver
from hw.sound.monitor_mix import MonitorMix

BLOCK_S = 0.02
CHECK_EVERY_S = 0.5
REMOTE_RATE_HZ = 16_000


class HeadsetSettings(BaseModel, frozen=True, extra="forbid"):
    output: str
    programme: str | None = None  # with none, it plays only tones
    channel: int | None = Field(default=None, ge=1, le=64)
    volume: float = Field(default=1, ge=0, le=4)


def main(settings: HeadsetSettings) -> None:
    sounddevice = portaudio(settings.programme, settings.output)
    output = find(sounddevice, settings.output, "output")
    programme = find(sounddevice, settings.programme, "input", settings.channel) if settings.programme else None
    rate_hz = (programme or output)["default_samplerate"]
    mix, block = MonitorMix(rate_hz, settings.volume), round(BLOCK_S * rate_hz)
    flowed: set[str] = set()

    def hear(samples: Any, *_: object) -> None:
        flowed.add("input")
        mix.hear(samples[:, settings.channel - 1].copy() if settings.channel else samples.mean(axis=1))

    def play(samples: Any, length: int, *_: object) -> None:
        flowed.add("output")
        samples[:] = mix.play(length)[:, None]

    def monitor() -> None:
        with ExitStack() as streams:
            timing = {"samplerate": rate_hz, "blocksize": block, "latency": 2 * BLOCK_S}
            sides = min(output["max_output_channels"], 2)
            streams.enter_context(
                sounddevice.OutputStream(device=output["index"], channels=sides, callback=play, **timing)
            )
            if programme:
                channels = channels_to_open(programme, settings.channel)
                streams.enter_context(
                    sounddevice.InputStream(device=programme["index"], channels=channels, callback=hear, **timing)
                )
            unfinished, resampler = b"", soxr.ResampleStream(REMOTE_RATE_HZ, rate_hz, 1, quality="LQ")
            while True:
                if select.select([0], [], [], CHECK_EVERY_S)[0]:
                    if not (data := os.read(0, 65536)):
                        return
                    *lines, unfinished = (unfinished + data).split(b"\n")
                    for line in lines:
                        if line.startswith(b"="):
                            remote = np.frombuffer(base64.b64decode(line[1:]), "<i2") / np.float32(32768)
                            mix.hear_remote(resampler.resample_chunk(remote.astype(np.float32)))
                        else:
                            mix.sound(line.decode())
                if len(flowed) == 1 + bool(programme):
                    flowed.clear()
                    os.write(1, b".")

    run_driver(settings.output, sounddevice, monitor)


if __name__ == "__main__":
    main(HeadsetSettings.model_validate_json(sys.argv[1]))
