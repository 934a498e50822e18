"""The pages for a projector and for phones.

Their words come as server-sent events: Safari opens no WebSocket to a certificate that was accepted past a warning.
"""

import asyncio
import hmac
import time
from collections.abc import Callable
from pathlib import Path

from aiohttp import web

from firmware.console import events
from firmware.console.api.people import RECHECK_S, lasting_caller
from firmware.console.listener import Listener
from firmware.console.routes import Call, route
from firmware.web import RefusalError

WATCH_PAGE = Path(__file__).parents[1] / "static/watch.html"
MOST_PHONES = 800  # asyncio keeps 256 kB for each TLS connection
MOST_PROJECTORS = 50


@route("GET", "/screen", "open")
async def projector_page(_: Call) -> web.FileResponse:
    return web.FileResponse(WATCH_PAGE)


@route("GET", "/screen/live", "watch")
async def projector_words(call: Call) -> web.StreamResponse:
    """The room's screen goes on when one respeaker signs out for the next. It ends if the account is removed."""
    console = call.console

    def seconds_left() -> float:
        names = (each.name for each in console.accounts.everyone())
        return RECHECK_S if lasting_caller(console, call.request) or call.caller.name in names else 0

    return await _words(call, console.live.projectors, MOST_PROJECTORS, seconds_left)


@route("GET", "/watch/{secret}", "open")
async def phone_page(call: Call) -> web.StreamResponse:
    if not _invited_for_s(call):
        return web.Response(status=404, text="Cet événement est terminé. This event has ended.")
    return web.FileResponse(WATCH_PAGE)


@route("GET", "/watch/{secret}/live", "open")
async def phone_words(call: Call) -> web.StreamResponse:
    if not _invited_for_s(call):
        raise RefusalError(404, "This event has ended.")
    return await _words(call, call.console.live.audience, MOST_PHONES, lambda: _invited_for_s(call))


async def _words(call: Call, group: set[Listener], most: int, seconds_left: Callable[[], float]) -> web.StreamResponse:
    if len(group) >= most:
        raise RefusalError(429, "Too many screens are watching.")
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(call.request)
    group.add(listener := Listener(call.request, lambda text: response.write(f"data: {text!s}\n\n".encode())))
    call.console.live.greet(listener)
    try:
        while not listener.sending.done() and (left_s := seconds_left()):
            await asyncio.wait([listener.sending], timeout=left_s)
    finally:
        group.discard(listener)
        listener.close()
    return response


def _invited_for_s(call: Call) -> float:
    event, given = events.at(call.console.home), call.request.match_info["secret"].encode(errors="replace")
    is_open = event and event.audience and hmac.compare_digest(event.audience.encode(), given)
    return max(event.phones_until - time.time(), 0) if event and is_open else 0
