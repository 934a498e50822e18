"""Strict stand-ins for OBS, YouTube Live and Zoom, on this machine."""

import asyncio
import threading
from datetime import UTC, datetime, timedelta

from aiohttp import web

# The worked example of obs-websocket's own protocol document.
OBS_PASSWORD = "supersecretpassword"
OBS_CHALLENGE = {
    "salt": "lM1GncleQOaCu9lT1yeUZhFYnqhsLLP1G5lAGo3ixaI=",
    "challenge": "+IxH4CnCiqpX1rM9scsNynZzbOe4KhDeYcTNS3PDaeY=",
}
OBS_ANSWER = "1Ct943GAT+6YQUUX47Ia/ncufilbe6+oD6lY+5kaCu4="


class Services:
    def __enter__(self):
        self.texts, self.screens, self.last_number = [], [], 0
        self.lost_replies, self.is_down, self.clock_error = 0, False, timedelta(seconds=20)
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self.port = asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()

    def settings(self, service):
        paths = {"obs": "/obs", "youtube": "/youtube?cid=hush", "zoom": "/closedcaption?id=1&signature=hush%2B%3D"}
        url = f"{'ws' if service == 'obs' else 'http'}://127.0.0.1:{self.port}{paths[service]}"
        return {"service": service, "url": url, "password": OBS_PASSWORD}

    async def _start(self):
        app = web.Application()
        app.add_routes(
            [
                web.get("/obs", self._obs),
                web.post("/youtube", self._youtube),
                web.post("/closedcaption", self._zoom),
                web.get("/closedcaption/seq", self._last),
            ]
        )
        self._runner = web.AppRunner(app, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        return self._runner.addresses[0][1]

    async def _last(self, _):
        return web.Response(text=str(self.last_number))

    async def _zoom(self, request):
        if "signature=hush%2B%3D&" not in request.raw_path or request.query["lang"] != "fr-FR":
            raise web.HTTPForbidden
        return self._accept(request, await request.text())

    async def _youtube(self, request):
        stamp, text, nothing = (await request.text()).split("\n")
        if nothing or abs(datetime.strptime(stamp, "%Y-%m-%dT%H:%M:%S.%f") - self._now) > timedelta(seconds=60):
            raise web.HTTPBadRequest
        return self._accept(request, f" {text}")

    def _accept(self, request, text):
        if self.is_down or request.headers["Content-Type"] != "text/plain":
            raise web.HTTPBadRequest
        if int(request.query["seq"]) > self.last_number:
            self.last_number = int(request.query["seq"])
            self.texts.append(text)
        if self.lost_replies:
            self.lost_replies -= 1
            request.transport.abort()
        return web.Response(text=self._now.isoformat(timespec="milliseconds"))

    @property
    def _now(self):
        return datetime.now(UTC).replace(tzinfo=None) + self.clock_error

    async def _obs(self, request):
        await (socket := web.WebSocketResponse()).prepare(request)
        await socket.send_json({"op": 0, "d": {"rpcVersion": 1, "authentication": OBS_CHALLENGE}})
        if await socket.receive_json() != {
            "op": 1,
            "d": {"rpcVersion": 1, "eventSubscriptions": 0, "authentication": OBS_ANSWER},
        }:
            await socket.close(code=4009)
            return socket
        await socket.send_json({"op": 2, "d": {"negotiatedRpcVersion": 1}})
        async for message in socket:
            asked = message.json()["d"]
            text = asked["requestData"]["captionText"]
            is_right = asked["requestType"] == "SendStreamCaption" and len(text.encode()) <= 128
            self.screens += [text] * (is_right and not self.is_down)
            await socket.send_json(
                {"op": 7, "d": {"requestStatus": {"code": 501 if self.is_down else 100 if is_right else 400}}}
            )
        return socket
