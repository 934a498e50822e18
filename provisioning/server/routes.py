"""How the server's handlers are declared. Each names who may call it, so none is open by oversight."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

from aiohttp import web
from sqlalchemy import Connection

from firmware.console.attempts import Attempts
from firmware.web import Asked, RefusalError
from provisioning.server.fleet import Fleet

Who = Literal["anyone", "held box", "box", "user"]  # "held box": also while a restored server is on hold
Result = TypeVar("Result")


@dataclass
class Service:
    fleet: Fleet
    setup_code: str
    attempts: Attempts = field(default_factory=Attempts)
    hashing: asyncio.Lock = field(default_factory=asyncio.Lock)  # each password takes 64 MB


@dataclass(frozen=True)
class Call(Asked):
    service: Service
    organisation: int = 0  # the caller's: a handler takes it from nowhere else
    box: int = 0

    @property
    def fleet(self) -> Fleet:
        return self.service.fleet

    async def read(self, work: Callable[[Connection], Result]) -> Result:
        return await asyncio.to_thread(_within, self.fleet.reading, work)

    async def write(self, work: Callable[[Connection], Result]) -> Result:
        return await asyncio.to_thread(_within, self.fleet.writing, work)


Handler = Callable[[Call], Awaitable[Any]]
ROUTES: list[tuple[str, str, Who, Handler]] = []


def route(method: str, path: str, who: Who) -> Callable[[Handler], Handler]:
    def declare(handler: Handler) -> Handler:
        ROUTES.append((method, path, who, handler))
        return handler

    return declare


def file_response(path: Path) -> web.FileResponse:
    if not path.is_file():
        raise RefusalError(404, "The server has no such file. Try again later.")
    return web.FileResponse(path)


def _within(transaction: Callable[[], Any], work: Callable[[Connection], Result]) -> Result:
    with transaction() as db:
        return work(db)
