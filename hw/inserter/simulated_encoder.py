"""A Control-A inserter as its manuals describe it, which notes everything that a real one would mishandle. No I/O.

It shares no table with the driver, so a mistake there shows here.
"""

import re
from dataclasses import dataclass

from hw.line21 import FRAME_S, is_code

NEARLY_FULL_PAIRS = 8
CAPACITY_PAIRS = 16
PASS_THROUGH = {"eeg": r"3 2 F([12])", "evertz": r"3 2 F([12])", "ultech": r"3 2 O([02])"}
REAL_TIME = {
    "eeg": r"2 cc([1-4]) [2-4] b(?:[2-9]|1[0-5]) word",
    "evertz": r"2 C([1-4]) [2-4] B(?:[2-9]|1[0-5])",
    "ultech": r"2 O([02]) C[12] [2-4]",
}
UPSTREAM_ON = {"eeg": r"(?!)", "evertz": r"7 F([12])", "ultech": r"7 O([02]) C[12]"}
ECHO = {"eeg": r"5 CC[1-4] O", "evertz": r"5 F[12] O", "ultech": r"(?!)"}


@dataclass(frozen=True)
class ReceivedPair:
    pair: bytes  # without parity
    field: int
    received_s: float


class SimulatedEncoder:
    def __init__(self, make: str, odd_parity: bool = True) -> None:
        self._make, self._odd_parity = make, odd_parity
        self._prompt = b"\r\n" if make == "ultech" else b"*"
        self._commands: dict[bool, str | None] = {False: None, True: None}  # by whether it is the monitor's port
        self._first_byte: int | None = None
        self._busy_until_s = 0.0
        self._sent_xoff = self._echoing = self._in_text_mode = False
        self._unaired_text = ""
        self._echo = b""
        self.field: int | None = None  # while in a caption mode
        self.blocked_fields: set[int] = set()  # those whose upstream captions do not pass
        self.held_by_another_port = self.in_bypass = self.is_stuck = False
        self.has_video = True
        self.pairs: list[ReceivedPair] = []
        self.rows = [""]  # what text mode has aired
        self.obeyed: list[str] = []
        self.faults: list[str] = []

    def receive(self, data: bytes, now_s: float, on_monitor: bool = False) -> bytes:
        """Return the reply. Call with no data now and then, so that it can send XON and its echo."""
        if self.is_stuck and not on_monitor:
            self._sent_xoff = True
            return b"\x13" * len(data)
        reply = b"".join(self._receive_byte(byte, now_s, on_monitor) for byte in data)
        if on_monitor:
            reply, self._echo = reply + self._echo, b""
        elif self._sent_xoff and self._busy_until_s <= now_s:
            self._sent_xoff, reply = False, b"\x11" + reply
        return reply

    def _receive_byte(self, byte: int, now_s: float, on_monitor: bool) -> bytes:
        if byte.bit_count() % 2 == 0 if self._odd_parity else byte > 0x7F:
            return self._fault(f"wrong framing in byte {byte:02x}")
        byte &= 0x7F
        if on_monitor and byte == (0x07 if self._make == "evertz" else 0x03):
            self._echoing = False
            return self._prompt
        if byte == 0x03:
            return self._leave_mode(now_s)
        if self.field and not on_monitor:
            return self._text_byte(byte) if self._in_text_mode else self._caption_byte(byte, self.field, now_s)
        command = self._commands[on_monitor]
        if byte == 0x01:
            self._commands[on_monitor] = ""
        elif byte == 0x0D and (command is not None or self._make == "ultech"):
            self._commands[on_monitor] = None
            return self._obey(command) if command else b""
        elif command is None:
            return self._fault(f"byte {byte:02x} outside any mode")
        else:
            self._commands[on_monitor] = command + chr(byte)
        return b""

    def _obey(self, command: str) -> bytes:
        def field_in(table: dict[str, str], of_channel: bool = False) -> int | None:
            if not (match := re.fullmatch(table[self._make], command)):
                return None
            number = int(match[1])
            return number // 2 + 1 if self._make == "ultech" else (number + 1) // 2 if of_channel else number

        self.obeyed.append(command)
        if command == "S" and self._make != "ultech":
            return b"Bypass ON\r\n*" if self.in_bypass else b"Bypass OFF\r\n*"
        if command == "b" and self._make == "eeg":
            return b"Video Present\r\n*" if self.has_video else b"No Video Present\r\n*"
        if self.held_by_another_port:
            return b"E9\r\n"
        if field := field_in(PASS_THROUGH) or field_in(REAL_TIME, of_channel=True):
            self.field, self._in_text_mode = field, command[0] == "2"
            self.blocked_fields.add(field)
        elif field := field_in(UPSTREAM_ON):
            self.blocked_fields.discard(field)
        elif re.fullmatch(ECHO[self._make], command):
            self._echoing = True
        else:
            return self._fault(f"unknown command {command!r}") + (b"\r\n1" if self._make == "ultech" else b"E1\r\n")
        return self._prompt

    def _leave_mode(self, now_s: float) -> bytes:
        if self._busy_until_s > now_s or self._first_byte is not None or self._unaired_text:
            self._fault("left a mode with data not yet aired")
        if self.field and (self._make == "eeg" or (self._make == "evertz" and self._in_text_mode)):
            self.blocked_fields.discard(self.field)
        self.field = self._commands[False] = self._first_byte = None
        return self._prompt

    def _text_byte(self, byte: int) -> bytes:
        if byte == 0x08 and self._make != "ultech":
            if self._unaired_text:
                self._unaired_text = self._unaired_text[:-1]
            else:
                self.rows[-1] = self.rows[-1][:-1]
        elif byte != 0x0D and not 0x20 <= byte < 0x7F:
            return self._fault(f"byte {byte:02x} in text mode")
        else:
            self._unaired_text += chr(byte).strip("\r")
            if byte == 0x0D or self._make == "evertz" or (self._make == "eeg" and byte == 0x20):
                self.rows[-1] += self._unaired_text
                self._put_out(self._unaired_text.encode())
                self._unaired_text = ""
            if len(self.rows[-1].rstrip()) > 32:
                self._fault("a row of over 32 columns")
            self.rows += [""] * (byte == 0x0D)
        return b""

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
        self._put_out(bytes([first, byte]))
        self._sent_xoff |= waiting_pairs > NEARLY_FULL_PAIRS
        return b"\x13" if waiting_pairs > NEARLY_FULL_PAIRS else b""

    def _put_out(self, data: bytes) -> None:
        if self._echoing and self.has_video:
            self._echo += data

    def _fault(self, description: str) -> bytes:
        self.faults.append(description)
        return b""
