"""The whole server in one zip file. Its tables are JSON Lines, so it also moves a server from SQLite to PostgreSQL.

A line is a batch of rows: for each column's name, a list of its values. A date or a JSON value is there as its text.
"""

import io
import secrets
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import tomlkit
from pydantic_core import from_json, to_json
from sqlalchemy import (
    JSON,
    Column,
    ColumnElement,
    Connection,
    Date,
    Table,
    Text,
    cast,
    delete,
    func,
    select,
    type_coerce,
    update,
)
from sqlalchemy.exc import DBAPIError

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
                    file.writelines(_lines(db, table))


def _lines(db: Connection, table: Table) -> Iterator[bytes]:
    query = select(*map(_unparsed, table.columns)).execution_options(yield_per=ROWS_AT_ONCE)
    for rows in db.execute(query).partitions():
        yield to_json(dict(zip(table.columns.keys(), zip(*rows, strict=True), strict=True))) + b"\n"


def _unparsed(column: Column[Any]) -> ColumnElement[Any]:
    if isinstance(column.type, JSON):
        return cast(column, Text)
    return type_coerce(column, Text) if isinstance(column.type, Date) else column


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
            if from_json(archive.read("tables/server.jsonl"))["version"][0] > 1 + len(tables.MIGRATIONS):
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
    except (zipfile.BadZipFile, LookupError, TypeError, ValueError, EOFError, zlib.error) as error:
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
    with io.TextIOWrapper(archive.open(f"tables/{table.name}.jsonl"), "utf-8") as file:
        for batch in map(from_json, file):
            _insert(db, table, batch)
    if "id" in table.c and db.dialect.name == "postgresql":
        db.execute(
            select(
                func.setval(
                    func.pg_get_serial_sequence(table.name, "id"), func.coalesce(func.max(table.c.id), 0) + 1, False
                )
            )
        )


def _insert(db: Connection, table: Table, batch: dict[str, list[Any]]) -> None:
    """Straight to the driver, which is several times quicker."""
    columns = ", ".join(f'"{table.columns[name].name}"' for name in batch)
    rows, cursor = zip(*batch.values(), strict=True), db.connection.cursor()
    try:
        if db.dialect.name == "postgresql":
            with cursor.copy(f"COPY {table.name} ({columns}) FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            cursor.executemany(
                f"INSERT INTO {table.name} ({columns}) VALUES ({', '.join('?' * len(batch))})", list(rows)
            )
    except db.dialect.loaded_dbapi.Error as error:
        raise DBAPIError(None, None, error) from error
