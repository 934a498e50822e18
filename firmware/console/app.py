"""The web application, and the checks that every request passes."""

from functools import partial
from pathlib import Path
from typing import Any

from aiohttp import web

from firmware.console.accounts import RIGHTS, Caller
from firmware.console.api import (  # noqa: F401 - they declare routes
    after,
    audience,
    engineer,
    on_air,
    people,
    recordings,
    report,
    scripts,
    style,
    unit,
    venue,
    voice,
    words,
)
from firmware.console.routes import ROUTES, Call, Handler
from firmware.console.state import Console
from firmware.web import RefusalError, add_headers, answered

STATIC = Path(__file__).with_name("static")


def application(console: Console) -> web.Application:
    app = web.Application()
    app.on_response_prepare.append(add_headers)
    for method, path, right, handler in ROUTES:
        app.router.add_route(method, path, partial(_handle, console, right, handler))
    app.router.add_get("/", _front_page)
    app.router.add_static("/static", STATIC)
    return app


async def _front_page(_: web.Request) -> web.FileResponse:
    return web.FileResponse(STATIC / "index.html")


async def _handle(console: Console, right: str, handler: Handler, request: web.Request) -> web.StreamResponse:
    async def work() -> Any:
        caller = people.caller_of(console, request) if right != "open" else Caller("", "")
        if not caller:
            raise RefusalError(401, "Sign in first.")
        if right != "open" and right not in RIGHTS[caller.role]:
            raise RefusalError(403, f"The {caller.role} role may not do that. Ask an engineer.")
        return await handler(Call(request, console, caller))

    return await answered(request, work)
