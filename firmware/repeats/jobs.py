"""The recordings that the console has been given. Each is a folder, with the job's state and, in the end, its captions.

A job runs in a program of its own, which holds a lock for as long as it lives. The recording is deleted when it ends.
"""

import fcntl
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from decoder_core.files import replacing
from decoder_core.live.language_choice import Spoken
from firmware.store.home import REPEATS

STATE, SCRIPT, CAPTIONS = "job.json", "script.txt", "captions"


class Job(BaseModel):
    version: Literal[1] = 1
    name: str
    language: Spoken
    topic: str | None = None
    is_programme: bool = False
    script: str | None = None  # its name
    words_a_minute: int | None = None
    event: int | None = None  # it is erased with it
    state: Literal["working", "waiting", "done", "failed"] = "working"
    share: float | None = 0  # of the recording, if its length is known
    message: str = ""

    def save(self, folder: Path) -> None:
        with replacing(folder / STATE) as made:
            made.write_text(self.model_dump_json())

    @classmethod
    def load(cls, folder: Path) -> "Job":
        return cls.model_validate_json((folder / STATE).read_bytes())

    def recording(self, folder: Path) -> Path:
        """Under its own name, by whose ending FFmpeg tells some formats."""
        return folder / "recording" / (self.name.lstrip(".") or "file")


def new_folder(home: Path) -> Path:
    """What a broken upload left is cleared away. A later release's job stays."""
    for folder in [each for each in (home / REPEATS).glob("*") if not (each / STATE).exists()]:
        shutil.rmtree(folder, ignore_errors=True)
    (folder := home / REPEATS / str(time.time_ns() // 1_000_000)).mkdir(0o700, parents=True)
    return folder


def lock(folder: Path, kind: int = fcntl.LOCK_EX) -> int:
    """A descriptor that holds it. Raises BlockingIOError while the job lives."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


def is_alive(folder: Path) -> bool:
    with suppress(FileNotFoundError):
        try:
            os.close(lock(folder, fcntl.LOCK_SH))
        except BlockingIOError:
            return True
    return False


def jobs(home: Path) -> Iterator[tuple[Path, Job]]:
    """Newest first."""
    for folder in sorted((home / REPEATS).glob("*"), reverse=True):
        with suppress(OSError, ValidationError):
            has_ended, job = not is_alive(folder), Job.load(folder)
            if has_ended and job.state in ("working", "waiting"):
                shutil.rmtree(job.recording(folder).parent, ignore_errors=True)
                job.state, job.message = "failed", "The work was cut off. Give the recording again."
            yield folder, job


def forget_event(home: Path, event: int) -> None:
    for folder, job in jobs(home):
        if job.event == event:
            shutil.rmtree(folder)
