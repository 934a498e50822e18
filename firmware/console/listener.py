"""One open WebSocket. Whoever has news never waits for it, and one that stalls costs a bounded amount."""

import asyncio
import json
from contextlib import suppress
from itertools import count

from aiohttp import web

from firmware.console.box import Json

MOST_WAITING = 200  # then it is closed
STALLED_S = 10.0


class Listener:
    def __init__(self, request: web.Request, socket: web.WebSocketResponse) -> None:
        self._request, self._socket = request, socket
        self._waiting: dict[object, str | bytes] = {}
        self._numbers, self._has_news = count(), asyncio.Event()
        self._task = asyncio.create_task(self._send())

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
        self._task.cancel()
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
                        await (self._socket.send_str(data) if isinstance(data, str) else self._socket.send_bytes(data))
        self.close()
