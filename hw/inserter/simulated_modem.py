"""A Hayes modem with a simulated inserter at the far end of its line. No I/O."""

import re

from hw.inserter.simulated_encoder import SimulatedEncoder
from hw.line21 import without_parity

GUARD_S = 1.0


class SimulatedModem:
    def __init__(self, number: str, encoder: SimulatedEncoder) -> None:
        self._number, self._encoder = number, encoder
        self._line = ""
        self._heard_at = 0.0
        self._escaping = self._passes_data = False
        self._eats_flow_control = True  # until AT&K0
        self.in_call = self.is_busy = self.cut_off = False

    def receive(self, data: bytes, now_s: float) -> bytes:
        quiet_s, self._heard_at = now_s - self._heard_at, now_s if data else self._heard_at
        if self.cut_off and self.in_call:
            self.cut_off = self.in_call = self._passes_data = False
            return b"\r\nNO CARRIER\r\n"
        if not self._passes_data:
            *orders, self._line = (self._line + without_parity(data).decode()).split("\r")
            return b"".join(
                f"\r\n{self._obey(order[order.index('AT') :])}\r\n".encode() for order in orders if "AT" in order
            )
        if self._escaping and quiet_s >= GUARD_S:
            self._escaping = self._passes_data = False
            return b"\r\nOK\r\n" + self.receive(data, now_s)
        if data:
            self._escaping = without_parity(data) == b"+++" and quiet_s >= GUARD_S
        if self._escaping and not self._encoder.field:
            return b""  # they reach the far end too, where they matter only in a caption mode
        eaten = b"\x11\x13\x91\x93" if self._eats_flow_control else b""
        return self._encoder.receive(data.translate(None, eaten), now_s)

    def _obey(self, order: str) -> str:
        if order == "ATH0":
            self.in_call = False
        elif order.startswith("ATDT"):
            if self.in_call:
                return "ERROR"
            if self.is_busy or order[4:] != self._number:
                return "BUSY" if self.is_busy else "NO ANSWER"
            self.in_call = self._passes_data = True
            return "CONNECT 1200"
        elif re.fullmatch(r"AT(?:[EV][01]|&[KCD]\d)*", order):
            self._eats_flow_control &= "&K0" not in order
        else:
            return "ERROR"
        return "OK"
