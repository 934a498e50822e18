"""Audio read by a thread, so that the live loop never waits for a disk, a pipe or a device."""

import queue
import threading
from collections.abc import Callable, Iterable

from decoder_core.network.sizes import FRAME_SAMPLES, SAMPLE_RATE_HZ, Floats
from firmware.audio.address import AudioKind

READ_AHEAD_BLOCKS = 64  # when they are all read, the thread waits
MOST_BLOCKS_AHEAD = 30  # enough for the decoder to take its longest step


class Feed:
    def __init__(self, blocks: Iterable[Floats], kind: AudioKind, wake: Callable[[], None] = lambda: None) -> None:
        """A file is played in real time. A device sets its own pace, and so, within limits, do the others."""
        self.kind, self._wake = kind, wake
        self.ended = False
        self.error: Exception | None = None  # why it ended, if not because it was over
        self._queue: queue.Queue[Floats | None] = queue.Queue(READ_AHEAD_BLOCKS)
        self._next: Floats | None = None
        self._due_to_s: float | None = None  # when the audio taken so far ends, by the clock
        self._reader = threading.Thread(target=self._read, args=(blocks,), daemon=True)

    def start(self) -> None:
        self._reader.start()

    def take(self, now_s: float, *, hungry: bool) -> list[Floats]:
        """The audio due by now. A pipe or a network that is ahead of the clock gives more only while the box
        is `hungry`, so it is slowed down, never dropped."""
        keeps_own_time = self.kind not in ("file", "none")
        if self._due_to_s is None or (keeps_own_time and self.is_starved):  # nothing is owed for a time with no audio
            self._due_to_s = now_s
        taken: list[Floats] = []
        while (block := self._peek()) is not None:
            ends_s = self._due_to_s + len(block) / SAMPLE_RATE_HZ
            may_hurry = self.kind == "device" or (keeps_own_time and hungry and len(taken) < MOST_BLOCKS_AHEAD)
            if ends_s > now_s and not may_hurry:
                break
            taken.append(block)
            # A lead is not carried forward, or a fast clock would in time be made to wait it all out.
            self._next, self._due_to_s = None, min(ends_s, now_s)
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
        count = 0
        try:
            for block in blocks:
                self._queue.put(block)
                frames, count = divmod(count + len(block), FRAME_SAMPLES)
                if frames:  # the decoder can do nothing with less
                    self._wake()
        except Exception as error:  # the live loop raises it, once what came before has aired
            self.error = error
        self._queue.put(None)
