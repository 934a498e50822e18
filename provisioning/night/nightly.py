"""A night's steps in order. Each one's report is saved as it ends, and a night that was cut off goes on from there."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor
from datetime import date, timedelta

from sqlalchemy import delete, insert, select, update

from decoder_core.errors import DecoderError
from firmware.errors import BoxError
from firmware.sync.messages import Json
from provisioning.night.classifier import classify
from provisioning.night.context import Night
from provisioning.night.gathering import gather
from provisioning.night.packs import make_packs
from provisioning.night.vocabulary import update_vocabulary
from provisioning.night.voices import train_voices
from provisioning.server import aired
from provisioning.server.fleet import Fleet, Record
from provisioning.server.releases import Publisher
from provisioning.server.tables import nights, texts

LABELLED_KEPT = timedelta(days=730)


def run_night(fleet: Fleet, organisation: Record, today: date, workers: Executor) -> Iterator[tuple[str, Json]]:
    """Yield each step's name and report."""
    with fleet.writing() as db:
        row = db.execute(
            select(nights)
            .filter_by(organisation=organisation.id, ended=None)
            .where(nights.c.day >= today - timedelta(1))
        ).first()
        row = (
            row
            or db.execute(
                insert(nights).values(organisation=organisation.id, day=today, steps={}).returning(nights)
            ).one()
        )
    night, reports = Night(fleet, organisation, row.day, workers), dict(row.steps)
    steps: dict[str, Callable[[Night], Json]] = {
        "sources": gather,
        "topics": classify,
        "vocabulary": update_vocabulary,
        "packs": make_packs,
        "release": lambda night: _release(night, reports["packs"]),
        "voices": _voices,
        "errors": _errors,
    }
    for name, step in steps.items():
        if name not in reports:
            try:
                reports[name] = step(night)
            except BrokenExecutor:
                raise
            except Exception as error:  # or one bad text would stop every night to come
                is_plain = isinstance(error, BoxError | DecoderError | OSError)
                reports[name] = {"fault": str(error) if is_plain else f"{error!r:.200}. Please report it."}
            with fleet.writing() as db:
                db.execute(update(nights).filter_by(id=row.id).values(steps=reports))
        yield name, reports[name]
    _finish(night, row.id)


def _release(night: Night, packs: Json) -> Json:
    publisher = Publisher(night.fleet, night.id)
    promoted = publisher.promote_if_proven()
    changes = {} if "fault" in packs else {path: each["file"] for path, each in packs.items()}
    return {"promoted": promoted, "number": publisher.release(changes, f"The night of {night.day}")}


def _voices(night: Night) -> Json:
    """After the release, since they may take hours."""
    report = train_voices(night)
    Publisher(night.fleet, night.id).publish()
    return report


def _errors(night: Night) -> Json:
    with night.fleet.reading() as db:
        return {"respeakers": aired.errors_by_day(db, night.id, night.day)}


def _finish(night: Night, number: int) -> None:
    """Old texts go. The classifier keeps labelled ones for longer."""
    is_old = (texts.c.day < night.oldest_day) & (texts.c.label.is_(None) | (texts.c.day < night.day - LABELLED_KEPT))
    with night.fleet.writing() as db:
        db.execute(delete(texts).filter_by(organisation=night.id, baseline=False).where(is_old))
        aired.drop_old(db, night.id, min(night.day, date.today()))
        db.execute(update(nights).filter_by(id=number).values(ended=time.time()))
