"""Why a box stops before its audio ends: a signal, or a thread that has failed."""

import signal
import threading
from typing import Self

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)


class Stop(threading.Event):
    """A box that has lost a thread may look healthy and do nothing, so it stops and is restarted."""

    def __enter__(self) -> Self:
        self.signal: int | None = None
        self.failure: BaseException | None = None
        self._earlier_handlers = {number: signal.getsignal(number) for number in STOP_SIGNALS}
        self._earlier_hook, threading.excepthook = threading.excepthook, self._note_failure
        return self

    def __exit__(self, *_: object) -> None:
        threading.excepthook = self._earlier_hook
        for number, handler in self._earlier_handlers.items():
            signal.signal(number, handler)
        if self.failure:
            raise self.failure

    def catch_signals(self) -> None:
        for number in STOP_SIGNALS:
            signal.signal(number, self._note_signal)

    def _note_signal(self, number: int, _frame: object) -> None:
        self.signal = number
        self.set()

    def _note_failure(self, failure: threading.ExceptHookArgs) -> None:
        self.failure = self.failure or failure.exc_value
        self.set()
