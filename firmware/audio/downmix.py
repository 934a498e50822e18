"""Any number of channels to one."""

import numpy as np

from decoder_core.network.sizes import SAMPLE_RATE_HZ, Floats

MEMORY_S = 1.0


class Downmix:
    """The mean of the channels. One wired in opposite phase is turned over, or it would cancel the voice."""

    def __init__(self, channels: int) -> None:
        self._covariance = np.zeros((channels, channels))

    def push(self, samples: Floats) -> Floats:
        """From [samples, channels] to [samples]."""
        if samples.shape[1] == 1:
            return samples[:, 0]
        self._covariance = self._covariance * np.exp(-len(samples) / SAMPLE_RATE_HZ / MEMORY_S) + samples.T @ samples
        powers = self._covariance.diagonal()
        loudest = powers.argmax()
        opposed = self._covariance[loudest] < -0.5 * np.sqrt(powers * powers[loudest])
        return np.asarray(samples @ np.where(opposed, -1, 1) / len(powers), np.float32)
