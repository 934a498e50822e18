"""From 80 ms of samples to the features that the network hears, if any.

Three things happen here, all causal:
- Steady sound (silence, hiss, hum, a tone) is cut to half a second. Speech at any level breaks it.
- The level follows recent peaks, so a quiet speaker after a loud one is still heard.
- Each band is normalised by a running mean and variance, which start from stored averages.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np

from decoder_core.live.spectrum import LOG_GUARD, Spectrum
from decoder_core.network.sizes import FRAME_S, MEL_BANDS, Floats

STEADY_FRAMES = 6
STEADY_POWER_RATIO = 10 ** (5 / 10)
STEADY_BANDS = 8
PRE_ROLL_FRAMES = 2

VOICE_BANDS = slice(4, 88)  # 100 to 2,900 Hz: hiss and sibilants do not set the level
NOMINAL_PEAK = 0.02  # mean mel power of a loud syllable, in speech at about -26 dBFS
LOWEST_PEAK = NOMINAL_PEAK * 10 ** (-40 / 10)
PEAK_FALL = 10 ** (-8 * FRAME_S / 10)  # 8 dB a second
ROOM_BELOW_PEAK = 10 ** (-25 / 10)

FIRST_MEMORY_FRAMES = 25
MEMORY_FRAMES = 125
STORED_SHARE = 0.2  # a minute of music must not leave a variance that ruins the next sentence


@dataclass(frozen=True)
class Frame:
    index: int  # frames of audio before this one, heard or not
    mels: Floats  # [8, bands]


class Level:
    def __init__(self) -> None:
        self._peak = NOMINAL_PEAK

    def log_mels(self, power: Floats, steady: bool = False) -> Floats:
        loudness = float(power[:, VOICE_BANDS].mean())
        if not steady or loudness < self._peak * ROOM_BELOW_PEAK:  # never raise room noise to a voice's level
            self._peak *= PEAK_FALL
        self._peak = max(self._peak, loudness, LOWEST_PEAK)
        return np.log(power * np.float32(NOMINAL_PEAK / self._peak) + np.float32(LOG_GUARD))


class Normaliser:
    def __init__(self, stored_moments: Floats) -> None:
        """`stored_moments` is [2, bands]: the mean of log mels, and of their squares."""
        self._stored = stored_moments
        self._running = stored_moments.copy()
        self._memory_frames = FIRST_MEMORY_FRAMES

    def apply(self, log_mels: Floats) -> Floats:
        self._memory_frames = min(self._memory_frames + 1, MEMORY_FRAMES)
        self._running += (moments(log_mels) - self._running) / self._memory_frames
        mean, square = self._running + STORED_SHARE * (self._stored - self._running)
        return np.asarray((log_mels - mean) / np.sqrt(square - mean**2), np.float32)


def moments(log_mels: Floats) -> Floats:
    return np.asarray(np.stack([log_mels, log_mels**2]).mean(axis=1), np.float32)


class FrontEnd:
    def __init__(self, stored_moments: Floats) -> None:
        self._spectrum = Spectrum()
        self._level = Level()
        self._normaliser = Normaliser(stored_moments)
        self._recent_power = np.zeros((STEADY_FRAMES, STEADY_BANDS), np.float32)
        self._pre_roll: deque[Frame] = deque(maxlen=PRE_ROLL_FRAMES)
        self.frame_count = 0

    def push(self, samples: Floats) -> list[Frame]:
        """One frame of samples in. Nothing comes out while the sound is steady."""
        power = self._spectrum.push(samples)
        steady = self._is_steady(power)
        frame = Frame(self.frame_count, self._level.log_mels(power, steady))
        self.frame_count += 1
        if steady:
            self._pre_roll.append(frame)
            return []
        heard = [*self._pre_roll, frame]
        self._pre_roll.clear()
        return [Frame(frame.index, self._normaliser.apply(frame.mels)) for frame in heard]

    def _is_steady(self, power: Floats) -> bool:
        wide_bands = power.reshape(-1, STEADY_BANDS, MEL_BANDS // STEADY_BANDS).mean(axis=(0, 2))
        self._recent_power[self.frame_count % STEADY_FRAMES] = wide_bands
        # Bands 40 dB under the strongest hold only a tone's leakage, which flutters.
        floor = 1e-4 * self._recent_power.max() + LOG_GUARD * LOWEST_PEAK / NOMINAL_PEAK
        return bool(
            (self._recent_power.max(axis=0) < STEADY_POWER_RATIO * self._recent_power.min(axis=0) + floor).all()
        )
