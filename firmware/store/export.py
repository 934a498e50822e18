"""Any span of the as-aired log, as text, CSV or JSON Lines."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime, tzinfo
from heapq import merge
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from decoder_core.live.vocabulary import SENTENCE_ENDS
from firmware.errors import BoxError
from firmware.spreadsheet import csv_lines
from firmware.store.database import open_for_reading
from firmware.store.home import LOG

Row = dict[str, Any]
COLUMNS = ["at", "clock_trusted", "output", "kind", "text", "language", "source", "respeaker", "delay_s", "outcome"]
PAUSE_S = 3.0
LONGEST_LINE = 400


def zone_named(name: str | None) -> ZoneInfo | None:
    try:
        return ZoneInfo(name) if name else None
    except (ZoneInfoNotFoundError, ValueError, OSError, RecursionError) as error:
        raise BoxError(f"There is no time zone '{name}'. Write it as America/Montreal.") from error


@contextmanager
def reading_log(home: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(open_for_reading(home / LOG)) as connection:
            yield connection
    except sqlite3.Error as error:
        raise BoxError(f"Cannot read {home / LOG} ({error}). Check who owns it, and the disk.") from error


def rows_between(connection: sqlite3.Connection, start: float, end: float, zone: tzinfo | None) -> Iterator[Row]:
    """Captions, events and recordings, in order of time."""
    selections = {
        "aired": ", ".join(COLUMNS),
        "events": "at, clock_trusted, 'event' AS kind, text",
        "recordings": "at, clock_trusted, 'recording' AS kind, file AS text, respeaker",
    }
    found = [
        connection.execute(
            f"SELECT {columns} FROM {table} WHERE at >= ? AND at < ? AND kind != 'erased' ORDER BY at, id", [start, end]
        )
        for table, columns in selections.items()
    ]
    for row in merge(*found, key=lambda row: row["at"]):
        when = datetime.fromtimestamp(row["at"], zone).astimezone(zone)
        yield dict.fromkeys(COLUMNS) | dict(row) | {"at": when, "clock_trusted": bool(row["clock_trusted"])}


def json_lines(rows: Iterable[Row]) -> Iterator[str]:
    for row in rows:
        yield json.dumps(row | {"at": row["at"].isoformat(timespec="milliseconds")}, ensure_ascii=False) + "\n"


def spreadsheet(rows: Iterable[Row]) -> Iterator[str]:
    return csv_lines(COLUMNS, ((row | {"at": row["at"].isoformat(" ", "milliseconds")}).values() for row in rows))


def plain_text(rows: Iterable[Row]) -> Iterator[str]:
    """A sentence a line, for each output."""
    sentences: dict[str, list[Row]] = {}
    for row in rows:
        for output, sentence in list(sentences.items()):
            if _ends(sentence, row):
                yield _line(sentences.pop(output))
        if row["output"]:
            sentences.setdefault(row["output"], []).append(row)
        else:
            yield f"{_when(row)}  * {row['text']}\n"
    yield from map(_line, sentences.values())


def _ends(sentence: list[Row], row: Row) -> bool:
    last = sentence[-1]
    if not row["output"] or (row["at"] - last["at"]).total_seconds() > PAUSE_S:
        return True
    if row["output"] != last["output"] or row["kind"] in ("continuation", "erase mark"):
        return False
    changes = row["kind"] == "new row" or (row["outcome"] == "dropped") != (last["outcome"] == "dropped")
    return bool(changes or last["text"].endswith(SENTENCE_ENDS) or len(sentence) >= LONGEST_LINE)


def _line(sentence: list[Row]) -> str:
    forms = {"word": " {}", "continuation": "{}", "new row": "", "erase word": " <erased>", "clear": " <cleared>"}
    forms["erase mark"] = "<mark erased>"
    text = " ".join("".join(forms[row["kind"]].format(row["text"]) for row in sentence).split())
    not_aired = " NOT AIRED" * (sentence[0]["outcome"] == "dropped")
    return f"{_when(sentence[0])}  {sentence[0]['output']}{not_aired}  {text}\n"


def _when(row: Row) -> str:
    return f"{row['at']:%Y-%m-%d %H:%M:%S}{' ' if row['clock_trusted'] else '?'}"


FORMATS = {".txt": plain_text, ".csv": spreadsheet, ".jsonl": json_lines}
