"""Writes a transcript in the format that its file name asks for."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path

from decoder_core.files import replacing
from decoder_core.live.words import Word
from firmware.captions.settings import CaptionSettings
from firmware.errors import BoxError
from firmware.transcripts import scc, subtitles, text

FORMATS: dict[str, Callable[[Iterable[Word], CaptionSettings], Iterator[str]]] = {
    ".txt": text.plain_text,
    ".jsonl": text.json_lines,
    ".scc": scc.scenarist,
    ".srt": subtitles.subrip,
    ".vtt": subtitles.webvtt,
}


def check_destination(path: Path, formats: Collection[str] = FORMATS) -> None:
    """Refuse now what would otherwise fail after an hour of decoding."""
    if path.suffix.lower() not in formats:
        raise BoxError(f"Cannot tell a format from the name {path}. End it with one of {', '.join(formats)}.")
    folder = Path(os.path.realpath(path)).parent
    if path.is_dir():
        raise BoxError(f"{path} is a folder. Give --out the name of a file.")
    if not folder.is_dir():
        raise BoxError(f"There is no folder {folder} for {path.name}. Create it first.")
    if not os.access(path if _is_stream(path) else folder, os.W_OK):
        raise BoxError(f"No permission to write {path}. Choose another folder.")


def write(path: Path, words: Iterable[Word], settings: CaptionSettings) -> None:
    write_text(path, FORMATS[path.suffix.lower()](words, settings))


def write_text(path: Path, content: Iterable[str]) -> None:
    try:
        place = nullcontext(path) if _is_stream(path) else replacing(Path(os.path.realpath(path)))
        with place as made, made.open("w", encoding="utf-8") as file:
            file.writelines(content)
    except OSError as error:
        raise BoxError(f"Cannot write {path}: {error.strerror}. Free some space or choose another place.") from error


def _is_stream(path: Path) -> bool:
    """A pipe or a device is written to, never replaced."""
    return path.exists() and not path.is_file()
