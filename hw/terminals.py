"""Pseudo-terminals for a real driver to open, with a thread that plays the device behind them."""

import os
import threading
import tty
from abc import ABC, abstractmethod
from typing import Self


class BehindTerminals(ABC):
    def __init__(self, count: int) -> None:
        self._terminals = [os.openpty() for _ in range(count)]  # our end, and the driver's
        self.ports = [os.ttyname(theirs) for _, theirs in self._terminals]
        for _, theirs in self._terminals:
            tty.setraw(theirs)
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()
        for terminal in self._terminals:
            for end in terminal:
                os.close(end)

    @abstractmethod
    def _serve(self) -> None:
        """Until `_stopping` is set."""
