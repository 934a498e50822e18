"""What is kept across a new system's first boot, and how it is settled afterwards.

A trial that ends with no verdict may have been a power cut as well as a crash, so a version gets three.
"""

import json
import os
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from decoder_core.files import replacing, sync_to_disk
from firmware.errors import BoxError
from firmware.unit import history, slots
from firmware.unit.firmware_name import Firmware
from firmware.unit.places import as_the_box, places

TRIAL = "trial.json"  # while it exists, a failure of captionbox-trial.service reboots
STORES_BEFORE = "before-update"
MOST_TRIALS = 3


class Trial(BaseModel):
    version: Literal[1] = 1
    firmware: str
    slot: str
    signs: list[str]  # of life, that the old system showed
    fault: str | None = None


def is_going_on() -> bool:
    return (places().system / TRIAL).exists()


def begin(firmware: Firmware, signs: set[str]) -> None:
    """The box is stopped. Its stores are copied, since the old system could not open them once migrated."""
    _copy_stores(places().system)
    with as_the_box():
        _copy_stores(places().home)
    save(Trial(firmware=firmware.version, slot=slots.other(slots.booted()), signs=sorted(signs)))


def after_boot() -> None:
    """Settles a trial that is over. Each step can be made twice."""
    if not (trial := saved()) or trial.slot == slots.booted() != slots.boot_loader().primary():
        return
    if trial.slot != slots.booted():
        _undo_migrations(places().system, trial.firmware)
        with as_the_box():
            _undo_migrations(places().home, trial.firmware)
    past = history.read()
    if trial.slot == slots.booted():
        outcome = f"Updated to {trial.firmware}."
    else:
        past.cut_short[trial.firmware] = past.cut_short.get(trial.firmware, 0) + (not trial.fault)
        outcome = f"The trial of {trial.firmware} was cut short. The next sync or stick tries it again."
        if trial.fault or past.cut_short[trial.firmware] >= MOST_TRIALS:
            why = trial.fault or f"it did not last through {MOST_TRIALS} starts"
            outcome = past.refused[trial.firmware] = f"{trial.firmware} failed its trial ({why}). Build a new update."
    shutil.rmtree(places().system / STORES_BEFORE, ignore_errors=True)
    with as_the_box():
        shutil.rmtree(places().home / STORES_BEFORE, ignore_errors=True)
    with suppress(OSError):  # a full disk
        history.note(outcome, failed=trial.slot != slots.booted(), history=past)
    (places().system / TRIAL).unlink()
    sync_to_disk(places().system)


def _copy_stores(folder: Path) -> None:
    shutil.rmtree(copies := folder / STORES_BEFORE, ignore_errors=True)
    try:
        with replacing(copies) as made:
            made.mkdir(0o700)
            for path in folder.glob("*.json"):
                shutil.copy(path, made)
                os.chown(made / path.name, -1, places().home.stat().st_gid)  # or the box could not read its identity
            for path in folder.glob("*.sqlite3"):
                with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(made / path.name)) as copy:
                    source.backup(copy)
    except sqlite3.Error as error:
        raise BoxError(f"The databases could not be copied before the update ({error}). Check the disk.") from error


def _undo_migrations(folder: Path, firmware: str) -> None:
    """A store that the new system changed the version of is set aside, with whatever it gained meanwhile."""
    for copy in (folder / STORES_BEFORE).glob("*"):
        path, aside = folder / copy.name, folder / f"{copy.name}.from-{firmware}"
        if path.exists() and _version(path) != _version(copy):
            path.replace(aside)
        if not path.exists() and (aside.exists() or path.suffix != ".json"):  # an invitation is deleted once it is used
            copy.replace(path)
    sync_to_disk(folder)


def _version(path: Path) -> object:
    """Closing a database also empties its write-ahead log into it."""
    with suppress(sqlite3.Error, ValueError, AttributeError):
        if path.suffix == ".json":
            return json.loads(path.read_bytes()).get("version")
        with closing(sqlite3.connect(path)) as database:
            return database.execute("PRAGMA user_version").fetchone()[0]
    return None


def saved() -> Trial | None:
    try:
        return Trial.model_validate_json((places().system / TRIAL).read_bytes())
    except FileNotFoundError:
        return None
    except ValidationError:
        return Trial(firmware="The update", slot="", signs=[])


def save(trial: Trial) -> None:
    with replacing(places().system / TRIAL) as made:
        made.write_text(trial.model_dump_json())
