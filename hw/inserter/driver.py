"""A Control-A inserter on a serial port or a TCP socket. No call here waits without a limit."""

import errno
import os
import re
import socket
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import serial

from hw.inserter.control_a import Dialogue, InserterError, LinkSettings, Protocol

WRITE_TIMEOUT_S = 0.5
SETTLE_S = 0.15  # a few frames: enough for the inserter to air what it holds, or to answer ^C
LONGEST_PAUSE_S = 5.0
UNACKNOWLEDGED_MS = 3000


class Inserter:
    def __init__(self, address: str, protocol: Protocol, field: int, settings: LinkSettings) -> None:
        """Open the port and lock it. The programme's own captions pass until `take`."""
        self._address, self._reply_wait_s = address, settings.reply_wait_s
        framing = settings.framing or ("8N1" if address.startswith("socket://") else "7O1")
        self._dialogue = Dialogue(protocol, field, settings, odd_parity=framing == "7O1")
        self._taken = False
        self._last_ready = time.monotonic()
        if "://" in address and not re.fullmatch(r"socket://[^/]+:\d+", address):
            raise InserterError(f"{address} is no address of an inserter: the form is socket://HOST:PORT.")
        try:
            self._port = serial.serial_for_url(
                address, settings.baud, timeout=0, write_timeout=WRITE_TIMEOUT_S, exclusive=True
            )
        except (OSError, ValueError, termios.error) as error:
            raise InserterError(_why_not_open(address, error)) from error
        if "://" in address:
            with socket.socket(fileno=os.dup(self._port.fileno())) as link:
                link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                # Or a dead network would swallow captions for a quarter of an hour before saying so.
                link.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, UNACKNOWLEDGED_MS)

    def take(self) -> bool:
        """Enter pass-through. Return whether the inserter answered: some are silent even when all is well."""
        with self._link_faults():
            self._port.write(self._dialogue.leave)  # an earlier program may have died in some mode
            time.sleep(SETTLE_S)
            self._port.reset_input_buffer()
            self._taken = True
            self._port.write(self._dialogue.take)
        time.sleep(self._reply_wait_s)
        self._last_ready = time.monotonic()
        return self._listen()

    def is_ready(self) -> bool:
        """False while the inserter asks us to pause."""
        self._listen()
        if not self._dialogue.paused:
            self._last_ready = time.monotonic()
        elif time.monotonic() - self._last_ready > LONGEST_PAUSE_S:
            raise InserterError(
                f"The inserter on {self._address} has taken nothing for {LONGEST_PAUSE_S:g} s. Check that it has video."
            )
        return not self._dialogue.paused

    def send(self, pairs: bytes) -> None:
        with self._link_faults():
            self._port.write(self._dialogue.caption_data(pairs))

    def close(self) -> bool:
        """Give the line back to the programme's own captions. Return False if the link no longer allowed it."""
        if self._taken:
            with suppress(InserterError), self._link_faults():
                time.sleep(SETTLE_S)
                self._port.write(self._dialogue.release)
                time.sleep(SETTLE_S)  # not flush(), which can block for ever
                self._port.read(256)  # fails if a socket's other end has gone
                self._taken = False
        self._port.close()
        return not self._taken

    def _listen(self) -> bool:
        with self._link_faults():
            data = self._port.read(256)
        if refusal := self._dialogue.receive(data):
            raise InserterError(f"The inserter on {self._address} refused us ({refusal}). Check it and --protocol.")
        return bool(data)

    @contextmanager
    def _link_faults(self) -> Iterator[None]:
        try:
            yield
        except (OSError, termios.error) as error:
            raise InserterError(f"Lost the inserter on {self._address}. Check its power and cable.") from error


def _why_not_open(address: str, error: Exception) -> str:
    number = getattr(error, "errno", None)
    if number == errno.ENOENT:
        return f"There is no serial port {address}. Check the cable, and the name under /dev/serial/by-id."
    if number in (errno.EBUSY, errno.EWOULDBLOCK):
        return f"The serial port {address} is in use. Stop the other program first."
    if number == errno.EACCES:
        return f"No permission to use {address}. Add this user to the 'dialout' group."
    if "://" in address:
        return f"Cannot reach the inserter at {address} ({error.__context__ or error}). Check its address."
    return (
        f"Cannot use {address} as a serial port ({os.strerror(number) if number else 'it is not one'}). Check its name."
    )
