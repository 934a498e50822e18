"""Who belongs to an organisation: its boxes, the units that have yet to join, and its accounts."""

import time
from collections.abc import Iterator

from sqlalchemy import Connection, select

from firmware.sync.messages import Json
from provisioning.server.boxes import is_silent
from provisioning.server.revoking import unused_tokens
from provisioning.server.tables import boxes, sites, users

SHOWN = ("id", "name", "place", "early", "pin", "watched", "heard", "report")


def members(db: Connection, organisation: int, now: float) -> Json:
    query = select(boxes, sites.c.name.label("place")).join(sites).order_by(boxes.c.id)
    rows = db.execute(query.where(boxes.c.organisation == organisation, ~boxes.c.revoked))
    return {
        "boxes": [{name: getattr(box, name) for name in SHOWN} | {"silent": is_silent(box, now)} for box in rows],
        "awaited": [
            {"digest": each.digest, "name": each.name, "place": each.place} for each in unused_tokens(db, organisation)
        ],
    }


def lines(db: Connection, organisation: int) -> Iterator[str]:
    found = members(db, organisation, time.time())
    for box in found["boxes"]:
        heard = time.strftime("heard %Y-%m-%d %H:%M", time.localtime(box["heard"])) if box["heard"] else "not heard yet"
        yield f"{box['id']:>5}  {box['name']}, at {box['place']}: {heard}"
    for each in found["awaited"]:
        yield f"token  {each['name']}, at {each['place']}: not joined yet"
    for box in db.execute(select(boxes).filter_by(organisation=organisation, revoked=True).order_by("id")):
        yield f"{box.id:>5}  {box.name}: revoked"
    accounts = db.scalars(select(users.c.name).filter_by(organisation=organisation).order_by("name"))
    yield f"Accounts: {', '.join(accounts) or 'none'}."
