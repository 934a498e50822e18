"""A programme's sound: which channels are speech, which is time code, and the speech in parts of a few minutes."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from decoder_core.network.sizes import FRAME_S, FRAME_SAMPLES, Floats
from firmware.audio.files import AudioFile, first_seconds
from firmware.errors import BoxError
from firmware.repeats.media import readable
from firmware.transcripts.timecode import Rate, RunningLabels
from firmware.transcripts.track import Track
from provisioning.corpus import ltc
from provisioning.training.recordings import quietest_frame

PROBED_S = 60  # a tape may start with bars and no code
CROSSTALK = 0.1  # of the power: time code this much fainter than another channel's has leaked from it
PART_FRAMES = round(300 / FRAME_S)
CUT_WITHIN_FRAMES = round(30 / FRAME_S)
FRAMES_A_READING = 25
FAINTEST_POWER = 1e-6  # -60 dB
SWELL, FEWEST_SWELLS = 4, 10  # of the power, from one frame to the next. Line-up tone, hiss and time code are steady


class Channel(NamedTuple):
    track: int
    number: int  # from 1


class Soundtrack:
    def __init__(self, path: Path, wanted_channel: int | None = None) -> None:
        """The speech is the first track that has a programme's sound, with its channels mixed, less any of time code.

        `wanted_channel` is counted through all the tracks.
        """
        self._path, self._faults = path, list[BoxError]()
        with AudioFile(path) as audio:
            channels = [Channel(track, at + 1) for track, count in audio.tracks.items() for at in range(count)]
        if wanted_channel and wanted_channel > len(channels):
            raise BoxError(f"{path} has no channel {wanted_channel}. Choose one from 1 to {len(channels)}.")
        coded = self._coded(channels) if len(channels) > 1 else []
        speech = [sorted(channels)[wanted_channel - 1]] if wanted_channel else [c for c in channels if c not in coded]
        if not speech:
            raise BoxError(f"{path} holds time code and no speech. Copy the programme's sound with it.")
        tracks = {track: [each.number for each in speech if each.track == track] for track, _ in speech}
        lively = (track for track in tracks if len(tracks) > 1 and _is_lively(self._blocks(track, tracks[track])))
        self._track = next(lively, speech[0].track)
        self._code, self._speech = next(iter(coded), None), tracks[self._track]

    @property
    def is_damaged(self) -> bool:
        return bool(self._faults)

    def parts(self) -> Iterator[Floats]:
        """Each is cut in a pause."""
        held: list[Floats] = []
        for block in self._blocks(self._track, self._speech):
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
        blocks = self._blocks(self._code.track, [self._code.number])
        return list(islice(ltc.frames(blocks), 0, None, FRAMES_A_READING))

    def _blocks(self, track: int, numbers: Sequence[int]) -> Iterator[Floats]:
        """Of a damaged file, what can be read: only speech that agrees with its captions is kept in any case."""
        with AudioFile(self._path, numbers, track) as audio:
            yield from readable(audio, self._faults)

    def _coded(self, channels: Sequence[Channel]) -> list[Channel]:
        """The loudest first."""
        powers = {}
        for channel in channels:
            with suppress(BoxError):  # a stream may list a track that holds nothing
                samples = first_seconds(self._blocks(channel.track, [channel.number]), PROBED_S)
                if first := next(ltc.frames([samples]), None):
                    powers[channel] = samples[round(first.at_s / FRAME_S) * FRAME_SAMPLES :][:FRAME_SAMPLES].var()
        loud = [channel for channel, power in powers.items() if power >= CROSSTALK * max(powers.values())]
        return sorted(loud, key=lambda channel: -powers[channel])


def _is_lively(blocks: Iterator[Floats]) -> bool:
    """It is read only until that is known."""
    powers = (float(block.var()) for block in blocks)
    swells = (after for before, after in pairwise(powers) if after > max(SWELL * before, FAINTEST_POWER))
    with suppress(BoxError):
        return len([*islice(swells, FEWEST_SWELLS)]) == FEWEST_SWELLS
    return False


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
