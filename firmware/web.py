"""What the console and the central server do alike with a request."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import quote

from aiohttp import web
from pydantic import BaseModel, ValidationError

from decoder_core.errors import DecoderError
from firmware.errors import BoxError

LARGEST_BODY_BYTES = 300_000
LARGEST_UPLOAD_BYTES = 30_000_000
BODY_PATIENCE_S = 120
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
Body = TypeVar("Body", bound=BaseModel)

log = logging.getLogger(__name__)


class RefusalError(BoxError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Asked:
    request: web.Request

    async def content(self, most: int = LARGEST_UPLOAD_BYTES) -> bytes:
        content = bytearray()
        while (self.request.content_length or len(content)) <= most >= len(content):
            if not (part := await asyncio.wait_for(self.request.content.readany(), BODY_PATIENCE_S)):
                return bytes(content)
            content += part
        raise RefusalError(413, f"That is over {most // 1000:,} kB, which is too large.")

    async def body(self, model: type[Body], most: int = LARGEST_BODY_BYTES) -> Body:
        return _checked(model.model_validate_json, await self.content(most))

    def query(self, model: type[Body]) -> Body:
        return _checked(model.model_validate, {**self.request.query, **self.request.match_info})


async def answered(request: web.Request, work: Callable[[], Awaitable[Any]]) -> web.StreamResponse:
    """What is not a response is sent as JSON, and so is any fault."""
    try:
        _check_origin(request)
        result = await work()
    except (BoxError, DecoderError) as error:
        return web.json_response({"error": str(error)}, status=getattr(error, "status", 400))
    except OSError as error:
        return web.json_response(
            {"error": f"{error.strerror or 'It took too long'}. Mend that and try again."}, status=503
        )
    except Exception:
        log.exception("Failed on %s %s.", request.method, request.match_info.route.resource)
        return web.json_response({"error": "That failed. Please report it."}, status=500)
    if isinstance(result, BaseModel):
        return web.json_response(text=result.model_dump_json())
    return result if isinstance(result, web.StreamResponse) else web.json_response({} if result is None else result)


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)


def download(content: bytes, name: str) -> web.Response:
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='', errors='replace')}"}
    return web.Response(body=content, content_type="application/octet-stream", headers=headers)


def bearer(request: web.Request) -> str | None:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None


def cookie_name(request: web.Request) -> str:
    """Browsers share cookies among a host's ports, and one machine may run two boxes."""
    return f"captionbox-{request.url.port}"


def signed_in(request: web.Request, secret: str) -> web.Response:
    response = web.json_response({})
    response.set_cookie(cookie_name(request), secret, httponly=True, samesite="Strict", secure=request.secure)
    return response


def _check_origin(request: web.Request) -> None:
    """A page from elsewhere can make a browser send our cookie, but cannot forge its origin or add a token."""
    changes_things = request.method != "GET" or "Upgrade" in request.headers
    origin = request.headers.get("Origin")
    if changes_things and origin != f"{request.scheme}://{request.host}" and (origin or request.cookies):
        raise RefusalError(403, "That came from another site. Open the page at its own address.")


def _checked(validate: Callable[[Any], Body], given: object) -> Body:
    try:
        return validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))[:100] or "the request"
        raise BoxError(f"Bad value for {where}: {problem['msg'].removeprefix('Value error, ')}.") from error
