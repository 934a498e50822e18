"""OBS, YouTube Live and Zoom: how each is handed some text. None has been tried against the real service."""

import base64
import hashlib
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple, Protocol

import aiohttp
from yarl import URL

from decoder_core.adapter.adapter import Language
from firmware.outputs.settings import StreamSettings
from firmware.supervision.clock import EARLIEST_UNIX_S

OBS_MOST_BYTES = 128
OBS_IDENTIFY, OBS_IDENTIFIED, OBS_REQUEST, OBS_RESPONSE = 1, 2, 6, 7
OBS_NOT_STREAMING = 501


class Update(NamedTuple):
    new_text: str  # with a line break where a new speaker starts
    rows: Sequence[str]  # the whole screen
    language: Language
    age_s: float  # of its first word


class RefusedError(Exception):
    """The message says why, and never holds the URL, which is a secret."""


class Service(Protocol):
    async def send(self, update: Update) -> None:
        """After an error, it is given the same update again."""

    def give_up(self) -> None:
        """The next update is another one."""


def service_for(settings: StreamSettings, session: aiohttp.ClientSession) -> Service:
    return {"obs": Obs, "youtube": YouTube, "zoom": Zoom}[settings.service](settings, session)  # type: ignore[return-value]


class _Numbered:
    """Posts have numbers, and one that is tried again keeps its number, so that it is not shown twice."""

    def __init__(self, settings: StreamSettings, session: aiohttp.ClientSession) -> None:
        self._settings, self._session, self._url = settings, session, settings.url.get_secret_value()
        self._number = 1

    def give_up(self) -> None:
        self._number += 1

    async def _post(self, body: str, more: str = "") -> str:
        url = URL(f"{self._url}{'&' if '?' in self._url else '?'}seq={self._number}{more}", encoded=True)
        headers = {"Content-Type": "text/plain"}
        async with self._session.post(url, data=body.encode(), headers=headers, allow_redirects=False) as reply:
            if reply.status != 200:
                raise RefusedError(f"it answers {reply.status}; check that it has started, and its URL")
            self._number += 1
            return (await reply.content.read(100)).decode(errors="replace").strip()


class YouTube(_Numbered):
    def __init__(self, settings: StreamSettings, session: aiohttp.ClientSession) -> None:
        super().__init__(settings, session)
        self._clock_error = timedelta()
        # It cannot be asked for its last number. These outrun the posts, so none from before a restart comes again.
        self._number = max(round(2 * (time.time() - EARLIEST_UNIX_S)), 1)

    async def send(self, update: Update) -> None:
        if text := update.new_text.strip().replace("<", "\u2039").replace("\n", "<br>"):
            at = datetime.now(UTC).replace(tzinfo=None) + self._clock_error - timedelta(seconds=update.age_s)
            reply = await self._post(f"{at.isoformat(timespec='milliseconds')}\n{text}\n")
            with suppress(ValueError):
                self._clock_error = datetime.fromisoformat(reply).replace(tzinfo=None) - datetime.now(UTC).replace(
                    tzinfo=None
                )


class Zoom(_Numbered):
    _has_asked = False

    async def send(self, update: Update) -> None:
        if not self._has_asked:  # after a restart, low numbers would be ignored
            path, _, query = self._url.partition("?")
            async with self._session.get(URL(f"{path}/seq?{query}", encoded=True), allow_redirects=False) as reply:
                last = (await reply.content.read(20)).strip()
                self._has_asked = reply.status == 200
                self._number = max(self._number, int(last) + 1 if self._has_asked and last.isdigit() else 1)
        if update.new_text.strip():
            language = self._settings.language or {"fr": "fr-FR", "en": "en-US"}[update.language]
            await self._post(update.new_text, f"&lang={language}")
            self._has_asked = True


class Obs:
    def __init__(self, settings: StreamSettings, session: aiohttp.ClientSession) -> None:
        self._settings, self._session = settings, session
        self._socket: aiohttp.ClientWebSocketResponse | None = None

    def give_up(self) -> None:
        """Each request is the whole screen, so there is nothing to forget."""

    async def send(self, update: Update) -> None:
        rows = list(update.rows)
        while len("\n".join(rows).encode()) > OBS_MOST_BYTES:
            del rows[0]
        request = {
            "requestType": "SendStreamCaption",
            "requestId": "1",
            "requestData": {"captionText": "\n".join(rows)},
        }
        socket, self._socket = self._socket, None  # after any error it is opened afresh
        try:
            socket = socket or await self._identified()
            await socket.send_json({"op": OBS_REQUEST, "d": request})
            code = (await _expect(socket, OBS_RESPONSE))["requestStatus"]["code"]
            self._socket = socket
        finally:
            if socket and not self._socket:
                await socket.close()
        if code != 100:
            raise RefusedError("it is not streaming" if code == OBS_NOT_STREAMING else "it refuses captions")

    async def _identified(self) -> aiohttp.ClientWebSocketResponse:
        socket = await self._session.ws_connect(self._settings.url.get_secret_value(), max_msg_size=100_000)
        identity: dict[str, object] = {"rpcVersion": 1, "eventSubscriptions": 0}
        if asked := (await _expect(socket, 0)).get("authentication"):
            secret = _digest(self._settings.password.get_secret_value() + asked["salt"])
            identity["authentication"] = _digest(secret + asked["challenge"])
        await socket.send_json({"op": OBS_IDENTIFY, "d": identity})
        await _expect(socket, OBS_IDENTIFIED)
        return socket


async def _expect(socket: aiohttp.ClientWebSocketResponse, operation: int) -> Any:
    message = await socket.receive()
    if message.type != aiohttp.WSMsgType.TEXT or message.json()["op"] != operation:
        await socket.close()
        raise RefusedError("it closed the link" + "; check its password" * (operation == OBS_IDENTIFIED))
    return message.json()["d"]


def _digest(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
