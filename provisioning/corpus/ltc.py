"""Reads linear time code (SMPTE 12M) from sound, at any level and either polarity.

Each frame is found by its sync word's waveform. Its bits are then read from sums over whole cells, on both sides of
the edge that opens each, so noise that would add zero crossings does little harm.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from decoder_core.network.sizes import SAMPLE_RATE_HZ, Floats
from firmware.transcripts.timecode import Parts, Rate

FRAME_BITS = 80
SYNC = np.array([*map(int, "0011111111111101")])
FRAMES_A_SECOND = (30, 25, 24)  # 29.97 and 23.976 are near enough
SPEED_TOLERANCE = 0.015
DIGITS = [(48, 56, 2), (32, 40, 3), (16, 24, 3), (0, 8, 2)]  # the first bit of the units, of the tens, and their size
DROP_FLAG = 10
CHUNK_SAMPLES = 2 * SAMPLE_RATE_HZ
OVERLAP_SAMPLES = SAMPLE_RATE_HZ // 4


class Frame(NamedTuple):
    at_s: float  # when it begins
    label: Parts
    rate: Rate

    @property
    def number(self) -> int:
        return self.rate.frame_of(*self.label)


def frames(blocks: Iterable[Floats]) -> Iterator[Frame]:
    """Only those that follow or lead to a neighbour: the code has no check sum. Tape that is shuttled gives none."""
    last_s = -1.0
    for first, samples in _chunks(blocks):
        readings = (_agreeing([*_read(samples, first, counted)]) for counted in FRAMES_A_SECOND)
        for frame in max(readings, key=len):
            if frame.at_s > last_s + frame.rate.frame_s / 2:
                yield frame
                last_s = frame.at_s


def _chunks(blocks: Iterable[Floats]) -> Iterator[tuple[int, Floats]]:
    first, samples = 0, np.zeros(0, np.float32)
    for block in blocks:
        samples = np.concatenate([samples, block])
        while len(samples) >= CHUNK_SAMPLES + OVERLAP_SAMPLES:
            yield first, samples[: CHUNK_SAMPLES + OVERLAP_SAMPLES]
            first, samples = first + CHUNK_SAMPLES, samples[CHUNK_SAMPLES:]
    yield first, samples


def _read(samples: Floats, first: int, counted: int) -> Iterator[Frame]:
    length = SAMPLE_RATE_HZ / counted
    sums = np.concatenate([[0], np.cumsum(samples, dtype=np.float64)])
    for start, end in pairwise(_sync_ends(samples, length)):
        if abs((end - start) / length - 1) > SPEED_TOLERANCE:
            continue
        half_cells = start + (end - start) * np.arange(-1, 2 * FRAME_BITS + 2) / (2 * FRAME_BITS)
        levels = np.diff(np.interp(half_cells, np.arange(len(sums)), sums))
        rises = levels[1::2] > levels[::2]
        bits = rises[1:] == rises[:-1]  # a 1 turns over once more, in its middle
        digits = [(_value(bits[units : units + 4]), _value(bits[tens : tens + size])) for units, tens, size in DIGITS]
        hours, minutes, seconds, count = (units + 10 * tens for units, tens in digits)
        is_a_time = hours < 24 and max(minutes, seconds) < 60 and count < counted and max(digits)[0] < 10
        if is_a_time and (bits[-len(SYNC) :] == SYNC).all():
            drops = bool(bits[DROP_FLAG]) and counted == 30
            yield Frame((first + start) / SAMPLE_RATE_HZ, (hours, minutes, seconds, count), Rate(counted, drops, drops))


def _sync_ends(samples: Floats, frame_samples: float) -> Iterator[int]:
    """The best match in each frame's length of sound."""
    half_cell = frame_samples / (2 * FRAME_BITS)
    turns = np.cumsum(np.column_stack([np.ones_like(SYNC), SYNC]))
    wave = np.where(turns % 2, 1, -1)[((np.arange(round(len(turns) * half_cell)) + 0.5) / half_cell).astype(int)]
    if len(samples) < frame_samples:
        return
    match, start = np.abs(np.correlate(samples, (wave - wave.mean()).astype(np.float32))), 0
    while start < len(match):
        peak = start + int(match[start : start + round(frame_samples)].argmax())
        yield peak + len(wave)
        start = peak + round(frame_samples / 2)


def _value(bits: NDArray[np.bool_]) -> int:
    return sum(bit << place for place, bit in enumerate(bits.tolist()))


def _agreeing(found: list[Frame]) -> list[Frame]:
    def follows(earlier: Frame, later: Frame) -> bool:
        steps = round((later.at_s - earlier.at_s) / later.rate.frame_s)
        return (
            earlier.rate == later.rate and (later.number - earlier.number) % later.rate.frame_of(24, 0, 0, 0) == steps
        )

    # One wrong bit in the seconds could come twice running, but hardly three times.
    runs = (run for run in zip(found, found[1:], found[2:], strict=False) if follows(*run[:2]) and follows(*run[1:]))
    return sorted({frame for run in runs for frame in run})
