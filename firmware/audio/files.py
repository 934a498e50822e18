"""The sound of any file that FFmpeg reads, as blocks of 16 kHz mono."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from pathlib import Path
from typing import Self

import av
import numpy as np
from av.audio.frame import AudioFrame

from decoder_core.network.sizes import FRAME_SAMPLES, SAMPLE_RATE_HZ, Floats
from firmware.audio.cut_off import ends_abruptly
from firmware.audio.downmix import Downmix
from firmware.errors import BoxError

TOLERANCE_S = 0.25
LONGEST_GAP_S = 600  # a longer jump in time stamps is a splice, not missing sound
LOUDEST_SAMPLE = 32768.0  # some programs write floats on the scale of 16-bit integers


class IncompleteAudioError(BoxError):
    """Raised after all that could be read has been given."""


class AudioFile:
    def __init__(self, path: Path, channels: int | Sequence[int] | None = None, track: int | None = None) -> None:
        """`channels` count from 1, and are mixed: by default, all. `track` is one of `tracks`."""
        self._path, self._channels = path, [channels] if isinstance(channels, int) else channels or []
        if not path.exists():
            raise BoxError(f"There is no file {path}. Check its name.")
        if path.is_dir():
            raise BoxError(f"{path} is a folder. Name an audio or video file.")
        if path.is_file() and not path.stat().st_size:
            raise BoxError(f"{path} is empty. Copy or record it again.")
        av.logging.set_level(av.logging.WARNING)
        try:
            with av.logging.Capture() as warnings:
                # Only local files, whatever a playlist inside this one may name.
                self._container = av.open(f"file:{path}", options={"protocol_whitelist": "file"})
        except PermissionError as error:
            raise BoxError(f"No permission to read {path}. Check who owns it.") from error
        except av.FFmpegError as error:
            raise BoxError(f"{path} is not audio or video, or is cut off. Check that it plays.") from error
        finally:
            av.logging.set_level(None)
        stream = self._container.streams.best("audio") if track is None else self._container.streams[track]
        if not isinstance(stream, av.AudioStream):
            self._container.close()
            raise BoxError(f"{path} has no sound track, or is raw audio with no header. Name a file that plays.")
        if not _has_decoder(stream):
            self._container.close()
            raise BoxError(f"The sound of {path} is in a form that FFmpeg cannot decode. Export it as WAV.")
        if (channel := max(self._channels, default=0)) > (count := stream.cctx.layout.nb_channels):
            self._container.close()
            raise BoxError(f"{path} has no channel {channel}. Choose one from 1 to {count}.")
        self._stream = stream
        self._length_is_a_guess = any("Estimating duration" in message for *_, message in warnings)
        self._unreadable_packets = 0
        self._read_s = 0.0

    def __enter__(self) -> Self:
        """For one that may not be read to its end."""
        return self

    def __exit__(self, *_: object) -> None:
        self._container.close()

    @property
    def tracks(self) -> dict[int, int]:
        """The count of channels in each, the chosen one first."""
        streams = filter(_has_decoder, [self._stream, *self._container.streams.audio])
        return {each.index: each.cctx.layout.nb_channels for each in streams}

    @property
    def seconds(self) -> float | None:
        """Where the file says that its sound ends."""
        if self._stream.duration and self._stream.time_base:
            start_s = float((self._stream.start_time or 0) * self._stream.time_base) - self._origin_s
            return max(start_s, 0) + float(self._stream.duration * self._stream.time_base)
        if tagged := self._stream.metadata.get("DURATION"):  # Matroska
            return _clock_seconds(tagged)
        alone = len(self._container.streams) == 1
        return self._container.duration / av.time_base if alone and self._container.duration else None

    def blocks(self) -> Iterator[Floats]:
        """80 ms at a time, on the picture's clock: a late start or a gap is filled with silence."""
        promised_s = None if self._length_is_a_guess else self.seconds
        with self._container:
            yield from _in_frames(self._mono())
        if not self._read_s:
            raise BoxError(f"{self._path} holds no sound: it is empty or cut off. Copy or record it again.")
        if (promised_s or 0) - self._read_s > TOLERANCE_S or ends_abruptly(self._path):
            raise IncompleteAudioError(
                f"{self._path} is cut off after {self._read_s:.1f} s; only that much was captioned. Copy it again."
            )
        if self._unreadable_packets:
            raise IncompleteAudioError(
                f"{self._path} is damaged; only what could be read was captioned. Copy it again."
            )

    @property
    def _origin_s(self) -> float:
        return (self._container.start_time or 0) / av.time_base

    def _mono(self) -> Iterator[Floats]:
        origin_s = self._origin_s
        # A broadcast recording changes layout at the breaks, and a resampler serves only one.
        for _, frames in groupby(self._frames(), lambda frame: (frame.format.name, frame.layout.name, frame.rate)):
            first = next(frames)
            resampler = av.AudioResampler("flt", first.layout, SAMPLE_RATE_HZ)
            present = range(first.layout.nb_channels)
            chosen = [at for at in present if at + 1 in self._channels] or list(present)
            downmix = Downmix(len(chosen))
            for frame in chain([first], frames, [None]):
                if frame is not None:
                    gap_s = frame.time - origin_s - self._read_s if frame.time is not None else 0
                    if TOLERANCE_S < gap_s < LONGEST_GAP_S:
                        yield np.zeros(round(gap_s * SAMPLE_RATE_HZ), np.float32)
                        self._read_s += gap_s
                    elif abs(gap_s) > TOLERANCE_S:
                        origin_s += gap_s
                    self._read_s += frame.samples / frame.rate
                for converted in resampler.resample(frame):
                    samples: Floats = np.nan_to_num(
                        np.asarray(converted.to_ndarray(), np.float32).reshape(converted.samples, -1)
                    )
                    yield downmix.push(samples[:, chosen].clip(-LOUDEST_SAMPLE, LOUDEST_SAMPLE))

    def _frames(self) -> Iterator[AudioFrame]:
        started = False
        try:
            for packet in self._container.demux(self._stream):
                try:
                    for frame in self._stream.decode(packet):
                        started = True
                        yield frame
                except av.FFmpegError:
                    self._unreadable_packets += started  # a recording may begin in the middle of a packet
        except av.FFmpegError:
            self._unreadable_packets += 1


def read_audio(path: Path) -> Iterator[Floats]:
    return AudioFile(path).blocks()


def _has_decoder(stream: av.AudioStream) -> bool:
    return stream.cctx is not None  # whatever PyAV's types say


def _in_frames(parts: Iterable[Floats]) -> Iterator[Floats]:
    rest = np.zeros(0, np.float32)
    for part in parts:
        rest = np.concatenate([rest, part])
        while len(rest) >= FRAME_SAMPLES:
            yield rest[:FRAME_SAMPLES]
            rest = rest[FRAME_SAMPLES:]
    if len(rest):
        yield rest


def _clock_seconds(clock: str) -> float | None:
    try:
        hours, minutes, seconds = map(float, clock.split(":"))
    except ValueError:
        return None
    return 3600 * hours + 60 * minutes + seconds


def first_seconds(blocks: Iterable[Floats], seconds: float) -> Floats:
    """The rest is not read."""
    parts, count = [np.zeros(0, np.float32)], 0
    for block in blocks:
        parts.append(block)
        if (count := count + len(block)) >= seconds * SAMPLE_RATE_HZ:
            break
    return np.concatenate(parts)
