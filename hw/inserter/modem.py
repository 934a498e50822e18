"""Calls through a Hayes modem."""

import re
import time

from hw.inserter.errors import InserterError
from hw.inserter.port import Port

GUARD_S = 1.1  # of silence around +++
ANSWER_S = 2.0
CALL_S = 60.0
NO_CARRIER = "NO CARRIER"
_RESULT = re.compile(r"(OK|CONNECT[^\r\n]*|BUSY|NO CARRIER|NO DIAL ?TONE|NO ANSWER|ERROR)\r\n")


def dial(port: Port, setup: str, number: str, leave: bytes) -> None:
    port.write(leave)  # if an earlier call is still up, what follows must not be taken for captions
    hang_up(port)
    if (result := _ask(port, setup, ANSWER_S)) != "OK":
        raise InserterError(f"The modem on {port.address} said {result} to {setup}. Check it and link.modem_setup.")
    if not (result := _ask(port, f"ATDT{number}", CALL_S)).startswith("CONNECT"):
        raise InserterError(f"The call to {number} failed: the modem said {result}. Check the line and link.dial.")


def hang_up(port: Port) -> None:
    time.sleep(GUARD_S)
    port.write(b"+++")
    time.sleep(GUARD_S)
    _ask(port, "ATH0", ANSWER_S)


def _ask(port: Port, order: str, wait_s: float) -> str:
    port.read()
    port.write(f"{order}\r".encode())
    reply, deadline = "", time.monotonic() + wait_s
    while time.monotonic() < deadline:
        time.sleep(0.02)
        reply = reply[-100:] + port.read().decode("ascii")
        if result := _RESULT.search(reply):
            return result[1]
    return "nothing"
