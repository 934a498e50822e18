"""Shutting a unit out, in a way that outlasts a restore.

A revocation's mark is a digest of what the server holds of that key or token. No box knows another's, so a box can
give back only the marks that it was told. A restored organisation is held until a person admits it: until then,
its boxes can report and give marks back, and nothing else is served.
"""

import time
from collections.abc import Sequence

from sqlalchemy import Connection, select, update

from firmware.errors import BoxError
from firmware.passwords import digest
from firmware.sync.messages import Revocations
from firmware.unit.boot_file import host_name
from firmware.web import RefusalError
from provisioning.server.fleet import Fleet, Record, own_box
from provisioning.server.releases import Publisher
from provisioning.server.tables import boxes, organisations, sites, tokens

HELD = "The server was restored, and is on hold. Run 'captionbox-fleet admit' on it."


def revoke(fleet: Fleet, organisation: int, unit: str) -> list[str]:
    """`unit` is a box's number, or a name, which may also be that of unused tokens. Return what was revoked."""
    with Publisher(fleet, organisation).changing() as (db, _):
        own = db.execute(select(boxes).filter_by(organisation=organisation)).all()
        found = [box for box in own if str(box.id) == unit]
        unused = [] if found else [each for each in unused_tokens(db, organisation) if _is_called(each.name, unit)]
        found = found or [box for box in own if _is_called(box.name, unit) and not box.revoked]
        if len(found) + bool(unused) > 1:
            raise BoxError(f"Several units are called '{unit}'. Give a box's number, or choose on the fleet page.")
        if not (found or unused):
            raise BoxError(f"There is no box or unused token '{unit}'. Run 'captionbox-fleet boxes' to see them.")
        _shut_out(db, found, unused)
    return [*(f"Box {box.id} ({box.name})" for box in found), *(f"The token of {each.name}" for each in unused)]


def revoke_box(fleet: Fleet, organisation: int, box: int) -> None:
    with Publisher(fleet, organisation).changing() as (db, _):
        _shut_out(db, [own_box(db, organisation, box)], [])


def revoke_token(db: Connection, organisation: int, token: str) -> None:
    _shut_out(db, [], [each for each in unused_tokens(db, organisation) if each.digest == token])


def unused_tokens(db: Connection, organisation: int) -> list[Record]:
    return [each for each in _tokens(db, organisation, revoked=False) if not each.box and each.expires > time.time()]


def revocations(db: Connection, organisation: int) -> Revocations:
    keys = db.scalars(select(boxes.c.key).filter_by(organisation=organisation, revoked=True))
    live = [each.digest for each in _tokens(db, organisation, revoked=True) if each.expires > time.time()]
    return Revocations(marks=sorted(map(_mark, [*keys, *live])))


def take_back(db: Connection, organisation: int, given: Revocations) -> Revocations:
    marks, own = set(given.marks), db.execute(select(boxes).filter_by(organisation=organisation, revoked=False))
    _shut_out(
        db,
        [box for box in own if _mark(box.key) in marks],
        [each for each in _tokens(db, organisation, revoked=False) if _mark(each.digest) in marks],
    )
    return revocations(db, organisation)


def check_not_held(db: Connection, organisation: int) -> None:
    if db.scalar(select(organisations.c.held).filter_by(id=organisation)):
        raise RefusalError(503, HELD)


def admit(fleet: Fleet, organisation: int) -> None:
    with Publisher(fleet, organisation).changing() as (db, _):
        db.execute(update(organisations).filter_by(id=organisation).values(held=False))


def _shut_out(db: Connection, found: Sequence[Record], unused: Sequence[Record]) -> None:
    """A box's own token goes too: in an older backup, it is still unused."""
    numbers, digests = [box.id for box in found], [each.digest for each in unused]
    db.execute(update(boxes).where(boxes.c.id.in_(numbers)).values(revoked=True))
    db.execute(update(tokens).where(tokens.c.box.in_(numbers) | tokens.c.digest.in_(digests)).values(revoked=True))


def _tokens(db: Connection, organisation: int, *, revoked: bool) -> Sequence[Record]:
    query = select(tokens, sites.c.name.label("place")).join(sites).order_by(tokens.c.expires)
    return db.execute(query.where(sites.c.organisation == organisation, tokens.c.revoked == revoked)).all()


def _is_called(name: str, asked: str) -> bool:
    return asked.lower() in (name.lower(), host_name(name))


def _mark(held: str) -> str:
    return digest(f"revoked {held}")[:20]
