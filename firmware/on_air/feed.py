"""Audio read by a thread, so that the live loop never waits for a disk or a pipe."""

import queue
import threading
from collections.abc import Iterable

from decoder_core.network.sizes import SAMPLE_RATE_HZ, Floats

READ_AHEAD_BLOCKS = 64  # when they are all read, the thread waits
MOST_BLOCKS_AHEAD = 30  # enough for the decoder to take its longest step


class Feed:
    def __init__(self, blocks: Iterable[Floats], *, is_recording: bool) -> None:
        """A recording is played in real time. A pipe sets its own pace."""
        self._is_recording = is_recording
        self.ended = False
        self.error: Exception | None = None  # why it ended, if not because it was over
        self._queue: queue.Queue[Floats | None] = queue.Queue(READ_AHEAD_BLOCKS)
        self._next: Floats | None = None
        self._taken_samples = 0
        self._idle_s = 0.0
        threading.Thread(target=self._read, args=(blocks,), daemon=True).start()

    def take(self, elapsed_s: float, *, hungry: bool) -> list[Floats]:
        """The audio due by now. A pipe that is ahead of the clock gives more only while the box is `hungry`,
        so it is slowed down, never dropped."""
        if not self._is_recording and self.is_starved:  # a pipe is owed nothing for the time that it gave nothing
            self._idle_s = max(self._idle_s, elapsed_s - self._taken_samples / SAMPLE_RATE_HZ)
        taken: list[Floats] = []
        while (block := self._peek()) is not None:
            due = (self._taken_samples + len(block)) / SAMPLE_RATE_HZ <= elapsed_s - self._idle_s
            if not due and (self._is_recording or not hungry or len(taken) >= MOST_BLOCKS_AHEAD):
                break
            taken.append(block)
            self._next, self._taken_samples = None, self._taken_samples + len(block)
        return taken

    @property
    def is_starved(self) -> bool:
        return self._peek() is None and not self.ended

    def _peek(self) -> Floats | None:
        if self._next is None and not self._queue.empty():
            self._next = self._queue.get()
            self.ended = self._next is None
        return self._next

    def _read(self, blocks: Iterable[Floats]) -> None:
        try:
            for block in blocks:
                self._queue.put(block)
        except Exception as error:  # the live loop raises it, once what came before has aired
            self.error = error
        self._queue.put(None)
