"""What aired in a span of time, as words with their corrections; and its sound. The as-aired log is only read."""

import io
import sqlite3
import wave
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from decoder_core.network.sizes import SAMPLE_RATE_HZ
from firmware.audio.pcm import wav_writer
from firmware.captions.rows import unmarked
from firmware.store.console import console_store
from firmware.store.database import open_for_reading
from firmware.store.home import LOG, RECORDINGS
from firmware.store.recorder import LONGEST_FILE_S

LONGEST_BREAK_S = 600  # within one programme
MOST_CHANGES_OF_AIR = 400
_AIRED = "FROM aired WHERE outcome != 'dropped' AND kind != 'erased'"


class Spoken(NamedTuple):
    id: int
    text: str
    start: float  # Unix time
    end: float
    confidence: float
    language: str
    respeaker: str | None
    opens_row: bool
    corrected: str | None = None


def programmes(home: Path, now: float) -> list[tuple[float, float]]:
    """The latest spans on air, newest first."""
    of_air = "text LIKE 'On air%' OR text LIKE 'Off air%'"
    query = f"SELECT at, text LIKE 'On air%' FROM events WHERE {of_air} ORDER BY id DESC LIMIT ?"
    if not (home / LOG).exists():
        return []
    with closing(open_for_reading(home / LOG)) as log:
        changes = log.execute(query, [MOST_CHANGES_OF_AIR]).fetchall()[::-1]
    spans: list[tuple[float, float]] = []
    for (at, is_on), (until, _) in zip(changes, [*changes[1:], (now, False)], strict=False):
        if is_on:
            goes_on = spans and 0 <= at - spans[-1][1] < LONGEST_BREAK_S
            spans.append((spans.pop()[0] if goes_on else at, until))
    return spans[::-1]


def words_between(home: Path, start: float, end: float) -> list[Spoken]:
    """From the output that was sent most."""
    span = {"start": start, "end": end}
    with closing(open_for_reading(home / LOG)) as log, console_store(home) as store:
        query = "SELECT aired, text FROM corrections WHERE spoken BETWEEN :start - 60 AND :end"
        corrections = dict(store.execute(query, span).fetchall())
        aired = f"{_AIRED} AND at BETWEEN :start AND :end"
        busiest = log.execute(f"SELECT output {aired} GROUP BY output ORDER BY count(*) DESC", span).fetchone()
        return _words(log, aired, span | {"output": busiest and busiest[0]}, corrections)


def words_in_rows(home: Path, rows: range) -> list[tuple[str, Spoken]]:
    """From every output, with its name."""
    aired, span = f"{_AIRED} AND id BETWEEN :first AND :last", {"first": rows[0], "last": rows[-1]}
    with closing(open_for_reading(home / LOG)) as log:
        outputs = [output for (output,) in log.execute(f"SELECT DISTINCT output {aired}", span)]
        return [(output, each) for output in outputs for each in _words(log, aired, span | {"output": output}, {})]


def _words(
    log: sqlite3.Connection, aired: str, values: Mapping[str, object], corrections: Mapping[int, str]
) -> list[Spoken]:
    log.row_factory, words, seen, opens_row, cleared = None, list[Spoken](), set(), False, 0
    figures = "round(at - delay_s, 2), coalesce(length_s, 0), coalesce(confidence, 1)"
    rows = log.execute(
        f"SELECT id, kind, text, {figures}, language, respeaker {aired} AND output = :output ORDER BY id", values
    )
    for number, kind, text, ended, length_s, confidence, language, respeaker in rows:
        if (key := (kind, text, ended)) in seen:  # sent again, after a break in the link
            continue
        seen.add(key)
        if kind == "word" or (kind == "continuation" and not words):
            heard = number, text, round(ended - length_s, 2), ended, confidence
            words.append(Spoken(*heard, language, respeaker, opens_row, corrections.get(number)))
        elif kind == "continuation":
            words[-1] = words[-1]._replace(text=words[-1].text + text)
        elif kind == "erase word" and len(words) > cleared:  # a macro or a typed line is one row of several words
            last = words.pop()
            words += [last._replace(text=kept)] if (kept := last.text.rpartition(" ")[0]) else []
        elif kind == "erase mark" and words:
            words[-1] = words[-1]._replace(text=unmarked(words[-1].text))
        elif kind == "clear":
            cleared = len(words)
        opens_row = kind == "new row"
    return words


def word(home: Path, number: int) -> tuple[float, str] | None:
    """When it was spoken, and its language."""
    with closing(open_for_reading(home / LOG)) as log:
        row = log.execute(
            "SELECT at - delay_s, language FROM aired WHERE id = ? AND kind = 'word'", [number]
        ).fetchone()
    return (row[0], row[1]) if row else None


def sound_between(home: Path, start: float, end: float, respeaker: str) -> bytes | None:
    """A WAV file of this respeaker's own voice, with silence where there is no recording."""
    with closing(open_for_reading(home / LOG)) as log:
        query = "SELECT file, at FROM recordings WHERE at BETWEEN ? AND ? AND respeaker = ?"
        recordings = log.execute(query, [start - LONGEST_FILE_S - 5, end, respeaker]).fetchall()
    count = round((end - start) * SAMPLE_RATE_HZ)
    samples, has_sound = bytearray(2 * count), False
    for name, at in recordings:
        with suppress(OSError, EOFError, wave.Error), wave.open(str(home / RECORDINGS / name)) as file:
            offset = round((start - at) * SAMPLE_RATE_HZ)
            file.setpos(max(offset, 0))
            part, place = file.readframes(max(count + min(offset, 0), 0)), -2 * min(offset, 0)
            samples[place : place + len(part)], has_sound = part, has_sound or bool(part)
    with wav_writer(result := io.BytesIO()) as made:
        made.writeframes(samples)
    return result.getvalue() if has_sound else None
