"""The whole server in one zip file. Its tables are JSON Lines, so it also moves a server from SQLite to PostgreSQL."""

import io
import json
import secrets
import zipfile
import zlib
from contextlib import ExitStack
from datetime import date
from itertools import islice
from pathlib import Path

import tomlkit
from sqlalchemy import Connection, Date, Table, delete, func, insert, select, update

from decoder_core.files import replacing
from firmware.errors import BoxError
from firmware.store.home import CERTIFICATE
from provisioning.server import tables
from provisioning.server.fleet import SETTINGS, Fleet
from provisioning.server.releases import Publisher

ROWS_AT_ONCE = 500
DROPPED = "The server was restored. Give the order again if it is still needed."


def back_up(fleet: Fleet, out: Path, *, new_keys_for: int | None = None) -> None:
    """The server may be running. An organisation's keys are replaced only once the backup is sure to start."""
    if not out.parent.is_dir() or out.is_dir():
        raise BoxError(f"Cannot write {out}. Name a file in a folder that exists.")
    with fleet.alone(), replacing(out) as made, ExitStack() as locks:
        made.touch(0o600)
        for organisation in fleet.organisations():
            locks.enter_context(Publisher(fleet, organisation.id).locked())
        if new_keys_for:
            with (publisher := Publisher(fleet, new_keys_for)).changing():
                publisher.repository.rotate()
        with zipfile.ZipFile(made, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive, fleet.reading() as db:
            db.execute(select(tables.server))  # the snapshot begins at the first read
            _add_files(archive, fleet)
            locks.close()  # the tables may take long, and a revocation must not wait for them
            for table in tables.schema.sorted_tables:
                with archive.open(f"tables/{table.name}.jsonl", "w", force_zip64=True) as file:
                    for row in db.execute(select(table).execution_options(yield_per=ROWS_AT_ONCE)):
                        file.write(json.dumps(row._asdict(), default=str).encode() + b"\n")


def _add_files(archive: zipfile.ZipFile, fleet: Fleet) -> None:
    folder = fleet.folder
    for path in [folder / CERTIFICATE, folder / SETTINGS, *fleet.public.glob("*"), *folder.glob("organisations/**/*")]:
        name = path.relative_to(folder)
        if path.is_file() and not any(part.startswith(".") for part in name.parts):
            archive.write(path, f"files/{name}")


def restore(fleet: Fleet, backup: Path) -> None:
    """Into an empty server. Settings that are there already stay, and so choose the database."""
    if fleet.organisations():
        raise BoxError(f"The server in {fleet.folder} is not empty. Restore into a new CAPTIONBOX_HOME and database.")
    try:
        with fleet.alone(), zipfile.ZipFile(backup) as archive, fleet.writing() as db:
            if json.loads(archive.read("tables/server.jsonl"))["version"] > 1 + len(tables.MIGRATIONS):
                raise BoxError(f"{backup} was written by a later release. Update captionbox.")
            db.execute(delete(tables.server))
            for table in tables.schema.sorted_tables:
                _fill(db, table, archive)
            db.execute(update(tables.server).values(version=1 + len(tables.MIGRATIONS), epoch=secrets.token_hex(8)))
            db.execute(update(tables.organisations).values(restored=tables.organisations.c.revision, held=True))
            db.execute(delete(tables.sessions))
            # Some have been carried out since, and a held box must be told nothing.
            db.execute(update(tables.orders).filter_by(outcome=None).values(outcome=DROPPED, text=""))
            _extract(archive, fleet.folder)
    except (zipfile.BadZipFile, KeyError, ValueError, EOFError, zlib.error) as error:
        raise BoxError(f"{backup} is damaged, or is not a backup. Use another copy.") from error
    for organisation in fleet.organisations():
        Publisher(fleet, organisation.id).publish()


def _extract(archive: zipfile.ZipFile, folder: Path) -> None:
    for item in (each for each in archive.infolist() if each.filename.startswith("files/")):
        item.filename = item.filename.removeprefix("files/")
        if item.filename != SETTINGS:
            Path(archive.extract(item, folder)).chmod(0o600)
        elif not (folder / SETTINGS).exists():
            settings = tomlkit.parse(archive.read(item).decode("utf-8-sig"))
            settings.pop("database", None)  # the tables have not gone there
            (folder / SETTINGS).touch(0o600)
            (folder / SETTINGS).write_text(tomlkit.dumps(settings), "utf-8")


def _fill(db: Connection, table: Table, archive: zipfile.ZipFile) -> None:
    dates = [column.name for column in table.columns if isinstance(column.type, Date)]
    with archive.open(f"tables/{table.name}.jsonl") as file:
        lines = io.TextIOWrapper(file, "ascii")
        while rows := [json.loads(line) for line in islice(lines, ROWS_AT_ONCE)]:
            db.execute(
                insert(table),
                [row | {name: date.fromisoformat(row[name]) for name in dates if row[name]} for row in rows],
            )
    if "id" in table.c and db.dialect.name == "postgresql":
        db.execute(
            select(
                func.setval(
                    func.pg_get_serial_sequence(table.name, "id"), func.coalesce(func.max(table.c.id), 0) + 1, False
                )
            )
        )
