"""The Control-A dialogue with an inserter. No I/O.

We use pass-through at level 2: the inserter keeps both bytes of a code in one frame and changes
nothing else. Its text mode takes only ASCII, and levels 3 and 4 may drop or repeat French letters.
"""

import re
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from hw.line21 import with_parity, without_parity

Protocol = Literal["eeg", "evertz"]
Command = Annotated[str, Field(pattern=r"^[ -~]{1,40}$")]

LEAVE_MODE = b"\x03"
XON, XOFF = b"\x11", b"\x13"
HELD_ELSEWHERE = "9"
REFUSALS = {
    "1": "unknown command",
    "2": "bad parameter",
    "6": "out of memory",
    HELD_ELSEWHERE: "another port holds the captions",
}


class InserterError(Exception):
    """The message is one line: the cause, then the next step."""


@dataclass(frozen=True)
class Profile:
    take: str
    restore: str | None  # for inserters that go on blocking upstream captions after pass-through


PROFILES: dict[Protocol, Profile] = {
    "eeg": Profile(take="3 2 F{field}", restore=None),
    "evertz": Profile(take="3 2 F{field}", restore="7 F{field}"),
}


class LinkSettings(BaseModel, frozen=True, extra="forbid"):
    baud: int = Field(default=1200, ge=1200, le=115_200)
    framing: Literal["7O1", "8N1"] | None = None  # by default 7O1 on a serial port, and 8N1 on a network
    take_command: Command | None = None
    restore_command: Command | Literal[""] | None = None
    refusal_pattern: re.Pattern[str] = re.compile(r"\bE(\d)\b")
    reply_wait_s: float = Field(default=0.5, gt=0, le=10)


class Dialogue:
    def __init__(self, protocol: Protocol, field: int, settings: LinkSettings, odd_parity: bool) -> None:
        """With `odd_parity` we set bit 7 ourselves: over 8N1 that is 7O1 bit for bit, on any UART."""
        profile = PROFILES[protocol]
        self._framed = with_parity if odd_parity else without_parity
        self._refusal_pattern = settings.refusal_pattern
        self._replies = ""
        self.leave = self._framed(LEAVE_MODE)
        self.take = self._command(settings.take_command or profile.take, field)
        restore = profile.restore if settings.restore_command is None else settings.restore_command
        self.release = self.leave + self._command(restore, field)
        self.paused = False

    def caption_data(self, pairs: bytes) -> bytes:
        if len(pairs) % 2 or any(0 < byte < 0x10 or byte > 0x7F for byte in pairs):
            raise ValueError(f"not whole 7-bit caption pairs, and might act as a command: {pairs.hex(' ')}")
        return self._framed(pairs)

    def receive(self, data: bytes) -> str | None:
        """Take what the inserter sent; return its reason if it refused something."""
        data = without_parity(data)
        # Flow control counts in this direction only: in ours, the same two bytes begin French letters.
        if XON in data or XOFF in data:
            self.paused = data.rfind(XOFF) > data.rfind(XON)
        self._replies = self._replies[-16:] + data.translate(None, XON + XOFF).decode("ascii")
        refusal = self._refusal_pattern.search(self._replies)
        if not refusal:
            return None
        self._replies = ""
        reply = refusal[0].strip()
        if reply.endswith(HELD_ELSEWHERE):
            self.release = self.leave  # restoring upstream captions would cut off whoever holds them
        return f"{reply}, {REFUSALS.get(reply[-1:], 'see its manual')}"

    def _command(self, template: str | None, field: int) -> bytes:
        return self._framed(f"\x01{template.replace('{field}', str(field))}\r".encode()) if template else b""
