"""The level of the audio, and whether it sounds like speech, judged without the decoder. No I/O."""

import math
from collections import deque

import numpy as np

from decoder_core.network.sizes import FRAME_S, FRAME_SAMPLES, Floats

RECENT_FRAMES = 25
FLOOR_DBFS = -100.0  # under the last bit of 16
AUDIBLE_DBFS = -60.0
SYLLABLE_DB = 12.0  # speech rises and falls by this much within two seconds; most music and noise do not
CLIPPED = 0.98
MOST_CLIPPED_FRAMES = 3


class Meter:
    def __init__(self) -> None:
        self._rest = np.zeros(0, np.float32)
        self._levels: deque[float] = deque([FLOOR_DBFS], RECENT_FRAMES)
        self._clipped: deque[bool] = deque(maxlen=RECENT_FRAMES)
        # Each counts seconds of audio.
        self.dead_for_s = self.quiet_for_s = self.speech_s = 0.0

    @property
    def level_dbfs(self) -> float:
        return max(self._levels)

    @property
    def is_clipping(self) -> bool:
        return sum(self._clipped) > MOST_CLIPPED_FRAMES

    def push(self, samples: Floats) -> None:
        rest = np.concatenate([self._rest, samples])
        while len(rest) >= FRAME_SAMPLES:
            frame, rest = rest[:FRAME_SAMPLES], rest[FRAME_SAMPLES:]
            level = max(10 * math.log10(float(frame @ frame) / FRAME_SAMPLES + 1e-20), FLOOR_DBFS)
            self._levels.append(level)
            self._clipped.append(bool(np.abs(frame).max() >= CLIPPED))
            self.dead_for_s = self.dead_for_s + FRAME_S if level == FLOOR_DBFS else 0
            self.quiet_for_s = self.quiet_for_s + FRAME_S if level < AUDIBLE_DBFS else 0
            ranked = sorted(self._levels)
            low, high = ranked[len(ranked) // 10], ranked[len(ranked) * 3 // 4]
            self.speech_s += FRAME_S * (high > AUDIBLE_DBFS and high - low > SYLLABLE_DB)
        self._rest = rest
