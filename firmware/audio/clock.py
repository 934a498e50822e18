"""Audio time against the monotonic clock.

A sound card's clock drifts, and audio stops when its cable is pulled. So the two are tied again at every
block, and no error adds up.
"""

from bisect import bisect_left
from collections import deque

from decoder_core.network.sizes import SAMPLE_RATE_HZ

REMEMBERED_BLOCKS = 3000  # a minute at least
GAP_S = 0.5
SHORTEST_DRIFT_S = 60.0


class AudioClock:
    def __init__(self) -> None:
        self._samples = 0
        self._arrivals: deque[tuple[float, float]] = deque(maxlen=REMEMBERED_BLOCKS)  # audio time, monotonic time
        self._unbroken_from = (0.0, 0.0)

    @property
    def now_s(self) -> float:
        return self._samples / SAMPLE_RATE_HZ

    @property
    def drift_ppm(self) -> float | None:
        """How much faster the audio runs, since its last gap."""
        if not self._arrivals or (elapsed_s := self._arrivals[-1][1] - self._unbroken_from[1]) < SHORTEST_DRIFT_S:
            return None
        return 1e6 * ((self.now_s - self._unbroken_from[0]) / elapsed_s - 1)

    def add(self, samples: int, monotonic_s: float) -> None:
        self._samples += samples
        if not self._arrivals or monotonic_s - self._arrivals[-1][1] > GAP_S:
            self._unbroken_from = (self.now_s, monotonic_s)
        self._arrivals.append((self.now_s, monotonic_s))

    def monotonic_at(self, audio_s: float, otherwise: float) -> float:
        """When that moment of the audio arrived."""
        if audio_s >= self.now_s or not self._arrivals:
            return otherwise
        block_end_s, arrived_s = self._arrivals[bisect_left(self._arrivals, (audio_s,))]
        return arrived_s - (block_end_s - audio_s)
