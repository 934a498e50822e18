"""The links to paired boxes, kept up by a thread. Either end may be the one that dials, so either may be behind NAT.

Nothing is sent twice: a link that falls silent is closed, and what was on its way is lost, never aired late.
"""

import asyncio
import random
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from firmware.addresses import split_address
from firmware.captions.codes import Channel
from firmware.certificate import fingerprint_of, own_certificate, server_context
from firmware.errors import BoxError
from firmware.team import greeting, partners
from firmware.team.greeting import Greeting, Streams
from firmware.team.messages import MESSAGES, AnyMessage
from firmware.team.partners import Partner

SILENT_S = 2.0  # each end speaks four times a second
REDIAL_S = 0.5
LOOK_EVERY_S = 0.25
MOST_UNSENT_BYTES = 200_000  # a link that is this far behind is closed
MOST_UNREAD = 1000  # and so is one that says more than the box can take
MOST_GREETINGS = 8  # at once
REMEMBERED_OFFSETS = 200
FAILURES_BEFORE_LOOKING = 10  # for a partner whose address has changed


class Event(NamedTuple):
    partner: Partner
    message: AnyMessage | None  # None when its link has closed
    offset_s: float = 0  # from its clock to ours, by the quickest of its recent messages


class Network:
    def __init__(self, home: Path, name: str, listen: str, wake: Callable[[], None]) -> None:
        self._home, self._name, self._wake = home, name[:80] or "box", wake
        self._host, self._port = split_address(listen, greeting.PORT)
        self._events: deque[Event] = deque()
        self._writers: dict[str, tuple[str, asyncio.StreamWriter]] = {}  # by name: its key too
        self._greetings = 0
        self._loop = asyncio.new_event_loop()
        self.fault: str | None = None
        self.reserved: set[Channel] = set()
        threading.Thread(target=self._loop.run_until_complete, args=(self._run(),), daemon=True).start()

    def take(self) -> list[Event]:
        return [self._events.popleft() for _ in range(len(self._events))]

    def send(self, name: str, message: AnyMessage) -> None:
        line = message.model_copy(update={"now_s": time.monotonic()}).model_dump_json().encode() + b"\n"
        self._loop.call_soon_threadsafe(self._write, name, line)

    def _write(self, name: str, line: bytes) -> None:
        if name in self._writers and not (writer := self._writers[name][1]).is_closing():
            writer.write(line)
            if writer.transport.get_write_buffer_size() > MOST_UNSENT_BYTES:
                writer.transport.abort()

    async def _run(self) -> None:
        tasks: dict[str | None, asyncio.Task[None]] = {}
        while True:
            try:
                known = partners.read(self._home)
            except BoxError as error:
                self.fault = str(error)
            else:
                self.reserved = {each.channel for each in known.paired.values() if each.channel}
                dialled = {each.key: each for each in known.paired.values() if each.address}
                is_dialled = len(dialled) < len(known.paired) or (known.invitation and known.invitation.is_open)
                wanted = {*dialled, *([None] if is_dialled else [])}
                for key in tasks.keys() - wanted:
                    tasks.pop(key).cancel()
                for key in wanted - tasks.keys():
                    tasks[key] = asyncio.create_task(self._keep_dialling(dialled[key]) if key else self._listen())
                for name, (key, writer) in self._writers.items():
                    if name not in known.paired or known.paired[name].key != key:
                        writer.transport.abort()
                self.fault = self.fault if is_dialled and self.fault and "listen" in self.fault else None
            await asyncio.sleep(LOOK_EVERY_S)

    async def _listen(self) -> None:
        from firmware.team.discovery import announce

        while True:
            try:
                certificate = own_certificate(self._home)
                context, self._fingerprint = server_context(certificate, certificate), fingerprint_of(certificate)
                options = {"limit": greeting.LONGEST_LINE, "ssl_handshake_timeout": greeting.PATIENCE_S}
                server = await asyncio.start_server(self._answer, self._host, self._port, ssl=context, **options)  # type: ignore[arg-type]
                break
            except OSError as error:
                self.fault = f"Cannot listen for partners: {error.strerror}. Change 'partner_address'."
                await asyncio.sleep(greeting.PATIENCE_S)
        self.fault = None
        try:
            await announce(self._name, self._host, self._port, self._fingerprint)
        finally:
            server.close()

    async def _answer(self, *streams: *Streams) -> None:
        partner = None
        self._greetings += 1
        with suppress(OSError, ValueError, BoxError):
            async with asyncio.timeout(greeting.PATIENCE_S if self._greetings <= MOST_GREETINGS else 0.5):
                partner = await greeting.answer(streams, self._home, self._name, self._fingerprint)
        self._greetings -= 1
        if partner:
            await self._converse(partner, streams)
        streams[1].close()

    async def _keep_dialling(self, partner: Partner) -> None:
        address, failures = str(partner.address), 0
        while True:
            streams = None
            try:
                async with asyncio.timeout(greeting.PATIENCE_S):
                    streams, fingerprint = await greeting.dial(address)
                    if fingerprint != partner.fingerprint:
                        raise ValueError("another box")
                    await greeting.exchange(streams, Greeting(name=self._name, key=partner.key))
                failures = 0
                await self._converse(partner, streams)
            except (OSError, ValueError):
                failures += 1
                address = address if failures % FAILURES_BEFORE_LOOKING else await self._look_for(partner)
            finally:
                if streams:
                    streams[1].transport.abort()
            await asyncio.sleep(REDIAL_S)

    async def _look_for(self, partner: Partner) -> str:
        from firmware.team.discovery import look_around

        found = [each.address for each in await look_around(self._host) if each.fingerprint == partner.fingerprint]
        return random.choice(found or [str(partner.address)])  # not all of them may be within reach

    async def _converse(self, partner: Partner, streams: Streams) -> None:
        (reader, writer), offsets = streams, deque[float](maxlen=REMEMBERED_OFFSETS)
        while partner.name in self._writers:  # its earlier link, which it has given up
            self._writers[partner.name][1].transport.abort()
            await asyncio.sleep(0.01)
        self._writers[partner.name] = partner.key, writer
        self.reserved = self.reserved | ({partner.channel} if partner.channel else set())
        try:
            with suppress(OSError, ValueError):
                while len(self._events) < MOST_UNREAD:
                    async with asyncio.timeout(SILENT_S):
                        message = MESSAGES.validate_json(await reader.readline())
                    offsets.append(time.monotonic() - message.now_s)
                    self._events.append(Event(partner, message, min(offsets)))
                    self._wake()
        finally:
            del self._writers[partner.name]
            writer.transport.abort()
            self._events.append(Event(partner, None))
            self._wake()

    @property
    def linked(self) -> list[str]:
        return list(self._writers)
