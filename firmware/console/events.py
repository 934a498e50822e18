"""An event at a venue: a span of time with a name. What is added during it belongs to it, and is erased with it."""

import time
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from firmware.errors import BoxError
from firmware.repeats.jobs import forget_event
from firmware.store.console import console_store
from firmware.store.database import open_for_reading, open_for_writing
from firmware.store.home import LOG, RECORDINGS
from firmware.store.recorder import LONGEST_FILE_S
from firmware.team.guest import PRIVATE_FROM, PRIVATE_TO
from firmware.words.teaching import forget_origin

LATE_WORDS_S = 10  # spoken before its end, and logged after
BYTES_A_SECOND = 32_000
OVERRUN_S = 600
NEVER = 1e11  # infinity would not survive an SQL dump
LATE_NEWS_S = 2  # from a host, that its event has begun


class Event(NamedTuple):
    id: int
    name: str
    started: float
    ends: float  # NEVER, until someone ends it
    audience: str | None
    phones_until: float

    @property
    def origin(self) -> str:
        return f"event {self.id}"


def recent(home: Path) -> list[Event]:
    with console_store(home) as store:
        return [Event(*row) for row in store.execute("SELECT * FROM events ORDER BY id DESC LIMIT 200")]


def at(home: Path, unix_s: float | None = None) -> Event | None:
    """By default, the one that is open, even if the clock has been set back."""
    with console_store(home) as store:
        query = "SELECT * FROM events WHERE started <= :at AND :at < ends OR :is_now AND ends = :never ORDER BY id DESC"
        row = store.execute(query, {"at": unix_s or time.time(), "is_now": not unix_s, "never": NEVER}).fetchone()
    return Event(*row) if row else None


def spans(home: Path) -> list[tuple[float, float]]:
    """Of every event that there has been, here or at a host."""
    with console_store(home) as store:
        own = store.execute("SELECT started, ends FROM events UNION SELECT * FROM erased").fetchall()
    return [(started, ends) for started, ends in [*own, *_spans_as_guest(home)]]


def _spans_as_guest(home: Path) -> list[tuple[float, float]]:
    """One that a power cut left open lasts until the box is next on air."""
    if not (home / LOG).exists():
        return []
    with closing(open_for_reading(home / LOG)) as log:
        query = "SELECT at, text FROM events WHERE text IN (?, ?) OR text LIKE 'On air%' ORDER BY id"
        notes = [*log.execute(query, [PRIVATE_FROM, PRIVATE_TO]), (NEVER, PRIVATE_TO)]
    return [(since - LATE_NEWS_S, until) for (since, text), (until, _) in pairwise(notes) if text == PRIVATE_FROM]


def any_between(home: Path, start: float, end: float) -> bool:
    return any(started < end and start < ends for started, ends in spans(home))


def origin_at(home: Path, otherwise: str, unix_s: float | None = None) -> str:
    if event := at(home, unix_s):
        return event.origin
    return "event elsewhere" if unix_s and any_between(home, unix_s, unix_s) else otherwise


def start(home: Path, name: str, hours: float) -> None:
    if at(home):
        raise BoxError("An event is going on. End it first.")
    with console_store(home) as store:
        row = [name, now := time.time(), NEVER, now + 3600 * hours]
        store.execute("INSERT INTO events VALUES (NULL, ?, ?, ?, NULL, ?)", row)


def current(home: Path) -> Event:
    if event := at(home):
        return event
    raise BoxError("No event is going on. Start one first.")


def save(home: Path, event: Event) -> None:
    with console_store(home) as store:
        changes = "ends = :ends, audience = :audience, phones_until = :phones_until"
        store.execute(f"UPDATE events SET {changes} WHERE id = :id", event._asdict())


def prolong(home: Path) -> None:
    """Called while on air. If a meeting overran its hours, its phones would go dark."""
    if (event := at(home)) and 0 < event.phones_until - time.time() < OVERRUN_S / 2:
        save(home, event._replace(phones_until=time.time() + OVERRUN_S))


def erase(home: Path, event: Event) -> int:
    """Return how many of its words stay: those that went to an inserter, which the as-aired record must keep.

    The event itself goes last, so that an erasure that was cut off can be asked for again.
    """
    span = {"start": event.started, "end": min(event.ends, time.time())}
    forget_origin(home, event.origin)
    forget_event(home, event.id)
    with closing(open_for_writing(home / LOG)) as log:
        with log:
            recorded = "FROM recordings WHERE at BETWEEN :start - :longest AND :end"
            for row, file, started in log.execute(
                f"SELECT id, file, at {recorded}", span | {"longest": LONGEST_FILE_S + 5}
            ).fetchall():
                path = home / RECORDINGS / file
                if not path.exists() or started + path.stat().st_size / BYTES_A_SECOND > event.started:
                    path.unlink(missing_ok=True)
                    log.execute("DELETE FROM recordings WHERE id = ?", [row])
            # An inserter's address has a slash. A row is blanked, not deleted, so that its number is never used again.
            spoken = f"at BETWEEN :start AND :end + {LATE_WORDS_S} AND at - delay_s BETWEEN :start AND :end"
            blank = "kind = 'erased', text = '', respeaker = NULL, confidence = NULL, length_s = NULL"
            log.execute(f"UPDATE aired SET {blank} WHERE {spoken} AND output NOT LIKE '%/%'", span)
            (kept,) = log.execute(f"SELECT count(*) FROM aired WHERE {spoken} AND kind = 'word'", span).fetchone()
        if log.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise BoxError("The log is being read, so a copy may be left. Erase the event again.")
    with console_store(home) as store:
        store.execute("DELETE FROM corrections WHERE spoken BETWEEN :start AND :end", span)
        store.execute("DELETE FROM scripts WHERE event = ?", [event.id])
        store.execute("INSERT INTO erased VALUES (:start, :end)", span)
        store.execute("DELETE FROM events WHERE id = ?", [event.id])
    return int(kept)
