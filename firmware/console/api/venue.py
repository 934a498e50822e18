"""Events at a venue."""

import asyncio
import io
import secrets
import time
from typing import Annotated

import segno
from aiohttp import web
from pydantic import BaseModel, Field

from firmware.console import events
from firmware.console.api.scripts import stop_following
from firmware.console.box import Json
from firmware.console.routes import Call, Which, route
from firmware.errors import BoxError
from firmware.store.console import console_store
from firmware.web import RefusalError

Hours = Annotated[float, Field(gt=0, le=24 * 7)]


class NewEvent(BaseModel):
    name: str = Field(min_length=1, max_length=100)
    hours: Hours = 4  # of the phones' page


class Change(BaseModel):
    audience: bool | None = None
    hours: Hours | None = None  # from now


@route("GET", "/api/events", "prepare")
async def list_events(call: Call) -> Json:
    now, past = events.at(call.console.home), events.recent(call.console.home)
    phones = len(call.console.live.audience)
    return {
        "current": now and now._asdict() | {"ends": None, "address": _address(call, now), "phones": phones},
        "past": [event._replace(audience=None)._asdict() for event in past if event.ends < events.NEVER],
    }


@route("POST", "/api/events", "prepare")
async def start_event(call: Call) -> None:
    given = await call.body(NewEvent)
    await call.edit(lambda: events.start(call.console.home, given.name, given.hours))
    call.console.tell_event()
    call.console.live.forget()  # its audience must not see the last one's words


@route("PATCH", "/api/events/current", "prepare")
async def change_event(call: Call) -> None:
    given, event = await call.body(Change), events.current(call.console.home)
    if given.audience is not None:
        event = event._replace(audience=(event.audience or secrets.token_urlsafe(16)) if given.audience else None)
    until = time.time() + 3600 * given.hours if given.hours else event.phones_until
    events.save(call.console.home, event._replace(phones_until=until))
    if not event.audience or until < event.phones_until:
        _send_audience_away(call)


@route("DELETE", "/api/events/current", "prepare")
async def end_event(call: Call) -> None:
    events.save(call.console.home, events.current(call.console.home)._replace(ends=time.time(), audience=None))
    call.console.tell_event()
    _send_audience_away(call)


@route("POST", "/api/events/{id}/erase", "prepare")
async def erase_event(call: Call) -> Json:
    home, wanted = call.console.home, call.query(Which).id
    if not (event := next((each for each in events.recent(home) if each.id == wanted), None)):
        raise RefusalError(404, "There is no such event.")
    if (await call.console.box.ask())["on_air"] and event.ends > time.time() - events.LATE_WORDS_S:
        raise BoxError("Go off air first.")
    if event.ends > time.time():
        await end_event(call)
    while "live" in (await call.console.box.ask())["outputs"].values() and not call.console.box.status["on_air"]:
        await asyncio.sleep(0.2)  # its last words are still going out
    await asyncio.sleep(1)  # and then to the disk
    with console_store(home) as store:
        scripts = [number for (number,) in store.execute("SELECT id FROM scripts WHERE event = ?", [event.id])]
    await stop_following(call.console, scripts)
    kept = await call.edit(lambda: events.erase(home, event._replace(ends=min(event.ends, time.time()))))
    if not events.at(home):
        call.console.live.forget()
    return {"broadcast_words_kept": kept}


@route("GET", "/api/events/current/qr.svg", "prepare")
async def qr_code(call: Call) -> web.Response:
    if not (address := _address(call, events.current(call.console.home))):
        raise BoxError("The page for phones is off.")
    segno.make(address, error="m").save(picture := io.BytesIO(), kind="svg", scale=8, light="white")
    return web.Response(body=picture.getvalue(), content_type="image/svg+xml")


def _address(call: Call, event: events.Event) -> str | None:
    return event.audience and f"{call.request.scheme}://{call.request.host}/watch/{event.audience}"


def _send_audience_away(call: Call) -> None:
    while call.console.live.audience:
        call.console.live.audience.pop().close()
