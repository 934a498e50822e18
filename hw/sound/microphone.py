"""`python -m hw.sound.microphone DEVICE RATE [CHANNEL]` writes what it hears: stereo signed 16-bit, at RATE.

One chosen channel goes to both sides. Each overrun is a line on standard error.
"""

import os
import sys

import numpy as np
import soxr

from hw.sound.cards import channels_to_open, find, portaudio, run_driver

OVERRUN = "overrun"
BLOCK_S = 0.04
BUFFER_S = 3 * BLOCK_S  # what the card holds for us. With less, PortAudio shortens its period and wakes more


def main(name: str, rate_hz: int, channel: int | None = None) -> None:
    sounddevice = portaudio(source=name)
    device = find(sounddevice, name, "input", channel)
    own_rate_hz, channels = device["default_samplerate"], channels_to_open(device, channel)
    block, sides = round(BLOCK_S * own_rate_hz), [channel - 1] * 2 if channel else [0, channels - 1]
    resampler = soxr.ResampleStream(own_rate_hz, rate_hz, 2, "int16", quality="MQ")

    def listen() -> None:
        with sounddevice.InputStream(own_rate_hz, block, device["index"], channels, "int16", BUFFER_S) as stream:
            while True:
                samples, overran = stream.read(block)
                if overran:
                    print(OVERRUN, file=sys.stderr, flush=True)
                os.write(1, resampler.resample_chunk(np.ascontiguousarray(samples[:, sides])).tobytes())

    run_driver(name, sounddevice, listen)


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
