"""Finding and loading the audio to train on."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from decoder_core.network.sizes import FRAME_SAMPLES, Floats
from firmware.audio.files import read_audio
from firmware.errors import BoxError
from firmware.text_files import decoded, json_rows, read_bytes
from provisioning.training.scenes import Library

AUDIO_SUFFIXES = {".flac", ".wav", ".ogg", ".opus", ".mp3", ".m4a"}
SHORTEST_CUT_FRAMES = 75
LONGEST_PIECE_FRAMES = 225
PAUSE_FRAMES = 5
LARGEST_MANIFEST_BYTES = 100_000_000
_LANGUAGE_NAMES = {"fr": "fr|fra|fre|french|fran[cç]ais", "en": "en|eng|english|anglais"}


def audio_paths(source: Path, language: str | None = None) -> list[Path]:
    """An audio file, those under a folder, or a manifest's rows for training in this language."""
    if source.is_dir():
        return sorted(path for path in source.rglob("*") if path.suffix.lower() in AUDIO_SUFFIXES)
    if source.suffix.lower() == ".jsonl":
        # Sung words are neither speech to imitate nor a sound to ignore.
        rows = [row for row in training_rows(source) if _is_in(row, language) and row.get("label") != "music_sung"]
        return [source.parent / row["audio"] for row in rows]
    return [source]


def transcribed_rows(manifest: Path, language: str) -> Iterator[tuple[Path, str, str]]:
    """The audio, text and language of each row for training."""
    for row in training_rows(manifest):
        yield manifest.parent / row["audio"], str(row.get("text", "")), str(row.get("language", language))


def _is_in(row: Mapping[str, Any], language: str | None) -> bool:
    spoken = row.get("language", language)
    return bool(spoken not in ("fr", "en") if language == "other" else spoken == language)


def training_rows(manifest: Path) -> list[dict[str, Any]]:
    return [row for row in manifest_rows(manifest) if row.get("split", "train") == "train"]


def manifest_rows(manifest: Path) -> Iterator[dict[str, Any]]:
    text = decoded(read_bytes(manifest, LARGEST_MANIFEST_BYTES, "a manifest"), manifest)
    return map(_tidied, json_rows(text, manifest, "audio"))


def _tidied(row: dict[str, Any]) -> dict[str, Any]:
    """An empty field is an absent one. "Test" is held out as "test" is, and "fr-CA" is no other language."""
    tidy = {name: value for name, value in row.items() if value is not None and str(value).strip()}
    tidy |= {name: str(tidy[name]).strip().lower() for name in ("split", "language", "label") if name in tidy}
    for language, names in _LANGUAGE_NAMES.items():
        if re.fullmatch(rf"(?:{names})(?:[-_]\w+)?\.?", tidy.get("language", "")):
            tidy["language"] = language
    return tidy | {"audio": row["audio"].strip().replace("\\", "/")}


def load_library(speech: Mapping[str, Sequence[Path]], sounds: Sequence[Path]) -> Library:
    """All of it is held in memory: 230 MB an hour."""
    loaded = {
        language: [clips_of(source, language) for source in sources] for language, sources in speech.items() if sources
    }
    return Library(loaded, [clips_of(source, None) for source in sounds])


def clips_of(source: Path, language: str | None) -> list[Floats]:
    clips = [clip for path in audio_paths(source, language) for clip in cut_at_pauses(whole(path))]
    if not clips:
        raise BoxError(f"{source} holds no audio to train on. Give audio files, or a manifest with 'train' rows.")
    return clips


def whole(path: Path) -> Floats:
    return np.concatenate([np.zeros(0, np.float32), *read_audio(path)])


def cut_at_pauses(samples: Floats) -> Iterator[Floats]:
    """Pieces of at most 18 s, the length of the sentences that the network knows."""
    while len(samples) > LONGEST_PIECE_FRAMES * FRAME_SAMPLES:
        earliest, latest = SHORTEST_CUT_FRAMES * FRAME_SAMPLES, LONGEST_PIECE_FRAMES * FRAME_SAMPLES
        cut = earliest + quietest_frame(samples[earliest:latest]) * FRAME_SAMPLES
        yield samples[:cut]
        samples = samples[cut:]
    if len(samples) > PAUSE_FRAMES * FRAME_SAMPLES:
        yield samples


def quietest_frame(samples: Floats) -> int:
    """The middle of the clearest pause in a whole number of frames."""
    power = (samples.reshape(-1, FRAME_SAMPLES) ** 2).mean(axis=1)
    return int(np.convolve(power, np.ones(PAUSE_FRAMES), "valid").argmin()) + PAUSE_FRAMES // 2
