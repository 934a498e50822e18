"""Releases the inserters of a box that was killed.

It is a small program of its own, which the box tells of each inserter that it takes or releases. It keeps a
note of each on disk, for after a power cut, and acts when its pipe closes.
"""

import hashlib
import json
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from decoder_core.files import replacing


def note_path(folder: Path, address: str) -> Path:
    return folder / f"{hashlib.sha256(address.encode()).hexdigest()[:16]}.json"


class Guardian:
    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._taken: dict[str, Any] = {}
        self._start()

    def note(self, address: str, settings: Any) -> None:
        """`settings` are those of a taken output, as JSON data, or None once it is released."""
        with self._lock:
            self._taken[address] = settings
        self._tell()

    def keep_alive(self) -> None:
        if self._process.poll() is not None:
            self._start()
            self._tell()

    def close(self) -> None:
        """The box has done all that could be done."""
        with self._lock, suppress(OSError, subprocess.TimeoutExpired):
            self._process.communicate(b"null\n", timeout=2)

    def _start(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__, self._folder],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def _tell(self) -> None:
        with self._lock, suppress(OSError, ValueError):
            if self._process.stdin:
                self._process.stdin.write(json.dumps(self._taken).encode() + b"\n")


def _guard(folder: Path) -> None:
    taken: dict[str, Any] = {}
    for line in sys.stdin:
        if (news := json.loads(line)) is None:
            return
        for address, settings in news.items():
            with suppress(OSError):  # a full disk costs only the note
                if settings is None:
                    note_path(folder, address).unlink(missing_ok=True)
                elif taken.get(address) != settings:
                    with replacing(note_path(folder, address)) as path:
                        path.write_text(json.dumps(settings))
        taken = news
    if any(taken.values()):
        from firmware.outputs.release import release  # most of its memory, and seldom needed

        release(filter(None, taken.values()), folder)


if __name__ == "__main__":
    _guard(Path(sys.argv[1]))
