"""`python -m firmware.console BOX LISTENER`, with the descriptors of its line to the box and of its port."""

import asyncio
import json
import logging
import resource
import socket
import sys
from contextlib import suppress
from pathlib import Path

from aiohttp import web

from firmware.certificate import server_context
from firmware.console import events
from firmware.console.app import application
from firmware.console.box import LONGEST_MESSAGE, Box
from firmware.console.state import Console
from firmware.errors import BoxError

IDLE_S = 5  # aiohttp would keep each phone's spare connections for an hour
UNANSWERED_MS = 30_000  # then a phone has left the room
PROLONG_EVERY_S = 5


async def serve(line: socket.socket, listener: socket.socket) -> None:
    """Until the box goes."""
    reader, writer = await asyncio.open_connection(sock=line, limit=LONGEST_MESSAGE)
    start = json.loads(await reader.readline())
    console = Console(
        Box(reader, writer), Path(start["home"]), Path(start["config"]), start["flags"], start["setup_code"]
    )
    with suppress(BoxError):  # the box then takes its work for private
        console.tell_event()
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, UNANSWERED_MS)
    runner = web.AppRunner(application(console), access_log=None, keepalive_timeout=IDLE_S, auto_decompress=False)
    await runner.setup()
    await web.SockSite(
        runner, listener, ssl_context=start["tls"] and server_context(*start["tls"]), backlog=512
    ).start()
    prolonging = asyncio.create_task(_prolong_events(console))
    await console.box.listen(console.live.receive)
    prolonging.cancel()


async def _prolong_events(console: Console) -> None:
    while True:
        await asyncio.sleep(PROLONG_EVERY_S)
        if console.box.status.get("on_air"):
            with suppress(BoxError):
                events.prolong(console.home)


if __name__ == "__main__":
    logging.getLogger("aiohttp.server").setLevel(logging.CRITICAL)  # strangers' bad requests must not fill the disk
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]  # a phone loads its page over several connections
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    asyncio.run(serve(*(socket.socket(fileno=int(number)) for number in sys.argv[1:3])))
