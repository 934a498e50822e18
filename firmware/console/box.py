"""The console's end of its line to the box."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any

from firmware.errors import BoxError
from firmware.team.floor import OWN

LONGEST_MESSAGE = 1 << 22
PATIENCE_S = 3.0
MOST_UNSENT_BYTES = 1 << 20
Json = dict[str, Any]


class Box:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer, self._numbers = reader, writer, count()
        self._waiting: dict[int, asyncio.Future[Json]] = {}
        self.status: Json = {}

    def tell(self, kind: str, **details: object) -> None:
        if self._writer.transport.get_write_buffer_size() < MOST_UNSENT_BYTES:
            self._writer.write(json.dumps({"kind": kind, **details}).encode() + b"\n")

    async def ask(self, action: str | None = None, seat: str = OWN, source: str = "console") -> Json:
        """The box's status, after the action if there is one."""
        answer = self._waiting[number := next(self._numbers)] = asyncio.Future()
        self.tell("action", number=number, action=action, seat=seat, source=source)
        try:
            status = await asyncio.wait_for(answer, PATIENCE_S)
        except TimeoutError as error:
            raise BoxError("The box does not answer. If it is not just starting, restart it.") from error
        finally:
            del self._waiting[number]
        if "refused" in status:
            raise BoxError(status["refused"])
        self.status = status
        return status

    async def listen(self, on_message: Callable[[Json], None]) -> None:
        pulse = asyncio.create_task(self._show_life())
        with suppress(ConnectionError):
            while (line := await self._reader.readline()).endswith(b"\n"):
                message = json.loads(line)
                self.status = message.get("status", self.status)
                if message["kind"] != "answer":
                    on_message(message)
                elif (answer := self._waiting.get(message["number"])) and not answer.done():
                    answer.set_result(message["answer"])
        pulse.cancel()

    async def _show_life(self) -> None:
        while True:
            self.tell("alive")
            await asyncio.sleep(1)
