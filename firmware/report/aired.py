"""The as-aired log, read as the viewer of one output saw it. Corrections made afterwards play no part."""

import sqlite3
from collections import OrderedDict, deque
from collections.abc import Iterator
from dataclasses import dataclass

from firmware.captions.rows import unmarked
from firmware.errors import BoxError

LONGEST_DELAY_S = 120  # no word is sent, sent again or erased later than this
Span = tuple[float, float]
Event = tuple[float, str]


@dataclass(slots=True)
class Aired:
    text: str  # empty if it was erased with an event
    at: float
    delay_s: float
    outcome: str
    language: str | None
    is_speech: bool  # not typed, or a label
    is_clock_trusted: bool


def outputs_in(log: sqlite3.Connection, span: Span) -> list[str]:
    """Inserters first, since they are what a regulator sees; then by how much each was given to send."""
    query = (
        "SELECT output FROM aired WHERE at >= ? AND at < ? GROUP BY output ORDER BY output NOT LIKE '%/%', -count(*)"
    )
    return [output for (output,) in log.execute(query, span)]


def chosen_output(outputs: list[str], wanted: str | None) -> str | None:
    if wanted and wanted not in outputs:
        raise BoxError(f"Nothing went to '{wanted}' then. The outputs were: {', '.join(outputs) or 'none'}.")
    return wanted or next(iter(outputs), None)


def events_in(log: sqlite3.Connection, span: Span) -> list[Event]:
    return [
        (at, text)
        for at, text in log.execute("SELECT at, text FROM events WHERE at >= ? AND at < ? ORDER BY at, id", span)
    ]


def spans_on_air(log: sqlite3.Connection, span: Span, events: list[Event]) -> list[Span]:
    """A box that died on air never logged that it left it. That time counts as on air, and so as a gap."""
    of_air = "(text LIKE 'On air%' OR text LIKE 'Off air%')"
    before = log.execute(
        f"SELECT text FROM events WHERE at < ? AND {of_air} ORDER BY at DESC, id DESC LIMIT 1", span[:1]
    )
    spans, since = list[Span](), None
    for at, text in [*((span[0], text) for (text,) in before), *events, (span[1], "Off air")]:
        if text.startswith("On air") and since is None:
            since = at
        elif text.startswith("Off air") and since is not None:
            spans.append((since, at))
            since = None
    return spans


def words_spoken_in(log: sqlite3.Connection, span: Span, output: str | None) -> Iterator[Aired]:
    """With their marks, and less those that were erased. One sent again after a break counts once, as last sent."""
    columns = "kind, text, at, delay_s, outcome, language, source = 'speech', clock_trusted"
    rows = log.execute(
        f"SELECT {columns} FROM aired WHERE at >= :start AND at < :end + {LONGEST_DELAY_S} AND output = :output "
        "AND at - delay_s >= :start AND at - delay_s < :end AND kind NOT IN ('new row', 'clear') ORDER BY at, id",
        {"start": span[0], "end": span[1], "output": output},
    )
    recent, known = deque[Aired](), OrderedDict[tuple[str, str, int], Aired]()
    for kind, *values in rows:
        row = Aired(*values)
        while recent and recent[0].at < row.at - LONGEST_DELAY_S:
            yield recent.popleft()
        while known and next(iter(known.values())).at < row.at - LONGEST_DELAY_S:
            known.popitem(last=False)
        moment = round(100 * (row.at - row.delay_s))
        keys = [(kind, row.text, moment + slip) for slip in (0, -1, 1)]
        if first := known.get(keys[0]) or known.get(keys[1]) or known.get(keys[2]):
            if row.outcome != "dropped":
                first.at, first.delay_s, first.outcome = row.at, row.delay_s, row.outcome
            continue
        known[keys[0]] = row
        if kind in ("word", "erased"):
            recent.append(row)
        elif row.outcome != "dropped" and recent and recent[-1].outcome != "dropped":
            if kind == "continuation":
                recent[-1].text += row.text
            elif kind == "erase mark":
                recent[-1].text = unmarked(recent[-1].text)
            elif kept := recent[-1].text.rpartition(" ")[0]:  # typed text is several words
                recent[-1].text = kept
            else:
                recent.pop()
    yield from recent
