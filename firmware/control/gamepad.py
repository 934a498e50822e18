"""The gamepads, read by a thread."""

import threading
from collections import deque
from collections.abc import Callable

from hw.gamepad.buttons import Layout
from hw.gamepad.driver import Gamepads, Press

MOST_WAITING_PRESSES = 100  # past this the oldest are dropped


class GamepadReader:
    def __init__(self, layout: Layout | None, wake: Callable[[], None]) -> None:
        self.pads, self._wake = Gamepads(layout), wake
        self._presses: deque[Press] = deque(maxlen=MOST_WAITING_PRESSES)
        self._was_there = False
        threading.Thread(target=self._read, daemon=True).start()

    @property
    def fault(self) -> str | None:
        """A site that never had a pad does not miss one."""
        self._was_there |= bool(self.pads.names)
        return "Lost the gamepad. Wake it, or check its cable." if self._was_there and not self.pads.names else None

    def take(self) -> list[Press]:
        return [self._presses.popleft() for _ in range(len(self._presses))]

    def _read(self) -> None:
        while True:
            for press in self.pads.presses():
                self._presses.append(press)
                self._wake()
