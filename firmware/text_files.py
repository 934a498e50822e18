"""Reading a file that a user names, within a limit, and noticing that it has changed."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from firmware.errors import BoxError

Stamp = tuple[int, ...]


def read_bytes(path: Path, most: int, meant_for: str) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(most + 1)
    except OSError as error:
        raise BoxError(f"Cannot read {path}: {error.strerror}. Check its name.") from error
    if len(content) > most:
        size = f"{most // 10**6} MB" if most >= 10**6 else f"{most // 1000} kB"
        raise BoxError(f"{path} is over {size}, too large for {meant_for}. Check its name.")
    return content


def decoded(content: bytes, name: object) -> str:
    """From UTF-8, or what Windows calls Unicode, with plain line ends."""
    try:
        text = content.decode(json.detect_encoding(content))
    except ValueError:
        text = "\0"
    if "\0" in text:
        raise BoxError(f"{name} is not text in UTF-8. Save it again as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def stamp(path: Path | None) -> Stamp:
    """It changes when the file does."""
    with suppress(OSError):
        if path:
            found = path.stat()
            return found.st_mtime_ns, found.st_size, found.st_ino
    return ()


def json_rows(text: str, name: object, needed: str) -> Iterator[dict[str, Any]]:
    """JSON Lines, with their keys in lower case. Each has text under `needed`."""
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                row = {key.strip().lower(): value for key, value in json.loads(line).items()}
            except (ValueError, AttributeError, RecursionError):
                row = {}
            if not isinstance(row.get(needed), str):
                raise BoxError(f"Line {number} of {name} is not a JSON object with text under '{needed}'. Mend it.")
            yield row
