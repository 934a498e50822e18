"""The simulated inserter behind pseudo-terminals, for the real driver to open."""

import os
import select
import termios
import time
import tty

from hw.inserter.simulated_encoder import SimulatedEncoder
from hw.inserter.simulated_modem import SimulatedModem
from hw.line21 import FRAME_S, with_parity
from hw.terminals import BehindTerminals


class SimulatedInserter(BehindTerminals):
    """Set to 1200 baud, 7O1, as inserters leave the factory. Its times are `time.monotonic`."""

    def __init__(self, make: str = "eeg", telephone_number: str | None = None) -> None:
        self.encoder = SimulatedEncoder(make)
        self.modem = SimulatedModem(telephone_number, self.encoder) if telephone_number else None
        self.cable_is_pulled = False  # at the inserter's end, so the port stays open
        super().__init__(2)
        (self._end, self._their_end), (self._monitor_end, _) = self._terminals
        self.port, self.monitor_port = self.ports

    def say(self, reply: bytes) -> None:
        os.write(self._end, with_parity(reply))

    def _serve(self) -> None:
        while True:
            readable, _, _ = select.select([self._end, self._monitor_end], [], [], FRAME_S)
            if not readable and self._stopping.is_set():
                return
            data, watched = (os.read(end, 4096) if end in readable else b"" for end in (self._end, self._monitor_end))
            if data and termios.tcgetattr(self._their_end)[tty.OSPEED] != termios.B1200:
                self.encoder.faults.append("data at the wrong speed")
            elif not self.cable_is_pulled:
                self.say((self.modem or self.encoder).receive(data, time.monotonic()))
            os.write(self._monitor_end, with_parity(self.encoder.receive(watched, time.monotonic(), on_monitor=True)))
