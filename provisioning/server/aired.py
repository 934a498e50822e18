"""The copy of what each box aired, with its corrections."""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta

from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, insert, select, update

from firmware.console.transcript import Spoken
from firmware.spreadsheet import csv_lines
from firmware.sync.messages import AiredWord, Corrections, Json
from provisioning.server.tables import aired, boxes

PLOTTED_DAYS = 180
KEPT = timedelta(days=730)  # as on a box, since this copy is all that is left of one that dies or is reset


def add(db: Connection, box: int, words: Sequence[AiredWord]) -> None:
    """What is sent twice is kept once."""
    rows = {(each.number, _day(each.start)): each for each in words}
    if rows:
        within = aired.c.number.between(min(rows)[0], max(rows)[0])
        known = {
            tuple(row) for row in db.execute(select(aired.c.number, aired.c.day).where(aired.c.box == box, within))
        }
        if new := [each.model_dump() | {"day": key[1]} for key, each in rows.items() if key not in known]:
            db.execute(insert(aired).values(box=box), new)


def correct(db: Connection, box: int, corrections: Corrections) -> None:
    """One that the box no longer lists was taken back."""
    recent = aired.c.box == box, aired.c.start >= corrections.since
    db.execute(update(aired).where(*recent, aired.c.corrected.is_not(None)).values(corrected=None))
    if rows := [{"row": number, "said": text} for number, text in corrections.texts.items()]:
        db.execute(
            update(aired).where(*recent, aired.c.number == bindparam("row")).values(corrected=bindparam("said")), rows
        )


def spoken(db: Connection, box: int, *conditions: ColumnElement[bool]) -> list[Spoken]:
    """From the output that was corrected, or else sent most."""
    own = aired.c.box == box, *conditions
    ranked = select(aired.c.output).where(*own).group_by(aired.c.output)
    output = db.scalar(ranked.order_by(func.count(aired.c.corrected).desc(), func.count().desc()).limit(1))
    rows = db.execute(select(aired).where(*own, aired.c.output == output).order_by(aired.c.number))
    return [
        Spoken(each.number, each.text, each.start, each.end, 1, each.language, each.respeaker, False, each.corrected)
        for each in rows
    ]


def corrected_days(db: Connection, organisation: int, since: date) -> Iterator[tuple[date, list[Spoken]]]:
    query = (
        select(aired.c.box, aired.c.day).join(boxes).where(boxes.c.organisation == organisation, aired.c.day >= since)
    )
    for box, day in db.execute(query.where(aired.c.corrected.is_not(None)).distinct().order_by("day", "box")).all():
        yield day, spoken(db, box, aired.c.day == day)


def errors_by_day(db: Connection, organisation: int, today: date) -> dict[str, list[Json]]:
    """The share of each respeaker's words that were corrected, on the days that any were."""
    counts = func.count(aired.c.corrected).label("corrected"), func.count().label("words")
    query = (
        select(aired.c.respeaker, aired.c.day, *counts)
        .join(boxes)
        .group_by(aired.c.respeaker, aired.c.day, aired.c.box, aired.c.output)
    )
    recent = (
        boxes.c.organisation == organisation,
        aired.c.day > today - timedelta(PLOTTED_DAYS),
        aired.c.respeaker.is_not(None),
    )
    totals: dict[str, dict[date, tuple[int, int]]] = {}
    for name, day, corrected, words in db.execute(query.where(*recent).having(counts[0] > 0).order_by("day")):
        before = totals.setdefault(name, {}).get(day, (0, 0))
        totals[name][day] = before[0] + corrected, before[1] + words
    return {
        name: [
            {"day": day.isoformat(), "percent": round(100 * corrected / words, 2)}
            for day, (corrected, words) in days.items()
        ]
        for name, days in totals.items()
    }


def as_csv(db: Connection, box: int, day: date) -> Iterator[str]:
    """The day is that of this machine's time zone."""
    start, end = (datetime.combine(day + timedelta(days), time()).timestamp() for days in (0, 1))
    columns = aired.c.start, aired.c.output, aired.c.language, aired.c.respeaker, aired.c.text, aired.c.corrected
    query = select(*columns).where(aired.c.box == box, aired.c.start >= start, aired.c.start < end)
    rows = (
        (datetime.fromtimestamp(at).astimezone().isoformat(timespec="milliseconds"), *rest)
        for at, *rest in db.execute(query.order_by(aired.c.start, aired.c.number))
    )
    return csv_lines(["time", *(column.name for column in columns[1:])], rows)


def drop_old(db: Connection, organisation: int, today: date) -> None:
    own = select(boxes.c.id).filter_by(organisation=organisation)
    oldest = datetime.combine(today - KEPT, time()).timestamp()
    db.execute(delete(aired).where(aired.c.box.in_(own), aired.c.start < oldest))


def _day(unix_s: float) -> date:
    return datetime.fromtimestamp(unix_s, UTC).date()
