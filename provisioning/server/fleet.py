"""The server's folder and its database. Both are made on first use."""

import secrets
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from sqlalchemy import Connection, Engine, Row, create_engine, event, insert, make_url, select, update
from sqlalchemy.exc import ArgumentError, DBAPIError

from firmware.errors import BoxError
from firmware.settings_file import load
from firmware.store.home import home
from firmware.web import RefusalError
from provisioning.server import tables
from provisioning.server.settings import FleetSettings

SETTINGS, DATABASE = "fleet.toml", "fleet.sqlite3"
Record = Row[Any]


class Fleet:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = (folder or home() / "fleet").absolute()
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        self.public = self.folder / "public"
        self.public.mkdir(exist_ok=True)
        self.settings = load(FleetSettings, self.folder / SETTINGS if (self.folder / SETTINGS).exists() else None, {})
        self.engine = _engine(self.settings.database or f"sqlite:///{self.folder / DATABASE}")
        with FileLock(self.folder / ".tables.lock"), self.writing() as db:
            _migrate(db)

    def reading(self) -> AbstractContextManager[Connection]:
        return self._transaction(is_writing=False)

    def writing(self) -> AbstractContextManager[Connection]:
        return self._transaction(is_writing=True)

    def folder_of(self, organisation: int, *parts: str) -> Path:
        (folder := self.folder.joinpath("organisations", str(organisation), *parts)).mkdir(
            0o700, parents=True, exist_ok=True
        )
        return folder

    def organisations(self) -> list[Record]:
        with self.reading() as db:
            return list(db.execute(select(tables.organisations).order_by("id")))

    def organisation(self, name: str | None) -> Record:
        """With no name, the only one."""
        everyone = self.organisations()
        found = [each for each in everyone if name is None or each.name.lower() == name.lower()]
        if len(found) != 1:
            raise BoxError(f"Give --organisation and one of: {', '.join(each.name for each in everyone)}.")
        return found[0]

    @contextmanager
    def alone(self) -> Iterator[None]:
        """For a night or a backup."""
        try:
            with FileLock(self.folder / ".night.lock", timeout=1):
                yield
        except Timeout as error:
            raise BoxError("A night or a backup is going on. Wait for it.") from error

    @contextmanager
    def _transaction(self, *, is_writing: bool) -> Iterator[Connection]:
        try:
            with self.engine.connect().execution_options(is_writing=is_writing) as db:
                if not is_writing and self.engine.name == "postgresql":
                    db.execution_options(isolation_level="REPEATABLE READ")
                with db.begin():
                    yield db
        except DBAPIError as error:
            cause = str(error.orig).partition("\n")[0]
            raise BoxError(f"Cannot use the database ({cause}). Check it, and 'database' in {SETTINGS}.") from error


def locked_organisation(db: Connection, organisation: int) -> Record:
    """Others who would change it wait until this transaction ends."""
    return db.execute(select(tables.organisations).filter_by(id=organisation).with_for_update(key_share=True)).one()


def own_box(db: Connection, organisation: int, box: int) -> Record:
    if not (found := db.execute(select(tables.boxes).filter_by(id=box, organisation=organisation)).first()):
        raise RefusalError(404, f"There is no box {box}. Check its number.")
    return found


def _engine(address: str) -> Engine:
    pool = {"pool_size": 10, "max_overflow": 30}  # asyncio has up to 32 threads, and none may time out waiting
    try:
        url = make_url(address)
        if url.get_backend_name() in ("postgresql", "postgres"):
            url = url.set(drivername="postgresql+psycopg")
            return create_engine(url, pool_pre_ping=True, client_encoding="utf8", **pool)
        if url.get_backend_name() != "sqlite":
            raise ValueError(url.drivername)
    except (ArgumentError, ValueError) as error:
        raise BoxError(f"In {SETTINGS}, write 'database' as postgresql://USER:PASSWORD@HOST/NAME.") from error
    except ImportError as error:
        raise BoxError("PostgreSQL needs psycopg. Install captionbox with its 'postgresql' extra.") from error
    engine = create_engine(url, connect_args={"timeout": 120, "isolation_level": None}, **pool)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON")

    @event.listens_for(engine, "begin")
    def begin(db: Connection) -> None:
        db.exec_driver_sql("BEGIN IMMEDIATE" if db.get_execution_options().get("is_writing") else "BEGIN")

    return engine


def _migrate(db: Connection) -> None:
    tables.server.create(db, checkfirst=True)
    latest = 1 + len(tables.MIGRATIONS)
    if (version := db.scalar(select(tables.server.c.version))) is None:
        tables.schema.create_all(db)
        db.execute(insert(tables.server).values(version=latest, epoch=secrets.token_hex(8)))
    elif version > latest:
        raise BoxError("The database was written by a later release. Update captionbox.")
    elif version < latest:
        for migration in tables.MIGRATIONS[version - 1 :]:
            migration(db)
        db.execute(update(tables.server).values(version=latest))
