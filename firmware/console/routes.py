"""How a handler is declared. Each must name the right that it needs, so none is open by oversight."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from aiohttp import web
from pydantic import BaseModel, Field, ValidationError

from firmware.console.accounts import Caller, Right
from firmware.console.state import Console
from firmware.errors import BoxError

COOKIE = "captionbox"
LARGEST_BODY_BYTES = 300_000
LARGEST_UPLOAD_BYTES = 30_000_000
BODY_PATIENCE_S = 120
Body = TypeVar("Body", bound=BaseModel)
Result = TypeVar("Result")


class Which(BaseModel):
    id: int = Field(ge=0, lt=1 << 62)


class RefusalError(BoxError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Call:
    request: web.Request
    console: Console
    caller: Caller  # with no role, on an open route

    async def content(self, most: int = LARGEST_UPLOAD_BYTES) -> bytes:
        content = bytearray()
        async with asyncio.timeout(BODY_PATIENCE_S):
            while (self.request.content_length or len(content)) <= most >= len(content):
                if not (part := await self.request.content.readany()):
                    return bytes(content)
                content += part
        raise RefusalError(413, f"That is over {most // 1000:,} kB, which is too large.")

    async def body(self, model: type[Body]) -> Body:
        return _checked(model.model_validate_json, await self.content(LARGEST_BODY_BYTES))

    def query(self, model: type[Body]) -> Body:
        return _checked(model.model_validate, {**self.request.query, **self.request.match_info})

    async def edit(self, work: Callable[[], Result]) -> Result:
        """In a thread, and one at a time."""
        async with self.console.editing:
            return await asyncio.to_thread(work)


Handler = Callable[[Call], Awaitable[Any]]  # what is not a response is sent as JSON
ROUTES: list[tuple[str, str, Right | Literal["open"], Handler]] = []


def route(method: str, path: str, right: Right | Literal["open"]) -> Callable[[Handler], Handler]:
    def declare(handler: Handler) -> Handler:
        ROUTES.append((method, path, right, handler))
        return handler

    return declare


def download(content: bytes, name: str) -> web.Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return web.Response(body=content, content_type="application/octet-stream", headers=headers)


def _checked(validate: Callable[[Any], Body], given: object) -> Body:
    try:
        return validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))[:100] or "the request"
        raise BoxError(f"Bad value for {where}: {problem['msg'].removeprefix('Value error, ')}.") from error
