"""One open page. Whoever has news never waits for it, and one that stalls costs a bounded amount."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import count

from aiohttp import web

from firmware.console.box import Json

MOST_WAITING = 200  # then it is closed
STALLED_S = 10.0


class Listener:
    def __init__(self, request: web.Request, send: Callable[[str | bytes], Awaitable[None]]) -> None:
        self._request, self._send_one = request, send
        self._waiting: dict[object, str | bytes] = {}
        self._numbers, self._has_news = count(), asyncio.Event()
        self.sending = asyncio.create_task(self._send())

    def show(self, kind: str, text: str) -> None:
        """A state: only the latest of its kind is worth sending."""
        self._waiting[kind] = text
        self._has_news.set()

    def pass_on(self, data: Json | bytes) -> None:
        self._waiting[next(self._numbers)] = data if isinstance(data, bytes) else json.dumps(data)
        self._has_news.set()
        if len(self._waiting) > MOST_WAITING:
            self.close()

    def close(self) -> None:
        self.sending.cancel()
        self._waiting.clear()
        if self._request.transport:
            self._request.transport.abort()

    async def _send(self) -> None:
        with suppress(OSError):
            while await self._has_news.wait():
                self._has_news.clear()
                waiting, self._waiting = self._waiting, {}
                async with asyncio.timeout(STALLED_S):
                    for data in waiting.values():
                        await self._send_one(data)
        self.close()
