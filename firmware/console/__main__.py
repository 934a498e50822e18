"""`python -m firmware.console BOX LISTENER`, with the descriptors of its line to the box and of its port."""

import asyncio
import json
import logging
import socket
import sys
from pathlib import Path

from aiohttp import web

from firmware.certificate import server_context
from firmware.console.app import application
from firmware.console.box import LONGEST_MESSAGE, Box
from firmware.console.state import Console


async def serve(line: socket.socket, listener: socket.socket) -> None:
    """Until the box goes."""
    reader, writer = await asyncio.open_connection(sock=line, limit=LONGEST_MESSAGE)
    start = json.loads(await reader.readline())
    console = Console(
        Box(reader, writer), Path(start["home"]), Path(start["config"]), start["flags"], start["setup_code"]
    )
    runner = web.AppRunner(application(console), access_log=None)
    await runner.setup()
    await web.SockSite(
        runner, listener, ssl_context=start["tls"] and server_context(*start["tls"]), backlog=512
    ).start()
    await console.box.listen(console.live.receive)


if __name__ == "__main__":
    logging.getLogger("aiohttp.server").setLevel(logging.CRITICAL)  # strangers' bad requests must not fill the disk
    asyncio.run(serve(*(socket.socket(fileno=int(number)) for number in sys.argv[1:3])))
