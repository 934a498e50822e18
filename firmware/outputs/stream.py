"""A streaming service as an output, with a thread of its own. Words that gather during a request go in the next."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress

import aiohttp

from decoder_core.adapter.adapter import Language
from firmware.captions.captioner import MOST_WAITING_WORDS
from firmware.captions.items import Caption, Edit
from firmware.captions.rows import ERASURES, NEW_ROW, Rows
from firmware.captions.settings import CaptionSettings, Position
from firmware.captions.typography import spaced
from firmware.outputs.link import STALE_S, Witness
from firmware.outputs.settings import StreamSettings
from firmware.outputs.stream_services import RefusedError, Service, Update, service_for

PATIENCE_S = 3.0
FIRST_RETRY_S = 0.1
GATHER_S = 0.05  # the words of one step come together


class Stream:
    is_taken = False  # it blocks nothing

    def __init__(self, settings: StreamSettings, name: str, captions: CaptionSettings, witness: Witness) -> None:
        self.name, self.channel = name, captions.channel
        self._settings, self._captions, self._witness = settings, captions, witness
        self._waiting: deque[Caption] = deque()
        self._rows, self._shown = Rows(), list[str]()
        self._language: Language = "fr"
        self._loop, self._wake = asyncio.new_event_loop(), asyncio.Event()
        self._wanted = self._closing = self._is_sending = False
        self.fault: str | None = None
        self._thread = threading.Thread(target=self._loop.run_until_complete, args=(self._run(),), daemon=True)
        self._thread.start()

    @property
    def is_live(self) -> bool:
        return self._wanted

    @property
    def is_showing(self) -> bool:
        return bool(self._shown) and not self.fault

    @property
    def is_busy(self) -> bool:
        return self._wanted or self._is_sending or bool(self._waiting)

    @property
    def waiting_words(self) -> int:
        return len(self._waiting)

    def lateness_s(self, now_s: float) -> float:
        return max((now_s - caption.origin_s for caption in list(self._waiting)[:1]), default=0)

    def take(self) -> None:
        self._wanted = True

    def release(self, reading_s: float) -> None:
        self._wanted, self.fault = False, None

    def add(self, captions: Iterable[Caption]) -> None:
        captions = list(captions)
        room = max(MOST_WAITING_WORDS - len(self._waiting), 0)
        self._waiting += captions[:room]
        self.drop(captions[room:])
        self._loop.call_soon_threadsafe(self._wake.set)

    def drop(self, captions: Iterable[Caption]) -> None:
        self._witness.dropped(self.name, captions)

    def move(self, position: Position) -> None:
        """The service places its own captions."""

    def stop(self) -> None:
        self._closing = True
        self._loop.call_soon_threadsafe(self._wake.set)

    def join(self, timeout_s: float) -> None:
        self._thread.join(timeout_s)

    async def _run(self) -> None:
        async with aiohttp.ClientSession() as session:
            service = service_for(self._settings, session)
            while not self._closing or self._shown:
                with suppress(TimeoutError):
                    async with asyncio.timeout(0 if self._closing else self._captions.erase_after_s):
                        await self._wake.wait()
                    await asyncio.sleep(GATHER_S)
                self._wake.clear()
                self._is_sending = bool(self._waiting)
                batch = [self._waiting.popleft() for _ in range(len(self._waiting))]
                if batch or self._shown:
                    await self._send(service, batch)
                self._is_sending = False

    async def _send(self, service: Service, batch: Sequence[Caption]) -> None:
        """With no captions, it clears the screen."""
        stale = [caption for caption in batch if self.fault and time.monotonic() - caption.origin_s > STALE_S]
        self.drop(stale)
        batch = [caption for caption in batch if caption not in stale]
        text = "".join(map(self._write, batch or [Caption(Edit.CLEAR)]))
        first_s, wait_s = batch[0].origin_s if batch else time.monotonic() - STALE_S, FIRST_RETRY_S
        while True:
            try:
                async with asyncio.timeout(PATIENCE_S):
                    await service.send(
                        Update(text * bool(batch), self._shown, self._language, time.monotonic() - first_s)
                    )
            except (RefusedError, aiohttp.ClientError, OSError, ValueError, LookupError, TypeError) as error:
                why = (
                    error if isinstance(error, RefusedError) else "it cannot be reached; check the network and its URL"
                )
                self.fault = f"Captions do not reach {self.name}: {why}." if self._wanted else None
                if self._closing or time.monotonic() + wait_s - first_s > STALE_S:
                    service.give_up()
                    self.drop(batch)
                    return
                await asyncio.sleep(wait_s)
                wait_s *= 2
            else:
                now_s, self.fault = time.monotonic(), None if batch else self.fault
                self._witness.sent(self.name, batch, now_s)
                self._witness.proved(self.name, "answered", now_s - 1e-3, now_s)
                return

    def _write(self, caption: Caption) -> str:
        """Keep the screen's rows, and return the running text. A service that only adds text cannot take any back."""
        word = caption.content
        if isinstance(word, Edit) and word in ERASURES:
            self._rows.take_back(word)
            self._shown[-1:] = [self._rows.current] if self._rows.current is not None else self._shown[-1:]
            return ""
        if isinstance(word, Edit):
            self._rows.close()
            self._shown = [] if word == Edit.CLEAR else self._shown
            return NEW_ROW
        text, self._language = spaced(word, self._captions), word.language
        placed = NEW_ROW.join(self._shown) + self._rows.place(text, word.continues)
        self._shown = [row for row in placed.split(NEW_ROW) if row][-self._captions.rows :]
        return text if word.continues else f" {text}"
