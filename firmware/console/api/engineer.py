"""Self-test, the as-aired log, the support bundle, metrics, partners and restarting."""

import asyncio
import ssl
from contextlib import closing, suppress

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import BaseModel, Field

from firmware.addresses import split_address
from firmware.certificate import certificate_in, own_certificate
from firmware.console import diagnosis
from firmware.console.api.after import Span
from firmware.console.api.on_air import status
from firmware.console.box import Json
from firmware.console.routes import Call, route
from firmware.errors import BoxError
from firmware.store import export
from firmware.store.database import open_for_reading
from firmware.store.home import LOG
from firmware.team import greeting, partners
from firmware.web import download


class Invitation(BaseModel):
    role: str
    channel: str | None = None


class Pairing(BaseModel):
    address: str = Field(max_length=300)
    code: str = Field(max_length=100)


@route("GET", "/metrics", "watch")
async def metrics(call: Call) -> web.Response:
    live = call.console.live
    text = diagnosis.metrics(await status(call), live.words_aired, len(live.audience))
    return web.Response(body=text, headers={"Content-Type": CONTENT_TYPE_LATEST})


@route("GET", "/api/box.pem", "administer")
async def public_certificate(call: Call) -> web.Response:
    path = await asyncio.to_thread(own_certificate, call.console.home)
    return download(ssl.DER_cert_to_PEM_cert(certificate_in(path)).encode(), "box.pem")


@route("GET", "/api/selftest", "administer")
async def self_test(call: Call) -> list[Json]:
    return list(diagnosis.checks(await status(call), call.console.home))


@route("GET", "/api/log", "administer")
async def as_aired_log(call: Call) -> web.Response:
    span = call.query(Span)
    if not (write := export.FORMATS.get(f".{span.format}")):
        raise BoxError(f"The formats are {', '.join(export.FORMATS)}.")

    def content() -> bytes:
        with closing(open_for_reading(call.console.home / LOG)) as log:
            return "".join(write(export.rows_between(log, span.start, span.end, None))).encode()

    return download(await asyncio.to_thread(content), f"as-aired.{span.format}")


@route("GET", "/api/support.zip", "administer")
async def support_bundle(call: Call) -> web.Response:
    settings = None
    with suppress(BoxError):
        settings = await call.edit(call.console.settings)
    return download(
        await asyncio.to_thread(diagnosis.support_bundle, call.console.home, await status(call), settings),
        "support.zip",
    )


@route("POST", "/api/restart", "administer")
async def restart(call: Call) -> None:
    if (await status(call))["on_air"]:
        raise BoxError("Go off air first.")
    await call.edit(call.console.settings)  # with a spoilt file, it would not come back
    asyncio.get_running_loop().call_later(0.2, call.console.box.tell, "restart")


@route("GET", "/api/partners", "administer")
async def list_partners(call: Call) -> list[Json]:
    linked = (await status(call))["team"]["linked"]
    shown = {"name", "role", "address", "channel"}
    return [
        each.model_dump(include=shown) | {"linked": name in linked}
        for name, each in partners.read(call.console.home).paired.items()
    ]


@route("POST", "/api/partners/search", "administer")
async def find_partners(call: Call) -> list[Json]:
    from firmware.team.discovery import look_around

    listening = (await call.edit(call.console.settings)).partner_address
    found = [] if listening == "off" else await look_around(split_address(listening, 0)[0])
    return [{"name": each.name, "address": each.address} for each in found]


@route("POST", "/api/partners/invitation", "administer")
async def invite(call: Call) -> Json:
    given = await call.body(Invitation)
    return {"code": await call.edit(lambda: partners.invite(call.console.home, given.role, given.channel))}


@route("POST", "/api/partners", "administer")
async def pair(call: Call) -> Json:
    given = await call.body(Pairing)
    partner = await greeting.pair(call.console.home, (await status(call))["name"][:80], given.address, given.code)
    return {"name": partner.name, "role": partner.role}


@route("DELETE", "/api/partners/{name}", "administer")
async def remove_partner(call: Call) -> None:
    await call.edit(lambda: partners.remove(call.console.home, call.request.match_info["name"]))
