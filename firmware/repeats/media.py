"""What a recording's file gives: as much of its sound as can be read, and its picture's time code."""

from collections.abc import Iterator
from pathlib import Path

import av

from decoder_core.network.sizes import Floats
from firmware.audio.files import AudioFile, IncompleteAudioError
from firmware.errors import BoxError
from firmware.transcripts.timecode import DROP_FRAME, RATES, Parts, Rate, label_parts

RATE_TOLERANCE = 0.0003  # a third of the way from 30 to 29.97


def readable(audio: AudioFile, faults: list[BoxError]) -> Iterator[Floats]:
    try:
        yield from audio.blocks()
    except IncompleteAudioError as fault:
        faults.append(fault)


def time_code_of(recording: Path) -> tuple[Rate | None, Parts]:
    """Its rate, which is None if time code has no such rate, and its first frame's label. It is known to open.

    Sound alone is counted as Line 21 is, from zero.
    """
    with av.open(f"file:{recording}", options={"protocol_whitelist": "file"}) as container:
        tags = (each.metadata for each in (container, *container.streams))
        label = next((value for each in tags for name, value in each.items() if name.lower() == "timecode"), "")
        pictures = (each for each in container.streams.video if not each.disposition & each.disposition.attached_pic)
        picture = next(pictures, None)
        per_second = float(picture.guessed_rate or 0) if picture else 1 / DROP_FRAME.frame_s
    rates = [rate for rate in RATES.values() if abs(rate.frame_s * per_second - 1) < RATE_TOLERANCE]
    drops = not label or ";" in label
    return min(rates, key=lambda rate: rate.drops != drops, default=None), label_parts(label or "00:00:00:00")
