"""The SQLite files: how they are opened, and the as-aired log's tables. A release may only add to migrations."""

import sqlite3
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from filelock import FileLock

from firmware.errors import BoxError

LARGEST_WAL_BYTES = 8_000_000
MIGRATIONS = [
    """
    CREATE TABLE aired (
        id INTEGER PRIMARY KEY,
        at REAL NOT NULL,            -- Unix time at which its last byte was sent, or it was dropped
        clock_trusted INTEGER NOT NULL,
        output TEXT NOT NULL,
        kind TEXT NOT NULL,          -- word, continuation, new row, erase word, clear
        text TEXT NOT NULL,
        language TEXT,
        source TEXT NOT NULL,        -- speech, voice, gamepad, command
        respeaker TEXT,
        delay_s REAL NOT NULL,
        outcome TEXT NOT NULL        -- dropped, sent, answered, echoed
    );
    CREATE INDEX aired_by_time ON aired (at);
    CREATE TABLE events (id INTEGER PRIMARY KEY, at REAL NOT NULL, clock_trusted INTEGER NOT NULL, text TEXT NOT NULL);
    CREATE INDEX events_by_time ON events (at);
    CREATE TABLE recordings (
        id INTEGER PRIMARY KEY,
        at REAL NOT NULL,
        clock_trusted INTEGER NOT NULL,
        respeaker TEXT NOT NULL,
        file TEXT NOT NULL
    );
    """,
    """
    ALTER TABLE aired ADD COLUMN confidence REAL;
    ALTER TABLE aired ADD COLUMN length_s REAL;   -- of the word as it was spoken
    CREATE INDEX recordings_by_time ON recordings (at);
    """,
]


def open_for_writing(path: Path, migrations: Sequence[str] = MIGRATIONS) -> sqlite3.Connection:
    if not path.exists():
        path.touch(0o600)
    connection = sqlite3.connect(path, timeout=2)
    try:
        is_behind = version_of(connection, path, migrations) < len(migrations)
        connection.execute("PRAGMA synchronous = FULL")  # a commit survives a pulled plug
        connection.execute(f"PRAGMA journal_size_limit = {LARGEST_WAL_BYTES}")  # a slow reader swells it for good
        connection.execute("PRAGMA secure_delete = ON")  # what is erased leaves no copy in a free page
        # Two may open it at once. SQLite would fail the second's change to WAL, with no wait, and then its tables.
        with FileLock(path.with_name(f".{path.name}.lock")) if is_behind else nullcontext():
            connection.execute("PRAGMA journal_mode = WAL")
            version = version_of(connection, path, migrations)
            for number, script in enumerate(migrations[version:], version + 1):
                connection.executescript(f"BEGIN; {script} PRAGMA user_version = {number}; COMMIT;")
    except BaseException:
        connection.close()
        raise
    return connection


def open_for_reading(path: Path) -> sqlite3.Connection:
    if not path.exists():
        raise BoxError(f"There is no as-aired log in {path.parent}. Check CAPTIONBOX_HOME.")
    connection = sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)
    connection.row_factory = sqlite3.Row
    try:
        if version_of(connection, path, MIGRATIONS) < len(MIGRATIONS):  # after an update, and before the box has run
            open_for_writing(path).close()
    except BaseException:
        connection.close()
        raise
    return connection


def version_of(connection: sqlite3.Connection, path: Path, migrations: Sequence[str]) -> int:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > len(migrations):
        raise BoxError(f"{path} was written by a later release. Update captionbox.")
    return int(version)
