"""Writes the as-aired log. Any thread may add to it without waiting; one thread calls `save`."""

import sqlite3
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from firmware.captions.items import Caption, Edit
from firmware.outputs.device import Proof
from firmware.store.database import open_for_writing
from firmware.supervision.clock import Clock

MOST_UNSAVED = 100_000  # eight hours of speech, while the disk is full; past it the oldest are lost
KEPT_S = 732 * 86_400  # two years, with any leap day
MOST_PRUNED_S = 7 * 86_400  # at one go, so that a clock far in the future cannot empty the log
LONGEST_PROOF_S = 6 * 3600  # an EEG answers only when it is released

_Change = Callable[[sqlite3.Connection], object]


class AsAired:
    def __init__(self, path: Path, clock: Clock) -> None:
        self._path, self._clock = path, clock
        self._connection: sqlite3.Connection | None = None
        self._added: deque[_Change] = deque(maxlen=MOST_UNSAVED)
        self._unsaved: deque[_Change] = deque(maxlen=MOST_UNSAVED)
        # Rows by monotonic time, which no change of the clock disturbs.
        self._unproved: deque[tuple[str, float, int]] = deque(maxlen=MOST_UNSAVED)
        self._undated: deque[tuple[str, float, int]] = deque(maxlen=MOST_UNSAVED)

    def sent(self, output: str, captions: Iterable[Caption], at_s: float) -> None:
        self._added += [partial(self._add_caption, output, each, at_s, "sent") for each in captions]

    def dropped(self, output: str, captions: Iterable[Caption]) -> None:
        now_s = self._clock.monotonic()
        self._added += [partial(self._add_caption, output, each, now_s, "dropped") for each in captions]

    def proved(self, output: str, proof: Proof, from_s: float, to_s: float) -> None:
        self._added.append(partial(self._prove, output, proof, from_s, to_s))

    def event(self, text: str) -> None:
        self._added.append(partial(self._insert, "events", self._clock.monotonic(), {"text": text}))

    def recording(self, file: str, respeaker: str, at_s: float) -> None:
        self._added.append(partial(self._insert, "recordings", at_s, {"respeaker": respeaker, "file": file}))

    def recording_deleted(self, file: str) -> None:
        self._added.append(lambda connection: connection.execute("DELETE FROM recordings WHERE file = ?", [file]))

    def prune(self) -> None:
        """Only by a trusted clock."""
        if (now := self._clock.trusted_unix_s()) is not None:
            self._added.append(partial(_prune, now - KEPT_S))

    def save(self) -> None:
        """If this raises, nothing is lost: the next call tries again."""
        self._unsaved += [self._added.popleft() for _ in range(len(self._added))]
        if not self._unsaved and not (self._undated and self._clock.is_trusted):
            return
        unproved, undated = self._unproved.copy(), self._undated.copy()
        try:
            self._connection = self._connection or open_for_writing(self._path)
            with self._connection:
                for change in self._unsaved:
                    change(self._connection)
                while self._undated and self._clock.is_trusted:
                    table, at_s, row = self._undated.popleft()
                    statement = f"UPDATE {table} SET at = ?, clock_trusted = 1 WHERE id = ?"
                    self._connection.execute(statement, [self._clock.unix_at(at_s), row])
        except BaseException:
            self._unproved, self._undated = unproved, undated
            self.close()
            raise
        self._unsaved.clear()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _add_caption(
        self,
        output: str,
        caption: Caption,
        at_s: float,
        outcome: str,
        connection: sqlite3.Connection,
    ) -> None:
        what = caption.content
        if isinstance(what, Edit):
            said: dict[str, object] = {"kind": what.value, "text": ""}
        else:
            said = {"kind": "continuation" if what.continues else "word", "text": what.text, "language": what.language}
            said |= {"confidence": round(what.confidence, 3), "length_s": round(what.end - what.start, 3)}
        how = {"output": output, "source": caption.source, "respeaker": caption.respeaker, "outcome": outcome}
        row = self._insert("aired", at_s, {**said, **how, "delay_s": round(at_s - caption.origin_s, 3)}, connection)
        if outcome == "sent":
            self._unproved.append((output, at_s, row))
        while self._unproved and self._unproved[0][1] < at_s - LONGEST_PROOF_S:
            self._unproved.popleft()

    def _insert(self, table: str, at_s: float, values: dict[str, object], connection: sqlite3.Connection) -> int:
        values = values | {"at": self._clock.unix_at(at_s), "clock_trusted": self._clock.is_trusted}
        statement = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
        row = connection.execute(statement, [_storable(value) for value in values.values()]).lastrowid or 0
        if not values["clock_trusted"]:
            self._undated.append((table, at_s, row))
        return row

    def _prove(self, output: str, proof: Proof, from_s: float, to_s: float, connection: sqlite3.Connection) -> None:
        rows = [(proof, row) for name, at_s, row in self._unproved if name == output and from_s < at_s <= to_s]
        connection.executemany("UPDATE aired SET outcome = ? WHERE id = ?", rows)
        self._unproved = deque((each for each in self._unproved if each[0] != output or each[1] > to_s), MOST_UNSAVED)


def _storable(value: object) -> object:
    """A path in a message need not be UTF-8."""
    return value.encode(errors="replace").decode() if isinstance(value, str) else value


def _prune(before: float, connection: sqlite3.Connection) -> None:
    """A row dated 1970 by a clock that was never set is not old: it goes with the trusted rows written after it."""
    for table in ("aired", "events"):
        oldest = connection.execute(f"SELECT at FROM {table} WHERE clock_trusted ORDER BY id LIMIT 1").fetchone()
        if oldest and oldest[0] < before:
            limit = min(before, oldest[0] + MOST_PRUNED_S)
            kept = f"SELECT id FROM {table} WHERE clock_trusted AND at >= :limit ORDER BY id LIMIT 1"
            last = f"SELECT max(id) FROM {table} WHERE clock_trusted AND id < coalesce(({kept}), 1 << 62)"
            connection.execute(f"DELETE FROM {table} WHERE id <= ({last})", {"limit": limit})
