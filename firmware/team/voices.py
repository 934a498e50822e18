"""Changes the decoder from one respeaker's audio to another's, at a pause, so that no word is cut. No I/O.

What the next one says meanwhile waits, and is heard whole. The audio of any other seat is dropped unheard.
"""

from collections.abc import Mapping

import numpy as np

from decoder_core.network.sizes import FRAME_SAMPLES, SAMPLE_RATE_HZ, Floats
from firmware.team.floor import OWN

PAUSE_SAMPLES = 2 * FRAME_SAMPLES
PAUSE_BELOW = 0.1  # of the voice's recent amplitude
RECENT_SAMPLES = 2 * SAMPLE_RATE_HZ
LONGEST_CHANGE_S = 2.0
_NOTHING = np.zeros(0, np.float32)


class Voices:
    def __init__(self) -> None:
        self.current = OWN
        self._recent = self._waiting = _NOTHING
        self._wanted, self._wanted_since_s = OWN, 0.0

    def choose(self, arrived: Mapping[str, Floats], wanted: str, now_s: float, *, is_a_person: bool = True) -> Floats:
        """`arrived` is each present seat's new audio. With nobody to hear, the box's own keeps time, as silence."""
        if wanted != self._wanted:
            self._wanted, self._wanted_since_s, self._waiting = wanted, now_s, _NOTHING
        samples = arrived[self.current] if self.current in arrived else np.zeros_like(arrived[OWN])
        if len(arrived) > 1:
            self._recent = np.concatenate([self._recent, samples])[-RECENT_SAMPLES:]
        if wanted == self.current:
            return samples
        self._waiting = np.concatenate([self._waiting, arrived.get(wanted, _NOTHING)])
        is_speaking = is_a_person and self.current in arrived and wanted in arrived and not self._has_paused
        if is_speaking and now_s - self._wanted_since_s < LONGEST_CHANGE_S:
            return samples
        self.current, waited, self._waiting, self._recent = wanted, self._waiting, _NOTHING, _NOTHING
        return np.concatenate([samples, np.zeros(PAUSE_SAMPLES, np.float32), waited])

    @property
    def _has_paused(self) -> bool:
        sizes = np.abs(self._recent)
        return bool(sizes[-PAUSE_SAMPLES:].max(initial=0) <= max(PAUSE_BELOW * sizes.max(initial=0), 0.01))
