"""The fleet page's boxes, tokens, orders and releases."""

import time
import tomllib
from asyncio import to_thread
from pathlib import Path
from typing import Literal

from aiohttp import web
from pydantic import Field
from sqlalchemy import Connection, select

from firmware.errors import BoxError
from firmware.sync.messages import Json, Message, Short
from provisioning.server import boxes, revoking, roll_call, tables
from provisioning.server.fleet import own_box
from provisioning.server.releases import Publisher
from provisioning.server.routes import Call, file_response, route

BOX = r"/api/boxes/{box:\d{1,9}}"


class Site(Message):
    name: Short


class BoxChange(Message, extra="forbid"):
    early: bool = False
    watched: bool = True
    pin: int | None = Field(default=None, ge=1, lt=1 << 31)


class NewOrder(Message):
    kind: Literal["settings", "bundle", "sync", "restart", "waive"]
    text: str = Field(default="", max_length=20_000, pattern=r"^[^\x00]*$")


class Numbered(Message):
    number: int = Field(ge=1, lt=1 << 31)


@route("GET", "/api/fleet", "user")
async def overview(call: Call) -> Json:
    def read(db: Connection) -> Json:
        own, now = db.execute(select(tables.organisations).filter_by(id=call.organisation)).one(), time.time()
        made = db.execute(
            select(tables.releases).filter_by(organisation=own.id).order_by(tables.releases.c.number.desc())
        )
        return {
            "name": own.name,
            "now": now,
            "stable": own.stable,
            "staged": own.staged,
            **roll_call.members(db, own.id, now),
            "releases": [{"number": each.number, "made": each.made, "note": each.note} for each in made],
        }

    return await call.read(read)


@route("POST", "/api/tokens", "user")
async def new_token(call: Call) -> Json:
    return {"token": await to_thread(boxes.new_token, call.fleet, call.organisation, (await call.body(Site)).name)}


@route("DELETE", "/api/tokens/{digest:[0-9a-f]{64}}", "user")
async def revoke_token(call: Call) -> None:
    await call.write(lambda db: revoking.revoke_token(db, call.organisation, call.request.match_info["digest"]))


@route("PATCH", BOX, "user")
async def change_box(call: Call) -> None:
    if values := (await call.body(BoxChange)).model_dump(exclude_unset=True):
        await to_thread(boxes.change, call.fleet, call.organisation, _box(call), **values)


@route("DELETE", BOX, "user")
async def revoke_box(call: Call) -> None:
    await to_thread(revoking.revoke_box, call.fleet, call.organisation, _box(call))


@route("GET", f"{BOX}/orders", "user")
async def list_orders(call: Call) -> Json:
    def read(db: Connection) -> Json:
        columns, box = tables.orders.c, own_box(db, call.organisation, _box(call))
        query = select(columns.kind, columns.made, columns.outcome).filter_by(box=box.id).order_by(columns.id.desc())
        return {
            "orders": [each._asdict() for each in db.execute(query.limit(10))],
            "has_bundle": _bundle(call).exists(),
        }

    return await call.read(read)


@route("POST", f"{BOX}/orders", "user")
async def give_order(call: Call) -> None:
    given = await call.body(NewOrder)
    try:
        if given.kind == "settings" and not tomllib.loads(given.text):
            raise BoxError('Write the settings to change, as topic = "sports".')
    except (ValueError, RecursionError) as error:
        raise BoxError(f"That is not TOML ({error}). Text goes in quotes.") from error
    await to_thread(boxes.order, call.fleet, call.organisation, _box(call), given.kind, given.text)


@route("GET", f"{BOX}/support.zip", "user")
async def support_bundle(call: Call) -> web.FileResponse:
    return file_response(_bundle(call))


@route("POST", "/api/stable", "user")
async def give_everyone(call: Call) -> None:
    await to_thread(Publisher(call.fleet, call.organisation).give_everyone, (await call.body(Numbered)).number)


def _box(call: Call) -> int:
    return int(call.request.match_info["box"])


def _bundle(call: Call) -> Path:
    return call.fleet.folder_of(call.organisation, "bundles") / f"{_box(call)}.zip"
