"""The test streams, as recorded and as a bad day would deliver them."""

import subprocess
from dataclasses import replace
from functools import cache

import numpy as np

from tests.helpers import pcm
from tests.speech import RATE, join, join_clips, long_prompts, shared_sentences, shared_sounds

HEADLINE = ["fr commonvoice", "fr Canadian voice", "en commonvoice"]
MANY_VOICES = ["fr commonvoice", "en commonvoice"]
NOMINAL_DBFS = -26
NOISES = {"music": "music_strings", "café": "crowd_coffee-shop", "stadium": "crowd_stadium_cheer"}


@cache
def sources(split="test"):
    found = {f"{lang} {name}": rows for lang in ("fr", "en") for name, rows in shared_sentences(lang, split).items()}
    if split == "test":
        found["fr Canadian voice"] = long_prompts("fr")
    return {name: join(name[:2], found[name]) for name in sorted(found, key=lambda name: name not in HEADLINE)}


def at_level(samples, dbfs):
    """By its power while it sounds: the 80 ms frames within 30 dB of the loudest."""
    power = (samples[: len(samples) // 1280 * 1280].reshape(-1, 1280) ** 2).mean(axis=1)
    return (samples * 10 ** (dbfs / 20) / np.sqrt(power[power > power.max() / 1000].mean())).astype(np.float32)


def levelled(stream, *levels_dbfs):
    """Sentences take the levels in turn."""
    clips = [at_level(clip, levels_dbfs[number % len(levels_dbfs)]) for number, clip in enumerate(stream.clips)]
    return join_clips(stream.language, clips, stream.texts)


def over_noise(stream, name):
    stream, noise = levelled(stream, NOMINAL_DBFS), at_level(shared_sounds("test")[NOISES[name]], NOMINAL_DBFS - 10)
    return replace(stream, samples=stream.samples + np.resize(noise, len(stream.samples)))


def by_telephone(stream):
    """300 to 3,400 Hz, at 8 kHz in mu-law, by FFmpeg: not the filter that training uses."""

    def convert(data, given, wanted):
        command = f"ffmpeg -v error {given} -ac 1 -i - {wanted} -"
        return subprocess.run(command.split(), input=data, capture_output=True, check=True).stdout

    stream, wide, narrow = levelled(stream, NOMINAL_DBFS), f"-f s16le -ar {RATE}", "-f mulaw -ar 8000"
    line = convert(pcm(stream.samples), wide, f"-af highpass=300,highpass=300,lowpass=3400,lowpass=3400 {narrow}")
    return replace(stream, samples=np.frombuffer(convert(line, narrow, wide), "<i2").astype(np.float32) / 32768)


def degraded():
    ways = {f"{name}, 10 dB under": lambda stream, name=name: over_noise(stream, name) for name in NOISES}
    ways["telephone"] = by_telephone
    return {(way, name): spoil(sources()[name]) for way, spoil in ways.items() for name in MANY_VOICES}
