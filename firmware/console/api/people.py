"""Signing in, consent to recording, and the engineer's accounts and tokens."""

import asyncio
import hmac
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Annotated

from aiohttp import web
from pydantic import BaseModel, Field

from firmware.console.accounts import PEOPLE, Caller
from firmware.console.box import Json
from firmware.console.routes import Call, route
from firmware.console.state import Console
from firmware.errors import BoxError
from firmware.store.console import has_accounts
from firmware.web import RefusalError, bearer, cookie_name, signed_in

RECHECK_S = 5.0  # for an account that a command has removed
Short = Annotated[str, Field(max_length=200)]


class Credentials(BaseModel):
    name: Short
    password: Short = ""
    new_password: Short = ""
    code: Short = ""
    role: Short = ""


class Consent(BaseModel, strict=True):
    may_record: bool


class NewPassword(BaseModel):
    old: Short
    new: Short


def caller_of(console: Console, request: web.Request) -> Caller | None:
    if (token := bearer(request)) is not None:
        return console.accounts.of_token(token)
    session = request.cookies.get(cookie_name(request))
    return console.accounts.of_session(session) if session else None


def lasting_caller(console: Console, request: web.Request) -> Caller | None:
    """For a page that is open. Its session must not run out on air, by age or because the clock has been set."""
    with suppress(BoxError):
        console.accounts.renew(request.cookies.get(cookie_name(request), ""))
    return caller_of(console, request)


def check_visits(console: Console) -> None:
    """Each open socket looks again at who it is."""
    for visit in console.live.visits.values():
        visit.recheck.set()


@route("GET", "/api/session", "open")
async def session(call: Call) -> Json:
    caller = caller_of(call.console, call.request)
    return {"user": caller and caller._asdict(), "needs_setup": not has_accounts(call.console.home)}


@route("POST", "/api/session", "open")
async def sign_in(call: Call) -> web.Response:
    given, console = await call.body(Credentials), call.console
    async with _attempt(call, given.name):
        if not has_accounts(console.home):
            if not hmac.compare_digest(given.code.encode(), console.setup_code.encode()):
                raise RefusalError(
                    401, "That is not the set-up code. It is in the link that the box printed as it started."
                )
            await asyncio.to_thread(console.accounts.set_user, given.name, "engineer", given.password)
        passwords = given.password, given.new_password
        if not (secret := await asyncio.to_thread(console.accounts.sign_in, given.name, *passwords)):
            raise RefusalError(401, "Wrong name or password.")
    return signed_in(call.request, secret)


@route("DELETE", "/api/session", "prepare")
async def sign_out(call: Call) -> None:
    console = call.console
    console.accounts.sign_out(call.request.cookies.get(cookie_name(call.request), ""))
    console.unseat(call.caller)
    check_visits(console)


@route("PUT", "/api/consent", "prepare")
async def consent(call: Call) -> None:
    call.console.accounts.set_consent(call.caller.name, (await call.body(Consent)).may_record)
    check_visits(call.console)


@route("PUT", "/api/password", "prepare")
async def change_password(call: Call) -> None:
    given, accounts, caller = await call.body(NewPassword), call.console.accounts, call.caller
    async with _attempt(call, caller.name):
        if not await asyncio.to_thread(accounts.sign_in, caller.name, given.old):
            raise BoxError("The present password is wrong.")
        await asyncio.to_thread(accounts.set_user, caller.name, caller.role, given.new)
    check_visits(call.console)


@route("GET", "/api/accounts", "administer")
async def list_accounts(call: Call) -> list[Json]:
    return [{"name": each.name, "role": each.role} for each in call.console.accounts.everyone()]


@route("POST", "/api/accounts", "administer")
async def add_account(call: Call) -> Json:
    given, accounts = await call.body(Credentials), call.console.accounts
    if given.name.strip().lower() == call.caller.name.lower():
        raise BoxError("That is your own account. Change its password under your name.")
    if given.role not in PEOPLE:
        return {"token": accounts.add_token(given.name, given.role)}
    async with call.console.hashing:
        await asyncio.to_thread(accounts.set_user, given.name, given.role, given.password)
    check_visits(call.console)
    return {}


@route("DELETE", "/api/accounts/{name}", "administer")
async def remove_account(call: Call) -> None:
    if (name := call.query(Credentials).name).lower() == call.caller.name.lower():
        raise BoxError("You cannot remove your own account. Ask another engineer.")
    call.console.accounts.remove(name)
    check_visits(call.console)


@asynccontextmanager
async def _attempt(call: Call, name: str) -> AsyncIterator[None]:
    address = call.request.remote or ""
    if not call.console.attempts.admits(address, name, time.monotonic()):
        raise RefusalError(429, "Too many attempts. Wait five minutes.")
    async with call.console.hashing:
        yield
    call.console.attempts.succeeded(address, name)
