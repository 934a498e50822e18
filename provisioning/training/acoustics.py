"""What rooms, lines and crowds do to a voice. Nothing here moves a sound in time."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from decoder_core.network.sizes import SAMPLE_RATE_HZ, Floats


def at_level(samples: Floats, dbfs: float) -> Floats:
    return np.asarray(samples * 10 ** (dbfs / 20) / (np.sqrt(np.mean(samples**2)) + 1e-9), np.float32)


def excerpt(rng: Generator, samples: Floats, length: int) -> Floats:
    return samples.take(np.arange(length) + rng.integers(len(samples)), mode="wrap")


def with_echo(rng: Generator, samples: Floats, direct_db: float) -> Floats:
    length = int(rng.uniform(0.15, 0.9) * SAMPLE_RATE_HZ)
    response = rng.standard_normal(length) * 10 ** (-3 * np.arange(length) / length)
    response[0] = np.linalg.norm(response) * 10 ** (direct_db / 20)
    size = 1 << (len(samples) + length).bit_length()
    echoed = np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(response / np.linalg.norm(response), size))
    return echoed[: len(samples)].astype(np.float32)


def filtered(samples: Floats, corners_hz: Sequence[float], gains_db: Sequence[float]) -> Floats:
    size = 1 << len(samples).bit_length()
    gains = 10 ** (np.interp(np.fft.rfftfreq(size, 1 / SAMPLE_RATE_HZ), corners_hz, gains_db) / 20)
    return np.fft.irfft(np.fft.rfft(samples, size) * gains)[: len(samples)].astype(np.float32)


def coloured(rng: Generator, samples: Floats, most_db: float) -> Floats:
    corners_hz = [0, 200, 500, 1000, 2000, 4000, 8000]
    return filtered(samples, corners_hz, rng.uniform(-most_db, most_db, len(corners_hz)).tolist())


def through_telephone(samples: Floats) -> Floats:
    return filtered(samples, [100, 300, 3400, 4000], [-40, 0, 0, -80])


def clipped(rng: Generator, samples: Floats) -> Floats:
    ceiling = np.abs(samples).max() * rng.uniform(0.08, 0.5)
    return np.clip(samples, -ceiling, ceiling)


def murmur(rng: Generator, voices: Sequence[Floats], length: int) -> Floats:
    """A room full of people, none of whom stands out."""
    crowd = np.sum([at_level(excerpt(rng, voice, length), rng.uniform(-30, -24)) for voice in voices], axis=0)
    return with_echo(rng, crowd, direct_db=rng.uniform(-15, 0))


def hiss(rng: Generator, length: int) -> Floats:
    slope_db = rng.uniform(0, 40)
    return filtered(rng.standard_normal(length, np.float32), [50, 800, 8000], [0, -slope_db / 2, -slope_db])


def tone(rng: Generator, length: int) -> Floats:
    """Mains hum with its harmonics, or a beep."""
    pitch_hz = rng.choice([50, 60, 440, 1000, rng.uniform(100, 3000)])
    phase = 2 * np.pi * pitch_hz * np.arange(length) / SAMPLE_RATE_HZ
    harmonics = range(1, 8 if pitch_hz < 100 else 2)
    return np.asarray(sum(rng.random() * np.sin(order * phase) / order for order in harmonics), np.float32)
