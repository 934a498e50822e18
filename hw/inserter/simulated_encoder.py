"""A Control-A inserter as its manuals describe it, which notes everything that a real one would mishandle. No I/O.

It shares no table with the driver, so a mistake there shows here.
"""

import re
from dataclasses import dataclass

from hw.inserter.control_a import Protocol
from hw.line21 import FRAME_S, is_code

NEARLY_FULL_PAIRS = 8
CAPACITY_PAIRS = 16


@dataclass(frozen=True)
class ReceivedPair:
    pair: bytes  # without parity
    field: int
    received_s: float


class SimulatedEncoder:
    def __init__(self, make: Protocol, odd_parity: bool = True) -> None:
        self._make, self._odd_parity = make, odd_parity
        self._command: str | None = None
        self._first_byte: int | None = None
        self._busy_until_s = 0.0
        self._sent_xoff = False
        self.field: int | None = None  # while in pass-through
        self.blocked_fields: set[int] = set()  # those whose upstream captions do not pass
        self.held_by_another_port = False
        self.pairs: list[ReceivedPair] = []
        self.faults: list[str] = []

    def receive(self, data: bytes, now_s: float) -> bytes:
        """Return the reply. Call with no data now and then, so that it can send XON."""
        reply = b"".join(self._receive_byte(byte, now_s) for byte in data)
        if self._sent_xoff and self._busy_until_s <= now_s:
            self._sent_xoff, reply = False, reply + b"\x11"
        return reply

    def _receive_byte(self, byte: int, now_s: float) -> bytes:
        if byte.bit_count() % 2 == 0 if self._odd_parity else byte > 0x7F:
            return self._fault(f"wrong framing in byte {byte:02x}")
        byte &= 0x7F
        if byte == 0x03:
            return self._leave_mode(now_s)
        if self.field:
            return self._caption_byte(byte, self.field, now_s)
        if byte == 0x01:
            self._command = ""
        elif self._command is None:
            return self._fault(f"byte {byte:02x} outside any mode")
        elif byte == 0x0D:
            command, self._command = self._command, None
            return self._obey(command)
        else:
            self._command += chr(byte)
        return b""

    def _obey(self, command: str) -> bytes:
        if self.held_by_another_port:
            return b"E9\r\n"
        if match := re.fullmatch(r"3 2 F([12])", command):
            self.field = int(match[1])
            self.blocked_fields.add(self.field)
        elif self._make == "evertz" and (match := re.fullmatch(r"7 F([12])", command)):
            self.blocked_fields.discard(int(match[1]))
        else:
            return self._fault(f"unknown command {command!r}") + b"E1\r\n"
        return b"*"

    def _leave_mode(self, now_s: float) -> bytes:
        if self._busy_until_s > now_s or self._first_byte is not None:
            self._fault("left pass-through with data not yet aired")
        if self._make == "eeg" and self.field:
            self.blocked_fields.discard(self.field)
        self.field = self._command = self._first_byte = None
        return b"*"

    def _caption_byte(self, byte: int, field: int, now_s: float) -> bytes:
        if 0 < byte < 0x10:
            return self._fault(f"control byte {byte:02x} among caption data")
        if self._first_byte is None:
            self._first_byte = byte
            return b""
        first, self._first_byte = self._first_byte, None
        if is_code(byte) or (is_code(first) and byte < 0x20):
            return self._fault(f"pair {first:02x} {byte:02x} splits a code")
        waiting_pairs = (self._busy_until_s - now_s) / FRAME_S
        if waiting_pairs > CAPACITY_PAIRS:
            return self._fault("buffer overflow")
        self._busy_until_s = max(self._busy_until_s, now_s) + FRAME_S
        self.pairs.append(ReceivedPair(bytes([first, byte]), field, now_s))
        self._sent_xoff |= waiting_pairs > NEARLY_FULL_PAIRS
        return b"\x13" if waiting_pairs > NEARLY_FULL_PAIRS else b""

    def _fault(self, description: str) -> bytes:
        self.faults.append(description)
        return b""
