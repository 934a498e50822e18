"""The simulated inserter behind a pseudo-terminal, for the real driver to open."""

import os
import select
import termios
import threading
import time
import tty
from typing import Self

from hw.inserter.control_a import Protocol
from hw.inserter.simulated_encoder import SimulatedEncoder
from hw.line21 import FRAME_S, with_parity


class SimulatedInserter:
    """Set to 1200 baud, 7O1, as inserters leave the factory. Its times are `time.monotonic`."""

    def __init__(self, make: Protocol = "eeg") -> None:
        self.encoder = SimulatedEncoder(make)
        self._our_end, self._their_end = os.openpty()
        tty.setraw(self._their_end)
        self.port = os.ttyname(self._their_end)
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()
        os.close(self._our_end)
        os.close(self._their_end)

    def say(self, reply: bytes) -> None:
        os.write(self._our_end, with_parity(reply))

    def _serve(self) -> None:
        while True:
            readable, _, _ = select.select([self._our_end], [], [], FRAME_S)
            if not readable and self._stopping.is_set():
                return
            data = os.read(self._our_end, 4096) if readable else b""
            if data and termios.tcgetattr(self._their_end)[tty.OSPEED] != termios.B1200:
                self.encoder.faults.append("data at the wrong speed")
            else:
                self.say(self.encoder.receive(data, time.monotonic()))
