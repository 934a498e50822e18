"""Log lines leave through a queue and a thread, so a terminal or a log that blocks cannot freeze the captions."""

import logging
import os
import queue
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import QueueHandler

from firmware.supervision import systemd

MOST_WAITING = 1000  # later ones are dropped
LAST_WAIT_S = 1.0


class _DroppingHandler(QueueHandler):
    def enqueue(self, record: logging.LogRecord) -> None:
        with suppress(queue.Full):
            super().enqueue(record)


@contextmanager
def queued_messages() -> Iterator[None]:
    """Warnings and alarms go to standard error; the off-air preview goes to standard output."""
    records: queue.Queue[logging.LogRecord | None] = queue.Queue(MOST_WAITING)
    handler, logger = _DroppingHandler(records), logging.getLogger("firmware")
    writer = threading.Thread(target=_write, args=(records,), daemon=True)
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    writer.start()
    try:
        yield
    finally:
        logger.removeHandler(handler)
        with suppress(queue.Full):
            records.put_nowait(None)
        writer.join(LAST_WAIT_S)


def _write(records: queue.Queue[logging.LogRecord | None]) -> None:
    """Not through sys.stdout: Python could not exit while this thread, blocked, held its lock."""
    previewing = not systemd.is_journal(1)  # what is said off air must not be stored
    while record := records.get():
        if record.levelno > logging.INFO:
            _write_line(record.getMessage())
        elif previewing:
            try:
                os.write(1, record.getMessage().encode())
            except OSError as error:
                previewing = False
                _write_line(f"Cannot print the words: {error.strerror}. Check where standard output goes.")


def _write_line(line: str) -> None:
    with suppress(OSError):
        os.write(2, f"{line}\n".encode(errors="replace"))
