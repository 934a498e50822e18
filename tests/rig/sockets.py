"""A client for the console's live messages, and a cable between two boxes that can be pulled."""

import asyncio
import json
import socket
import threading
import time
from contextlib import suppress

import aiohttp


class LiveSocket:
    """Keeps each message, with the time that it came."""

    def __init__(self, url, headers=None):
        self.messages, self._loop = [], asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self._do(self._open(url, headers))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._do(self._session.close())

    def of_kind(self, kind):
        return [message for _, message in self.messages if message["kind"] == kind]

    def send(self, data):
        self._do(self._socket.send_bytes(data) if isinstance(data, bytes) else self._socket.send_json(data))

    @property
    def is_closed(self):
        return self._reader.done()

    def _do(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result(20)

    async def _open(self, url, headers):
        self._session = aiohttp.ClientSession()
        try:
            self._socket = await self._connect(url, headers)
        except aiohttp.ClientError:
            await self._session.close()
            raise
        self._reader = asyncio.create_task(self._read())

    async def _connect(self, url, headers):
        return await self._session.ws_connect(url, headers=headers)

    async def _read(self):
        async for message in self._socket:
            is_text = message.type == aiohttp.WSMsgType.TEXT
            self.messages.append(
                (time.monotonic(), json.loads(message.data) if is_text else {"kind": "sound", "data": message.data})
            )


class Watcher(LiveSocket):
    """A phone or a projector, which gets server-sent events."""

    async def _connect(self, url, headers):
        return await self._session.get(url, headers=headers, raise_for_status=True)

    async def _read(self):
        with suppress(aiohttp.ClientError):
            async for line in self._socket.content:
                if line.startswith(b"data: "):
                    self.messages.append((time.monotonic(), json.loads(line.removeprefix(b"data: "))))


class Cable:
    """Pulled, it swallows everything and closes nothing, as a network does."""

    def __init__(self, to_address):
        self._to, self.is_pulled = ("127.0.0.1", int(to_address.rpartition(":")[2])), False
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        while near := self._listener.accept()[0]:
            with suppress(OSError):
                if self.is_pulled:
                    near.close()
                    continue
                far = socket.create_connection(self._to)
                for ends in ((near, far), (far, near)):
                    ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, sink):
        is_broken = False
        with suppress(OSError):
            while data := source.recv(65536):
                if not (is_broken := is_broken or self.is_pulled):
                    sink.sendall(data)
        with suppress(OSError):
            if not self.is_pulled:
                sink.shutdown(socket.SHUT_RDWR)
