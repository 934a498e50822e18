"""Puts words on air through an inserter, and wins the inserter back if the link breaks."""

import logging
import math
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from decoder_core.live.words import Word
from firmware.captions.captioner import MOST_WAITING_WORDS, Captioner
from hw.inserter.control_a import InserterError
from hw.inserter.driver import Inserter
from hw.line21 import FRAME_S

RETRY_AFTER_S = 1.0
READING_TIME_S = 2.0  # for the last words, before the screen is cleared for good
LONGEST_FAREWELL_S = 5.0
NOT_RELEASED = "It may still block the programme's own captions."

log = logging.getLogger(__name__)


class Transmitter:
    def __init__(self, open_inserter: Callable[[], Inserter], captioner: Captioner) -> None:
        self._open_inserter, self._captioner = open_inserter, captioner
        self._background = ThreadPoolExecutor(1)  # reconnecting waits, and the live loop must not
        self._inserter: Inserter | None = self._take()
        self._reconnection: Future[Inserter] | None = None
        self._fault: InserterError | None = None
        self._last_sent = 0.0
        self._dropping = False
        captioner.erase()  # whatever the programme left on the screen

    @property
    def has_room(self) -> bool:
        return self._captioner.waiting_words < 10

    def add(self, words: list[Word]) -> None:
        if self._captioner.add(words) and not self._dropping:
            log.error("ALARM: %d words are waiting for the inserter; the oldest are being dropped.", MOST_WAITING_WORDS)
            self._dropping = True

    def tick(self) -> None:
        """Call at least once a video frame."""
        try:
            if self._reconnection and self._reconnection.done():
                self._inserter, self._reconnection = self._reconnection.result(), None
                self._fault, self._dropping = None, False
                self._captioner.start_afresh()
                log.warning("The inserter is back.")
            now = time.monotonic()
            if self._inserter and self._inserter.is_ready() and (data := self._captioner.due(int(now / FRAME_S))):
                self._inserter.send(data)
                self._last_sent = now
        except InserterError as error:
            if not self._fault:
                log.error("ALARM: %s The box keeps trying.", error)
            lost, self._inserter, self._fault = self._inserter, None, error
            self._reconnection = self._background.submit(self._retake, lost)

    def finish(self, hurry: bool) -> None:
        """Air what is left, leave time to read it unless in a hurry, and clear the screen."""
        self._drain()
        if not self._captioner.is_clear:
            time.sleep(0 if hurry else max(self._last_sent + READING_TIME_S - time.monotonic(), 0))
            self._captioner.erase()
            self._drain()

    def close(self) -> None:
        self._background.shutdown()
        released = False
        with suppress(InserterError):
            inserter = self._reconnection.result() if self._reconnection else self._inserter
            if inserter:
                if not self._captioner.is_clear:  # a crash must not leave a frozen caption
                    with suppress(InserterError):
                        inserter.send(self._captioner.abandon())
                released = inserter.close()
        if not released and not sys.exception():
            raise InserterError(f"The link to the inserter is down. {NOT_RELEASED}")

    def _drain(self) -> None:
        give_up_at = math.inf
        while self._captioner.is_sending:
            self.tick()
            if self._fault:
                give_up_at = min(give_up_at, time.monotonic() + LONGEST_FAREWELL_S)
                if time.monotonic() > give_up_at:
                    raise InserterError(f"The last captions did not air. {self._fault} {NOT_RELEASED}")
            time.sleep(until_next_frame())

    def _take(self) -> Inserter:
        inserter = self._open_inserter()
        try:
            if not inserter.take():
                log.warning("The inserter does not answer. Captions are being sent; check its cable if none show.")
        except BaseException:
            inserter.close()
            raise
        return inserter

    def _retake(self, lost: Inserter | None) -> Inserter:
        if lost:
            lost.close()
        time.sleep(RETRY_AFTER_S)
        return self._take()


def until_next_frame() -> float:
    return FRAME_S - time.monotonic() % FRAME_S
