"""What the respeaker hears: the programme, from a card or from a partner, and tones over it. No I/O."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

TONE_LEVEL = 0.15
NOTE_S = 0.12
TONES_HZ = {"alarm": [880, 660, 880, 660], "warning": [520], "clear": [660, 880], "cue": [990], "turn": [660, 830, 990]}
REMOTE_LEAD_S = 0.15  # gathered before it plays, to ride out a network's jitter
MOST_REMOTE_S = 0.6


class MonitorMix:
    def __init__(self, rate_hz: float, volume: float) -> None:
        self._rate_hz, self._volume = rate_hz, volume
        self._tones: deque[NDArray[np.float32]] = deque(maxlen=4)
        self._playing = self._gathered = np.zeros(0, np.float32)
        self._arrived: deque[NDArray[np.float32]] = deque(maxlen=100)
        self._is_flowing = False

    def hear_remote(self, samples: NDArray[np.float32]) -> None:
        self._arrived.append(samples)

    def _remote(self, length: int) -> NDArray[np.float32]:
        waiting = np.concatenate([self._gathered, *(self._arrived.popleft() for _ in range(len(self._arrived)))])
        lead = round(REMOTE_LEAD_S * self._rate_hz)
        waiting = waiting[-lead:] if len(waiting) > MOST_REMOTE_S * self._rate_hz else waiting
        self._is_flowing = len(waiting) >= (length if self._is_flowing else max(lead, length))
        played, self._gathered = np.split(waiting, [length * self._is_flowing])
        return np.asarray(played)

    def sound(self, tone: str) -> None:
        time_s = np.arange(round(NOTE_S * self._rate_hz)) / self._rate_hz
        notes = [np.hanning(len(time_s)) * np.sin(2 * np.pi * pitch * time_s) for pitch in TONES_HZ[tone]]
        self._tones.append((TONE_LEVEL * np.concatenate(notes)).astype(np.float32))

    def over(self, programme: NDArray[np.float32]) -> NDArray[np.float32]:
        mixed, length = programme * np.float32(self._volume), len(programme)
        if (self._arrived or len(self._gathered)) and len(remote := self._remote(length)):
            mixed += remote * np.float32(self._volume)
        if self._tones and not len(self._playing):
            self._playing = self._tones.popleft()
        if len(self._playing):
            tone, self._playing = self._playing[:length], self._playing[length:]
            mixed[: len(tone)] += tone
        return mixed  # PortAudio clips it
