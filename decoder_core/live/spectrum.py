"""Samples to mel power, as the network's maker computes it."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from decoder_core.network.sizes import MEL_BANDS, MEL_HOP_SAMPLES, SAMPLE_RATE_HZ, Floats

WINDOW_SAMPLES = 400
FFT_SAMPLES = 512
PRE_EMPHASIS = 0.97
LOG_GUARD = 2.0**-24


def _mel_filters() -> Floats:
    """Slaney's triangles of equal area, [bins, bands]: linear up to 1 kHz (mel 15), then logarithmic."""
    log_step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE_HZ / 2 / 1000) / log_step, MEL_BANDS + 2)
    edges_hz = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp(log_step * (mels - 15)))
    bins_hz = np.fft.rfftfreq(FFT_SAMPLES, 1 / SAMPLE_RATE_HZ)
    corners = sliding_window_view(edges_hz, 3)
    return np.stack([np.interp(bins_hz, at, [0, 2 / (at[2] - at[0]), 0]) for at in corners], 1).astype(np.float32)


_FILTERS = _mel_filters()
_WINDOW = np.hanning(WINDOW_SAMPLES).astype(np.float32)


class Spectrum:
    def __init__(self) -> None:
        self._tail = np.zeros(WINDOW_SAMPLES - MEL_HOP_SAMPLES + 1, np.float32)

    def push(self, samples: Floats) -> Floats:
        """A whole number of hops in; [hops, bands] out."""
        joined = np.concatenate([self._tail, samples])
        self._tail = joined[len(samples) :]
        emphasised = joined[1:] - np.float32(PRE_EMPHASIS) * joined[:-1]
        bins = np.fft.rfft(sliding_window_view(emphasised, WINDOW_SAMPLES)[::MEL_HOP_SAMPLES] * _WINDOW, FFT_SAMPLES)
        return np.asarray((bins.real**2 + bins.imag**2) @ _FILTERS, np.float32)
