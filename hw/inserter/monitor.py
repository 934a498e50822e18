"""A second port of the same inserter, which echoes what goes into the video and can be polled with no harm to it."""

import math
import time
from collections import deque
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress

from hw.inserter.control_a import Replies, command
from hw.inserter.errors import InserterError
from hw.inserter.port import Port
from hw.inserter.settings import LinkSettings

POLL_EVERY_S = 2.5
POLL_S = 0.6  # what is sent meanwhile is not echoed
LONGEST_ECHO_S = 3.0
REOPEN_AFTER_S = 1.0


class Monitor:
    def __init__(self, address: str, settings: LinkSettings, place: Mapping[str, int]) -> None:
        self._address, self._settings, self._replies = address, settings, Replies(settings)
        # Opening and closing a network port can take seconds, for which captions must not wait.
        self._porter = ThreadPoolExecutor(1)
        self._port = self._porter.submit(Port, address, settings)
        self._lost_at: float | None = None
        self._end_echo = command(settings.end_echo_command, place)
        self._poll = self._end_echo + command("".join(settings.poll_commands) + settings.echo_command, place)
        self._expected: deque[tuple[float, int]] = deque()  # each letter, and when it was sent
        self._polled_at = -math.inf
        self._polling = False
        self.trouble: str | None = None
        self.echoed_at = -math.inf  # it put out all that was sent by then
        self.is_missing_echo = False

    def expect(self, text: bytes) -> None:
        """Only letters and digits: how an inserter echoes codes is not published."""
        if not self._polling and self._polled_at > -math.inf:
            self._expected += [(time.monotonic(), byte) for byte in text if chr(byte).isalnum()]

    def listen(self) -> None:
        """Captions need no monitor, so one that is lost is only trouble, and is opened again."""
        now = time.monotonic()
        if self._lost_at is None and self._port.done():
            try:
                self._listen(self._port.result(), now)
            except InserterError as error:
                self.trouble, self._lost_at, self._polled_at = str(error), now, -math.inf
                self._polling = self.is_missing_echo = False
                self._expected.clear()
        elif self._lost_at is not None and now - self._lost_at > REOPEN_AFTER_S:
            self._porter.submit(self._close, self._port)
            self._port, self._lost_at = self._porter.submit(Port, self._address, self._settings), None

    def close(self) -> None:
        self._porter.submit(self._close, self._port)
        self._porter.shutdown(wait=self._port.done())

    def _listen(self, port: Port, now: float) -> None:
        data = port.read()
        if self._polling:
            self._replies.receive(data)
            if now - self._polled_at > POLL_S:
                found = self._replies.trouble if self._replies.text else "does not answer. Check its cable"
                self._polling, self.trouble = False, found and f"The inserter on {self._address} {found}."
            return
        for byte in data:
            if self._expected and byte == self._expected[0][1]:
                self._expected.popleft()
                self.echoed_at, self.is_missing_echo = (self._expected[0][0] - 1e-6 if self._expected else now), False
        if self._expected and now - self._expected[0][0] > LONGEST_ECHO_S:
            self._expected.clear()
            self.is_missing_echo = True
        if not self._expected and now - self._polled_at > POLL_EVERY_S:
            self._replies.text, self._polled_at, self._polling = "", now, True
            port.write(self._poll)

    def _close(self, opened: Future[Port]) -> None:
        with suppress(InserterError), closing(opened.result()) as port:
            port.write(self._end_echo)
            time.sleep(0.05)
