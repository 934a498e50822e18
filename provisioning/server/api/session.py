"""Signing in to the fleet page."""

import hmac
import time
from asyncio import to_thread

from aiohttp import web

from firmware.sync.messages import Json, Message, Short
from firmware.web import RefusalError, cookie_name, signed_in
from provisioning.server import people
from provisioning.server.routes import Call, route


class Credentials(Message):
    name: Short
    password: Short = ""
    code: Short = ""


@route("GET", "/api/session", "anyone")
async def session(call: Call) -> Json:
    user = await to_thread(people.user_of, call.fleet, _cookie(call))
    return {"user": user and user.name, "needs_setup": not await to_thread(people.has_users, call.fleet)}


@route("POST", "/api/session", "anyone")
async def sign_in(call: Call) -> web.Response:
    given, service, address = await call.body(Credentials), call.service, call.request.remote or ""
    if not service.attempts.admits(address, given.name, time.monotonic()):
        raise RefusalError(429, "Too many attempts. Wait five minutes.")
    async with service.hashing:
        if not people.has_users(call.fleet):
            if not hmac.compare_digest(given.code.encode(), service.setup_code.encode()):
                raise RefusalError(401, "That is not the set-up code. It is in the link that the server printed.")
            await to_thread(people.set_user, call.fleet, call.fleet.organisations()[0].id, given.name, given.password)
        if not (secret := await to_thread(people.sign_in, call.fleet, given.name, given.password)):
            raise RefusalError(401, "Wrong name or password.")
    service.attempts.succeeded(address, given.name)
    return signed_in(call.request, secret)


@route("DELETE", "/api/session", "user")
async def sign_out(call: Call) -> None:
    await to_thread(people.sign_out, call.fleet, _cookie(call))


def _cookie(call: Call) -> str:
    return call.request.cookies.get(cookie_name(call.request), "")
