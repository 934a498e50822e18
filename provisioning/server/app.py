"""The server's one port, for boxes and for the fleet page, always in TLS."""

import asyncio
import logging
import secrets
import signal
import socket
import time
from functools import partial
from pathlib import Path
from typing import Any

from aiohttp import web

from firmware.addresses import is_everywhere, split_address
from firmware.certificate import own_certificate, server_context
from firmware.console.app import STATIC as CONSOLE_STATIC
from firmware.errors import BoxError
from firmware.sync.messages import SERVER_PORT
from firmware.web import RefusalError, add_headers, answered, bearer, cookie_name
from provisioning.server import boxes, people
from provisioning.server.api import box, boxes_page, learning_page, session  # noqa: F401 - they declare routes
from provisioning.server.fleet import SETTINGS, Fleet
from provisioning.server.revoking import HELD
from provisioning.server.routes import ROUTES, Call, Handler, Service, Who
from provisioning.server.watch import Watch

STATIC = Path(__file__).with_name("static")
WATCH_EVERY_S = 15

log = logging.getLogger(__name__)


async def serve(fleet: Fleet, address: str) -> None:
    """Until SIGTERM or Control-C."""
    known = {each.name.lower() for each in fleet.organisations()}
    if unknown := [name for name in fleet.settings.webhooks if name.lower() not in known]:
        raise BoxError(f"In {SETTINGS}, 'webhooks' names the organisation '{unknown[0]}', and there is none. Mend it.")
    try:
        host, port = split_address(address, SERVER_PORT)
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1024
        )
    except (ValueError, OSError) as error:
        raise BoxError(
            f"Cannot listen on {address}: {getattr(error, 'strerror', None) or error}. Give another --address."
        ) from error
    service, watch, stop = Service(fleet, secrets.token_urlsafe(12)), Watch(fleet), asyncio.Event()
    for organisation in fleet.organisations():
        watch.keep_signed(organisation, time.time())
        if organisation.held:
            log.warning("%s: %s", organisation.name, HELD)
    logging.getLogger("aiohttp.server").setLevel(logging.CRITICAL)  # strangers' bad requests must not fill the disk
    runner = web.AppRunner(_application(service), access_log=None, shutdown_timeout=2)
    await runner.setup()
    await web.SockSite(
        runner, listener, ssl_context=server_context(*[own_certificate(fleet.folder)] * 2), backlog=1024
    ).start()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    shown = socket.gethostname() if is_everywhere(host) else f"[{host}]" if ":" in host else host
    first = "" if people.has_users(fleet) else f"#setup={service.setup_code} (this link makes its first account)"
    log.warning("The fleet page is at https://%s:%s/%s", shown, listener.getsockname()[1], first)
    watching = asyncio.create_task(_keep_watch(watch))
    await stop.wait()
    watching.cancel()
    if watch.night:
        watch.night.terminate()
    await runner.cleanup()


async def _keep_watch(watch: Watch) -> None:
    while True:
        await asyncio.sleep(WATCH_EVERY_S)
        try:
            await asyncio.to_thread(watch.turn, time.time())
        except Exception as error:  # the database may be back at the next turn
            log.warning("%s", error)


def _application(service: Service) -> web.Application:
    app = web.Application()
    app.on_response_prepare.append(add_headers)
    for method, path, who, handler in ROUTES:
        app.router.add_route(method, path, partial(_handle, service, who, handler))
    app.router.add_get("/", _front_page)
    app.router.add_static("/static", CONSOLE_STATIC)
    app.router.add_static("/fleet", STATIC)
    return app


async def _front_page(_: web.Request) -> web.FileResponse:
    return web.FileResponse(STATIC / "index.html")


async def _handle(service: Service, who: Who, handler: Handler, request: web.Request) -> web.StreamResponse:
    def caller() -> Call:
        if who in ("held box", "box"):
            own = boxes.box_with(service.fleet, bearer(request) or "", even_if_held=who == "held box")
            return Call(request, service, own.organisation, own.id)
        if not (user := people.user_of(service.fleet, request.cookies.get(cookie_name(request), ""))):
            raise RefusalError(401, "Sign in first.")
        return Call(request, service, user.organisation)

    async def work() -> Any:
        return await handler(Call(request, service) if who == "anyone" else await asyncio.to_thread(caller))

    return await answered(request, work)
