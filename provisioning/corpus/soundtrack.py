"""A programme's sound: which channels are speech, which is time code, and the speech in parts of a few minutes."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from decoder_core.network.sizes import FRAME_S, FRAME_SAMPLES, Floats
from firmware.audio.files import AudioFile, first_seconds
from firmware.errors import BoxError
from firmware.transcripts.timecode import Rate, RunningLabels
from firmware.transcripts.track import Track
from provisioning.corpus import ltc
from provisioning.training.recordings import quietest_frame

PROBED_S = 60  # a tape may start with bars and no code
CROSSTALK = 0.1  # of the power: time code this much fainter than another channel's has leaked from it
PART_FRAMES = round(300 / FRAME_S)
CUT_WITHIN_FRAMES = round(30 / FRAME_S)
FRAMES_A_READING = 25


class Channel(NamedTuple):
    track: int
    number: int  # from 1


class Soundtrack:
    def __init__(self, path: Path, wanted_channel: int | None = None) -> None:
        """The speech is the first track that has more than time code, with its other channels mixed."""
        self._path = path
        with AudioFile(path) as audio:
            channels = [Channel(track, at + 1) for track, count in audio.tracks.items() for at in range(count)]
        coded = self._coded(channels) if len(channels) > 1 else []
        speech = [each for each in channels if each not in coded]
        if not speech:
            raise BoxError(f"{path} holds time code and no speech. Copy the programme's sound with it.")
        self._code, self._track = next(iter(coded), None), speech[0].track
        self._speech = [wanted_channel] if wanted_channel else [n for track, n in speech if track == self._track]

    def parts(self) -> Iterator[Floats]:
        """Each is cut in a pause."""
        held: list[Floats] = []
        for block in AudioFile(self._path, self._speech, self._track).blocks():
            held.append(block)
            if len(held) > PART_FRAMES + CUT_WITHIN_FRAMES:
                cut = PART_FRAMES + quietest_frame(np.concatenate(held[PART_FRAMES:-1]))
                yield np.concatenate(held[:cut])
                del held[:cut]
        if sum(map(len, held)) >= FRAME_SAMPLES:
            yield np.concatenate(held)

    def time_code(self) -> list[ltc.Frame]:
        """About a frame a second. None, if it has no such channel."""
        if not self._code:
            return []
        blocks = AudioFile(self._path, self._code.number, self._code.track).blocks()
        return list(islice(ltc.frames(blocks), 0, None, FRAMES_A_READING))

    def _coded(self, channels: Sequence[Channel]) -> list[Channel]:
        """The loudest first."""
        powers = {}
        for channel in channels:
            with AudioFile(self._path, channel.number, channel.track) as audio:
                samples = first_seconds(audio.blocks(), PROBED_S)
            if first := next(ltc.frames([samples]), None):
                powers[channel] = float(samples[round(first.at_s / FRAME_S) * FRAME_SAMPLES :][:FRAME_SAMPLES].var())
        loud = [channel for channel, power in powers.items() if power >= CROSSTALK * max(powers.values())]
        return sorted(loud, key=lambda channel: -powers[channel])


class Clock:
    """From a time in the recording to that of its caption file. Time code may jump, where a tape was edited."""

    def __init__(self, code: Sequence[ltc.Frame], track: Track) -> None:
        self._code, self._times, labels = code, [frame.at_s for frame in code], RunningLabels()
        self._offsets = [labels.seconds(_rate(frame, track), *frame.label) - frame.at_s for frame in code]
        if not code:
            self._offsets = [labels.seconds(track.rate, *track.start) if track.rate and track.start else 0]

    def caption_s(self, at_s: float) -> float:
        return at_s + self._offsets[self._reading(at_s)]

    def label(self, at_s: float) -> str | None:
        if not self._code:
            return None
        frame = self._code[self._reading(at_s)]
        number = frame.number + round((at_s - frame.at_s) / frame.rate.frame_s)
        return frame.rate.label_of(number % frame.rate.frame_of(24, 0, 0, 0))

    def _reading(self, at_s: float) -> int:
        return max(bisect_right(self._times, at_s) - 1, 0)


def _rate(frame: ltc.Frame, track: Track) -> Rate:
    """A label means what it does in the caption file: 30 frames a second and 29.97 sound alike."""
    return track.rate if track.rate and track.rate.counted == frame.rate.counted else frame.rate
