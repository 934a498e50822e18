"""What lies under speech, or between it, as Hub-4 and the MIT general audio data class it.

The thresholds were chosen on the train and tune speech, mixed with the train sounds and Debian's music.
"""

from typing import Literal, get_args

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from decoder_core.network.sizes import SAMPLE_RATE_HZ, Floats

Condition = Literal["clean", "telephone", "music", "noise", "other"]  # "other" is a telephone with more
CONDITIONS = get_args(Condition)
Gap = Literal["silence", "music alone", "other sound"]

VOICE_HZ, ABOVE_TELEPHONE_HZ, NOTES_HZ = (100, 3100), (4400, 7300), (100, 3900)
BRIEF, LONG = 512, 2048  # samples: to see between syllables, and between partials
TELEPHONE_DB = -50  # of what is above it
CLEAN_DB = 29  # from the speech's peaks to its dips
SILENCE_DB = 30  # under the speech
RIPPLE_BINS = 17
HELD_STEPS = 6  # of 32 ms: longer than a voice holds a pitch
MUSICAL = 0.09


def level_db(samples: Floats, percentile: float = 90) -> float:
    return float(10 * np.log10(np.percentile(_power(samples, BRIEF, VOICE_HZ).sum(1), percentile)))


def of_speech(samples: Floats) -> Condition:
    above, voice = (_power(samples, BRIEF, band).sum() for band in (ABOVE_TELEPHONE_HZ, VOICE_HZ))
    is_narrow = 10 * np.log10(above / voice) < TELEPHONE_DB
    if level_db(samples) - level_db(samples, 5) >= CLEAN_DB:
        return "telephone" if is_narrow else "clean"
    return "other" if is_narrow else "music" if _holds_notes(samples) else "noise"


def of_gap(samples: Floats, speech_db: float) -> Gap:
    if level_db(samples, 50) < speech_db - SILENCE_DB:
        return "silence"
    return "music alone" if _holds_notes(samples) else "other sound"


def _holds_notes(samples: Floats) -> bool:
    """Whether the spectrum's fine peaks stay in their places."""
    logs = np.log(_power(samples, LONG, NOTES_HZ))
    around = sliding_window_view(logs, RIPPLE_BINS, axis=1).mean(-1)
    peaks = np.maximum(logs[:, RIPPLE_BINS // 2 : -(RIPPLE_BINS // 2)] - around, 0)
    peaks -= peaks.mean(1, keepdims=True)
    later = peaks[HELD_STEPS:]
    return bool((later * peaks[: len(later)]).sum() > MUSICAL * (later**2).sum())


def _power(samples: Floats, size: int, band_hz: tuple[int, int]) -> Floats:
    """[steps, bins]"""
    windows = sliding_window_view(np.pad(samples, (0, max(size - len(samples), 0))), size)[:: min(size // 2, BRIEF)]
    low, high = (hz * size // SAMPLE_RATE_HZ for hz in band_hz)
    return np.asarray(np.abs(np.fft.rfft(windows * np.hanning(size))[:, low:high]) ** 2 + 1e-10, np.float32)
