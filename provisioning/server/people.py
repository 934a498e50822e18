"""Organisations, and the technicians who may see each one's fleet page."""

import secrets
import time

from filelock import FileLock
from sqlalchemy import delete, func, insert, select

from firmware.errors import BoxError
from firmware.passwords import SESSION_S, checked_name, digest, hashed, is_right
from firmware.voices.shelf import key_of
from provisioning.server.fleet import SETTINGS, Fleet, Record
from provisioning.server.releases import Publisher
from provisioning.server.revoking import check_not_held
from provisioning.server.settings import FIRST_ORGANISATION
from provisioning.server.tables import organisations, releases, sessions, users


def opened_fleet(*, may_be_new: bool) -> Fleet:
    """A server that was made by mistake would give out tokens that the real one refuses, and empty backups."""
    fleet = Fleet()
    with FileLock(fleet.folder / ".first.lock"):
        if not fleet.organisations():
            if any(fleet.folder.glob("organisations/*/keys/*.pem")):
                raise BoxError(f"{fleet.folder} has a server's keys, but its database is empty. Check {SETTINGS}.")
            if not may_be_new:
                raise BoxError(
                    f"There is no server in {fleet.folder}. Run this on the server's machine, as its user and with "
                    "its CAPTIONBOX_HOME; or start one with 'captionbox-fleet serve'."
                )
            add_organisation(fleet, FIRST_ORGANISATION)
    return fleet


def add_organisation(fleet: Fleet, name: str) -> int:
    name = checked_name(name)
    if name.lower() in [each.name.lower() for each in fleet.organisations()]:
        raise BoxError(f"There is an organisation '{name}' already. Choose another name.")
    with fleet.writing() as db:
        made = insert(organisations).values(name=name, mark=secrets.token_hex(4))
        number: int = db.execute(made.returning(organisations.c.id)).scalar_one()
        db.execute(
            insert(releases).values(organisation=number, number=1, made=time.time(), note="As installed", files={})
        )
    Publisher(fleet, number).publish()
    return number


def set_user(fleet: Fleet, organisation: int, name: str, password: str) -> None:
    name, stored = checked_name(name), hashed(password)
    with fleet.writing() as db:
        if db.scalar(select(users.c.organisation).filter_by(key=key_of(name))) not in (None, organisation):
            raise BoxError(f"'{name}' is taken. Choose another name.")
        db.execute(delete(users).filter_by(key=key_of(name)))
        db.execute(delete(sessions).filter_by(user=key_of(name)))
        db.execute(insert(users).values(key=key_of(name), name=name, organisation=organisation, password=stored))


def remove_user(fleet: Fleet, name: str) -> None:
    with fleet.writing() as db:
        if not db.execute(delete(users).filter_by(key=key_of(name))).rowcount:
            raise BoxError(f"There is no user '{name}'. Check the name.")
        db.execute(delete(sessions).filter_by(user=key_of(name)))


def has_users(fleet: Fleet) -> bool:
    with fleet.reading() as db:
        return db.scalar(select(users.c.key).limit(1)) is not None


def sign_in(fleet: Fleet, name: str, password: str) -> str | None:
    with fleet.reading() as db:
        stored = db.scalar(select(users.c.password).filter_by(key=key_of(name)))
    if not is_right(password, stored):
        return None
    with fleet.writing() as db:
        check_not_held(db, db.execute(select(users.c.organisation).filter_by(key=key_of(name))).scalar_one())
        db.execute(delete(sessions).where(func.abs(sessions.c.made - time.time()) > SESSION_S))
        db.execute(
            insert(sessions).values(
                digest=digest(secret := secrets.token_urlsafe(32)), user=key_of(name), made=time.time()
            )
        )
    return secret


def sign_out(fleet: Fleet, session: str) -> None:
    with fleet.writing() as db:
        db.execute(delete(sessions).filter_by(digest=digest(session)))


def user_of(fleet: Fleet, session: str) -> Record | None:
    is_live = sessions.c.digest == digest(session), func.abs(sessions.c.made - time.time()) < SESSION_S
    with fleet.reading() as db:
        return db.execute(select(users).join(sessions, sessions.c.user == users.c.key).where(*is_live)).first()
