"""Boxes: how they join, what they report, and the orders that wait for them."""

import secrets
import time
from pathlib import Path

from sqlalchemy import insert, select, update

from firmware.certificate import fingerprint_of, own_certificate
from firmware.errors import BoxError
from firmware.passwords import checked_name, digest
from firmware.sync.membership import token_of
from firmware.sync.messages import REPORT_EVERY_S, Joining, Order, Reply, Report, Welcome
from firmware.web import RefusalError
from provisioning.server.fleet import Fleet, Record, locked_organisation, own_box
from provisioning.server.releases import Publisher
from provisioning.server.revoking import check_not_held, revocations
from provisioning.server.tables import boxes, orders, organisations, server, sites, tokens

TOKEN_S = 400 * 86_400  # a box may wait a year on a shelf before its first start
SILENT_AFTER_S = 3.5 * REPORT_EVERY_S
MOST_WAITING_ORDERS = 20


def new_token(fleet: Fleet, organisation: int, site: str, unit: str = "") -> str:
    name, secret = checked_name(site), secrets.token_hex(16)
    with fleet.writing() as db:
        locked_organisation(db, organisation)
        known = {each.name.lower(): each.id for each in db.execute(select(sites).filter_by(organisation=organisation))}
        number = known.get(name.lower()) or db.scalar(
            insert(sites).values(organisation=organisation, name=name).returning(sites.c.id)
        )
        expires = time.time() + TOKEN_S
        db.execute(insert(tokens).values(digest=digest(secret), site=number, name=unit or name, expires=expires))
    return token_of(secret, fingerprint_of(own_certificate(fleet.folder)))


def welcome(fleet: Fleet, asked: Joining) -> Welcome:
    """The box that used a token may ask again, in case the answer was lost. One that joins anew keeps its number."""
    with fleet.writing() as db:
        query = select(tokens, sites.c.organisation).join(sites).where(tokens.c.digest == digest(asked.token))
        token = db.execute(query.with_for_update(of=tokens)).first()
        number = db.scalar(select(boxes.c.id).filter_by(key=digest(asked.key)))
        if not token or token.revoked or token.expires < time.time() or token.box != number:
            raise RefusalError(403, "That token is unknown, has been used, or is no longer good. Make a new one.")
        check_not_held(db, token.organisation)
        organisation = db.execute(select(organisations).filter_by(id=token.organisation)).one()
        if asked.was_in not in ("", organisation.mark):
            raise RefusalError(
                409, "This box holds another organisation's words and voices. Give it a new CAPTIONBOX_HOME."
            )
        if number is None:
            row = {
                "organisation": organisation.id,
                "site": token.site,
                "name": asked.name[:100],
                "key": digest(asked.key),
            }
            again = update(boxes).filter_by(key=digest(asked.old_key), organisation=organisation.id)
            number = db.scalar(again.values(**row, revoked=False).returning(boxes.c.id))
            number = number or db.execute(insert(boxes).values(row).returning(boxes.c.id)).scalar_one()
            db.execute(update(tokens).filter_by(digest=token.digest).values(box=number))
    root = (Publisher(fleet, organisation.id).repository.metadata / "1.root.json").read_text()
    return Welcome(box=number, organisation=organisation.name, root=root, mark=organisation.mark)


def box_with(fleet: Fleet, key: str, *, even_if_held: bool) -> Record:
    with fleet.reading() as db:
        box = db.execute(select(boxes).filter_by(key=digest(key))).first()
        if not box or box.revoked:
            raise RefusalError(401, "The server does not know this box, or has revoked it. Join with a new token.")
        if not even_if_held:
            check_not_held(db, box.organisation)
    return box


def hear(fleet: Fleet, organisation: int, box: int, report: Report) -> Reply:
    with fleet.writing() as db:
        db.execute(update(boxes).filter_by(id=box).values(heard=time.time(), report=report.model_dump()))
        waiting = db.execute(select(orders).filter_by(box=box, outcome=None).order_by("id"))
        asked = [Order(id=each.id, kind=each.kind, text=each.text) for each in waiting]
        return Reply(
            now=time.time(),
            epoch=db.execute(select(server.c.epoch)).scalar_one(),
            mirror=fleet.settings.mirror,
            orders=asked,
            revocations=revocations(db, organisation),
        )


def name_and_site(fleet: Fleet, organisation: int, box: int) -> tuple[str, str]:
    with fleet.reading() as db:
        found = own_box(db, organisation, box)
        return found.name, db.execute(select(sites.c.name).filter_by(id=found.site)).scalar_one()


def saved_settings(fleet: Fleet, organisation: int, box: int) -> Path:
    """As the box last sent them, for the unit that will replace it."""
    return fleet.folder_of(organisation, "settings") / f"{box}.toml"


def change(fleet: Fleet, organisation: int, box: int, **values: object) -> None:
    publisher = Publisher(fleet, organisation)
    with publisher.changing() as (db, _):
        own_box(db, organisation, box)
        if isinstance(pin := values.get("pin"), int):
            publisher.check_release(db, pin)
        db.execute(update(boxes).filter_by(id=box).values(**values))


def order(fleet: Fleet, organisation: int, box: int, kind: str, text: str = "") -> None:
    with fleet.writing() as db:
        own_box(db, organisation, box)
        if len(db.execute(select(orders.c.id).filter_by(box=box, outcome=None)).all()) >= MOST_WAITING_ORDERS:
            raise BoxError(f"{MOST_WAITING_ORDERS} orders wait for that box. Check that it is on.")
        db.execute(insert(orders).values(box=box, kind=kind, text=text, made=time.time()))


def answer(fleet: Fleet, box: int, number: int, outcome: str) -> None:
    """The order's text goes, since settings may hold a password."""
    with fleet.writing() as db:
        db.execute(update(orders).filter_by(id=number, box=box).values(outcome=outcome, text=""))


def is_silent(box: Record, now: float) -> bool:
    return bool(box.watched and not box.revoked and box.heard and now - box.heard > SILENT_AFTER_S)
