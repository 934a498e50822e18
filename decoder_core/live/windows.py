"""Cuts the frames into the overlapping windows that the encoder runs, on the box and in training alike.

The longest window that the waiting frames fill is the one that runs, so a caller who falls behind,
and hands over more audio at once, gets longer and cheaper steps with no other signal.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from decoder_core.live.front_end import Frame, features
from decoder_core.network.sizes import MEL_BANDS, MELS_BEFORE_FRAME, MELS_PER_FRAME, WINDOWS, Floats

# The network places a sentence's first token up to four frames before the sound. So the last quiet
# frames before a pause are encoded and searched again, with the speech that follows them.
LEAD_IN_FRAMES = 4


@dataclass(frozen=True)
class Window:
    frames: Sequence[Frame]
    length: int  # before a pause, the last frame is repeated to make this up
    mels: Floats  # [7 + 8 length, bands]
    kept: int  # the first frames, which join the past and are not encoded again
    before_pause: bool  # what follows is known to be more of the same quiet


class Windows:
    def __init__(self, length: int, look_ahead: int, lengths: Sequence[int] = WINDOWS) -> None:
        self._length, self._look_ahead, self._lengths = length, look_ahead, lengths
        self._waiting: list[Frame] = []
        self._mels_before = np.zeros((MELS_BEFORE_FRAME, MEL_BANDS), np.float32)

    def add(self, frames: Sequence[Frame], *, paused: bool) -> Iterator[Window]:
        self._waiting += frames
        while len(self._waiting) >= self._length:
            length = max(length for length in self._lengths if length <= len(self._waiting))
            yield self._take(length, length - self._look_ahead, before_pause=False)
        if paused and len(self._waiting) > LEAD_IN_FRAMES:
            length = min(length for length in self._lengths if length >= len(self._waiting))
            yield self._take(length, len(self._waiting) - LEAD_IN_FRAMES, before_pause=True)

    def first_sound_after(self, index: int) -> int | None:
        """Among the frames that have not joined the past."""
        return next((frame.index for frame in self._waiting if frame.index > index and not frame.in_pause), None)

    def _take(self, length: int, kept: int, *, before_pause: bool) -> Window:
        frames = self._waiting[:length]
        mels = np.concatenate([self._mels_before, features(frames + frames[-1:] * (length - len(frames)))])
        self._mels_before = mels[kept * MELS_PER_FRAME :][:MELS_BEFORE_FRAME]
        del self._waiting[:kept]
        return Window(frames, length, mels, kept, before_pause)
