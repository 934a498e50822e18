"""A serial port, a TCP socket or a Telnet session. No call here waits without a limit."""

import errno
import os
import re
import socket
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import serial

from hw.inserter import telnet
from hw.inserter.errors import InserterError
from hw.inserter.settings import LinkSettings
from hw.line21 import with_parity, without_parity

WRITE_TIMEOUT_S = 0.5
UNACKNOWLEDGED_MS = 3000
NETWORK_ADDRESS = re.compile(r"(socket|telnet)://([^/:@]+|\[[0-9a-fA-F:]+\]):(\d{1,5})")
HANDSHAKE_LINES = ("cts", "dsr", "cd")
LINES_DOWN_S = 2.0


def check_address(address: str) -> str:
    found = NETWORK_ADDRESS.fullmatch(address)
    is_no_path = "://" in address or re.fullmatch(r"[^/]+:\d+", address)
    if not address or (is_no_path and not (found and 0 < int(found[3]) < 65_536)):
        raise ValueError(
            f"'{address}' is no address of an inserter: give a serial port, socket://HOST:PORT or telnet://HOST:PORT"
        )
    return address


class Port:
    def __init__(self, address: str, settings: LinkSettings) -> None:
        """Open it and lock it. Replies are taken to be 7-bit."""
        self.address = address
        on_network = bool(NETWORK_ADDRESS.fullmatch(check_address(address)))
        # We set bit 7 ourselves: over 8N1 that is 7O1 bit for bit, on any UART.
        self._odd_parity = (settings.framing or ("8N1" if on_network else "7O1")) == "7O1"
        self._telnet = telnet.TelnetReader() if address.startswith("telnet://") else None
        try:
            self._port = serial.serial_for_url(
                address.replace("telnet://", "socket://"),
                settings.baud,
                timeout=0,
                write_timeout=WRITE_TIMEOUT_S,
                exclusive=True,
            )
        except (OSError, ValueError, termios.error) as error:
            raise InserterError(_why_not_open(address, error)) from error
        if on_network:
            with socket.socket(fileno=os.dup(self._port.fileno())) as link:
                link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                # Or a dead network would swallow captions for a quarter of an hour before saying so.
                link.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, UNACKNOWLEDGED_MS)
                link.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, True)
                for option in (socket.TCP_KEEPIDLE, socket.TCP_KEEPINTVL):
                    link.setsockopt(socket.IPPROTO_TCP, option, 1)
        self._lines_up_at: float | None = None

    def write(self, data: bytes) -> None:
        data = with_parity(data) if self._odd_parity else data
        with self._faults():
            self._port.write(telnet.escaped(data) if self._telnet else data)

    def read(self) -> bytes:
        """Whatever has arrived."""
        with self._faults():
            data = self._port.read(4096)
            if self._telnet:
                data, answer = self._telnet.receive(data)
                if answer:
                    self._port.write(answer)
        if self.has_handshake:
            self._lines_up_at = time.monotonic()
        elif self._lines_up_at and time.monotonic() - self._lines_up_at > LINES_DOWN_S:
            raise self._lost()
        return without_parity(data)

    @property
    def has_handshake(self) -> bool:
        """Where the cable carries these lines, their fall is the one sign that it has been pulled."""
        with suppress(OSError):
            return any(getattr(self._port, line) for line in HANDSHAKE_LINES)
        return False

    def close(self) -> None:
        with suppress(OSError, termios.error):
            self._port.reset_output_buffer()  # or the kernel would wait half a minute for it to drain
        self._port.close()

    def _lost(self) -> InserterError:
        return InserterError(f"Lost the inserter on {self.address}. Check its power and cable.")

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (OSError, termios.error) as error:
            raise self._lost() from error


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
