"""A respeaker's voice, in WAV files of a few minutes. Any thread may add to it; one thread calls `save`."""

import shutil
import uuid
import wave
from collections import deque
from contextlib import ExitStack, suppress
from pathlib import Path

from decoder_core.network.sizes import SAMPLE_RATE_HZ, Floats
from firmware.audio.pcm import bytes_of, wav_writer
from firmware.store.as_aired import AsAired

LONGEST_FILE_S = 300
GAP_S = 0.5
MOST_UNSAVED_BLOCKS = 1000  # past this the oldest are lost
LEAST_FREE_BYTES = 1_000_000_000  # under this, recordings make way for the log


class Recorder:
    def __init__(self, folder: Path, log: AsAired) -> None:
        self._folder, self._log = folder, log
        self._blocks: deque[tuple[str, float, Floats]] = deque(maxlen=MOST_UNSAVED_BLOCKS)
        self._open_files = ExitStack()
        self._file: wave.Wave_write | None = None
        self._respeaker, self._heard_to_s = "", 0.0

    def add(self, respeaker: str, samples: Floats, now_s: float) -> None:
        self._blocks.append((respeaker, now_s, samples))

    def save(self) -> None:
        blocks = [self._blocks.popleft() for _ in range(len(self._blocks))]
        if not self._make_room() or not blocks:
            self.close()
            return
        try:
            for block in blocks:
                self._write(*block)
        except OSError:
            self.close()
            raise

    def close(self) -> None:
        self._file = None
        with suppress(OSError):
            self._open_files.close()

    def _write(self, respeaker: str, at_s: float, samples: Floats) -> None:
        goes_on = respeaker == self._respeaker and at_s - self._heard_to_s < GAP_S
        if not (self._file and goes_on and self._file.getnframes() < LONGEST_FILE_S * SAMPLE_RATE_HZ):
            self.close()
            path = self._folder / f"{self._next_number():09}-{uuid.uuid4().hex[:8]}.wav"
            path.touch(0o600)
            unbuffered = self._open_files.enter_context(path.open("wb", 0))
            self._file = self._open_files.enter_context(wav_writer(unbuffered))
            self._log.recording(path.name, respeaker, at_s - len(samples) / SAMPLE_RATE_HZ)
        self._respeaker, self._heard_to_s = respeaker, at_s
        self._file.writeframes(bytes_of(samples))  # and its header

    def _files(self) -> list[Path]:
        """Oldest first. They are numbered, since the clock may be wrong."""
        return sorted(self._folder.glob(f"{'[0-9]' * 9}-*.wav"))

    def _next_number(self) -> int:
        return max((int(path.name[:9]) for path in self._files()), default=0) + 1

    def _make_room(self) -> bool:
        """Return whether there is room to record."""
        if shutil.disk_usage(self._folder).free >= LEAST_FREE_BYTES:
            return True
        self.close()
        for path in self._files():
            path.unlink()
            self._log.recording_deleted(path.name)
            if shutil.disk_usage(self._folder).free >= LEAST_FREE_BYTES:
                return True
        return False
