"""`python -m hw.sound.headset SETTINGS` plays the programme to the respeaker, and the tones named on standard input.

A line there that starts with = is a remote programme's 16 kHz samples, in base64.
It writes a byte to standard output twice a second, for as long as the sound flows.
"""

import base64
import os
import select
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import Any

import numpy as np
import soxr
from pydantic import BaseModel, Field

from hw.sound.cards import channels_to_open, find, portaudio, run_driver
from hw.sound.monitor_mix import MonitorMix

BLOCK_S = 0.03
PLAYING_BUFFER_S = 2 * BLOCK_S  # PortAudio adds a block. With less, jitter alone would drop some or run it dry
HEARING_BUFFER_S = 3 * BLOCK_S
BLOCKS_A_SIGN = 16  # of life
STUDIO_RATE_HZ = 48_000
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

    def monitor() -> None:
        rate_hz = _shared_rate(sounddevice, output, programme)
        block, sides = round(BLOCK_S * rate_hz), min(output["max_output_channels"], 2)
        with ExitStack() as streams:
            ears = sounddevice.OutputStream(rate_hz, block, output["index"], sides, latency=PLAYING_BUFFER_S)
            source = None
            if programme:
                channels = channels_to_open(programme, settings.channel)
                source = streams.enter_context(
                    sounddevice.InputStream(rate_hz, block, programme["index"], channels, latency=HEARING_BUFFER_S)
                )
            mix = MonitorMix(rate_hz, settings.volume)
            blocks = relay(source, streams.enter_context(ears), mix, settings.channel)
            for count, _ in enumerate(zip(blocks, _obeying(mix, rate_hz), strict=False)):
                if count % BLOCKS_A_SIGN == 0:
                    os.write(1, b".")

    run_driver(settings.output, sounddevice, monitor)


def relay(source: Any, ears: Any, mix: MonitorMix, channel: int | None) -> Iterator[None]:
    """Yields for each block played. Waking is most of the cost, so one thread does both cards.

    Their clocks drift apart. A block is dropped when the headset has no room for it, so the delay cannot grow.
    """
    silence = np.zeros((ears.blocksize, ears.channels), np.float32)
    while True:
        heard = source.read(ears.blocksize)[0] if source else silence
        mono = heard[:, channel - 1] if source and channel else (heard[:, 0] + heard[:, -1]) / 2
        if not source or ears.write_available >= ears.blocksize:
            if ears.write(mix.over(mono).repeat(ears.channels).reshape(silence.shape)):
                ears.write(silence)  # it ran dry, and would again with nothing in hand
            yield


def _obeying(mix: MonitorMix, rate_hz: float) -> Iterator[None]:
    """Each step takes what has come on standard input, until that closes."""
    unfinished, resampler = b"", soxr.ResampleStream(REMOTE_RATE_HZ, rate_hz, 1, quality="LQ")
    while True:
        if select.select([0], [], [], 0)[0]:
            if not (data := os.read(0, 65536)):
                return
            *lines, unfinished = (unfinished + data).split(b"\n")
            for line in lines:
                if line.startswith(b"="):
                    remote = np.frombuffer(base64.b64decode(line[1:]), "<i2") / np.float32(32768)
                    mix.hear_remote(resampler.resample_chunk(remote.astype(np.float32)))
                else:
                    mix.sound(line.decode())
        yield


def _shared_rate(sounddevice: Any, output: dict[str, Any], programme: dict[str, Any] | None) -> float:
    """A card is opened raw, so nothing converts for it, and many a headset plays only at 48 kHz."""
    for rate_hz in (STUDIO_RATE_HZ, (programme or output)["default_samplerate"]):
        with suppress(sounddevice.PortAudioError):
            sounddevice.check_output_settings(output["index"], 1, samplerate=rate_hz)
            if programme:
                sounddevice.check_input_settings(programme["index"], 1, samplerate=rate_hz)
            return float(rate_hz)
    return float(output["default_samplerate"])


if __name__ == "__main__":
    main(HeadsetSettings.model_validate_json(sys.argv[1]))
