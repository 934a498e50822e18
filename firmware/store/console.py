"""The console's own SQLite file: accounts, events, scripts and corrections. A release may only add to MIGRATIONS."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from firmware.errors import BoxError
from firmware.store.database import open_for_writing
from firmware.store.home import CONSOLE, made_home

MIGRATIONS = [
    """
    CREATE TABLE IF NOT EXISTS users (
        name TEXT PRIMARY KEY COLLATE NOCASE,
        role TEXT NOT NULL,
        password TEXT NOT NULL,      -- argon2
        may_record INTEGER           -- NULL until they have been asked
    );
    CREATE TABLE IF NOT EXISTS sessions (
        digest TEXT PRIMARY KEY,
        name TEXT NOT NULL COLLATE NOCASE,
        made REAL NOT NULL
    );
    CREATE TABLE IF NOT EXISTS tokens (name TEXT PRIMARY KEY COLLATE NOCASE, role TEXT NOT NULL, digest TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS events (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        name TEXT NOT NULL,
        started REAL NOT NULL,
        ends REAL NOT NULL,
        audience TEXT,               -- the secret part of the phones' address, while that is on
        phones_until REAL NOT NULL
    );
    CREATE TABLE IF NOT EXISTS scripts (id INTEGER PRIMARY KEY, event INTEGER, name TEXT NOT NULL, text TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS corrections (
        aired INTEGER PRIMARY KEY,   -- the word's row in the as-aired log
        spoken REAL NOT NULL,
        text TEXT NOT NULL,          -- empty if nothing was said
        name TEXT NOT NULL,
        made REAL NOT NULL
    );
    CREATE INDEX IF NOT EXISTS corrections_by_time ON corrections (spoken);
    """,
    "CREATE TABLE IF NOT EXISTS erased (started REAL NOT NULL, ends REAL NOT NULL);",  # what must never be sent
    "ALTER TABLE users ADD COLUMN is_on_a_label INTEGER NOT NULL DEFAULT 0;",  # its password is printed
]


@contextmanager
def console_store(home: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(open_for_writing(made_home(home) / CONSOLE, MIGRATIONS)) as connection, connection:
            connection.row_factory = sqlite3.Row
            yield connection
    except sqlite3.Error as error:
        raise BoxError(f"Cannot use {home / CONSOLE} ({error}). Check who owns it, and the disk.") from error


def has_accounts(home: Path) -> bool:
    with suppress(BoxError), console_store(home) as store:
        return store.execute("SELECT 1 FROM users").fetchone() is not None
    return True
