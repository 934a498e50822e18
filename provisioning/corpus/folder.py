"""A corpus on disk. Each programme has a folder of clips with a record, which appears whole or not at all."""

import errno
import json
import re
import shutil
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from decoder_core.adapter.adapter import Language
from decoder_core.network.sizes import SAMPLE_RATE_HZ
from firmware.errors import BoxError
from provisioning.corpus.conditions import CONDITIONS
from provisioning.corpus.programmes import Programme

MANIFEST, PROGRAMMES, RECORD = "manifest.jsonl", "programmes", "programme.json"
MARK = ".captionbox-corpus"


class Clip(BaseModel):
    audio: str  # from the corpus's folder
    text: str
    language: Language
    speaker: str
    condition: str
    programme: str
    start: float  # in the recording
    end: float
    time_code: str | None
    words: int
    mended: int  # words that were not heard so without the captions

    @property
    def seconds(self) -> float:
        return self.end - self.start


class Record(BaseModel):
    version: int = 1
    name: str
    source: str  # tells whether its files have changed
    language: Language
    seconds: dict[str, float]  # of all its sound, by condition
    late_s: float | None  # its captions' median
    has_time_code: bool
    is_damaged: bool = False  # its recording
    sentences: list[str]
    clips: list[Clip]

    @property
    def key(self) -> int:
        return key_of(self.language, self.sentences)

    @property
    def speech_s(self) -> float:
        return sum(self.seconds.get(condition, 0) for condition in CONDITIONS)

    @property
    def kept_s(self) -> float:
        return sum(clip.seconds for clip in self.clips)


def key_of(language: Language, sentences: Sequence[str]) -> int:
    """The same for every copy of a programme, within one run."""
    return hash((language, *sentences))


def place_of(corpus: Path, programme: Programme) -> Path:
    """Many folders hold a "news.mp4", so the name has its path's check sum too."""
    name = re.sub(r"[^\w.-]+", "-", programme.recording.stem)[:50].lstrip(".")
    return corpus / PROGRAMMES / f"{name}-{zlib.crc32(bytes(programme.recording)):08x}"


def source_of(programme: Programme, *choices: object) -> str:
    return repr([*((path.stat().st_size, path.stat().st_mtime_ns) for path in programme), *choices])


@contextmanager
def claimed(corpus: Path) -> Iterator[None]:
    """For one run at a time. Nobody's own manifest is written over."""
    if corpus.exists() and not (corpus / MARK).exists() and (corpus.is_file() or any(corpus.iterdir())):
        raise BoxError(f"{corpus} holds something other than a corpus. Give --out a new folder.")
    corpus.mkdir(parents=True, exist_ok=True)
    (corpus / MARK).touch()
    (corpus / PROGRAMMES).mkdir(exist_ok=True)
    try:
        with FileLock(corpus / ".lock", blocking=False):
            for left in (corpus / PROGRAMMES).glob(".*.partial-*"):
                shutil.rmtree(left)
            yield
    except Timeout as error:
        raise BoxError(f"Another run is adding to {corpus}. Wait for it.") from error
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise BoxError(f"The disk of {corpus} is full. Make room, and run this again.") from error
        raise


def write_record(place: Path, record: Record) -> None:
    (place / RECORD).write_text(record.model_dump_json(), encoding="utf-8")


def read_record(place: Path) -> Record:
    try:
        fields = json.loads((place / RECORD).read_bytes())
        if fields["version"] > Record.model_fields["version"].default:
            raise BoxError(f"{place} was written by a later release. Update captionbox.")
        return Record.model_validate(fields)
    except (ValidationError, ValueError, LookupError, TypeError, FileNotFoundError) as error:
        raise BoxError(f"{place} is damaged. Delete that folder, and run the command again.") from error


def places(corpus: Path) -> list[Path]:
    return sorted((corpus / PROGRAMMES).glob("[!.]*/")) if (corpus / MARK).exists() else []


def records(corpus: Path) -> Iterator[Record]:
    return map(read_record, places(corpus))


def remove(corpus: Path, place: Path) -> None:
    """The manifest goes first: a run that is stopped must not leave old texts for new clips of the same names."""
    (corpus / MANIFEST).unlink(missing_ok=True)
    shutil.rmtree(place.rename(place.with_name(f".{place.name}.partial-old")))


def write_clip(path: Path, pcm: bytes) -> None:
    with av.open(f"file:{path}", "w", "flac") as container:
        stream = container.add_stream("flac", SAMPLE_RATE_HZ, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.frombuffer(pcm, "<i2")[None], "s16", "mono")
        frame.rate = SAMPLE_RATE_HZ
        container.mux([*stream.encode(frame), *stream.encode(None)])
