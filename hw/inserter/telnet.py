"""Telnet with every option declined (RFC 854). No I/O."""

import re

DECLINES = {0xFD: b"\xff\xfc", 0xFB: b"\xff\xfe"}  # DO gets WONT, and WILL gets DONT
_COMMAND = re.compile(rb"\xff(?:[\xfb-\xfe].|\xfa.*?\xff\xf0|[^\xfa-\xfe])", re.DOTALL)
LONGEST_COMMAND = 256


def escaped(data: bytes) -> bytes:
    return data.replace(b"\xff", b"\xff\xff").replace(b"\r", b"\r\0")


class TelnetReader:
    def __init__(self) -> None:
        self._unfinished = b""

    def receive(self, received: bytes) -> tuple[bytes, bytes]:
        """The data, and what to answer."""
        rest, data, answer = self._unfinished + received, b"", b""
        while rest:
            plain, marker, after = rest.partition(b"\xff")
            data, rest = data + plain, marker + after
            if not (found := _COMMAND.match(rest)):
                break
            if found[0][1] in DECLINES:
                answer += DECLINES[found[0][1]] + found[0][2:]
            data, rest = data + b"\xff" * (found[0] == b"\xff\xff"), rest[found.end() :]
        self._unfinished = rest if len(rest) <= LONGEST_COMMAND else b""
        return data.replace(b"\0", b""), answer
