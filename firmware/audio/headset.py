"""The respeaker's headset, kept playing."""

import base64
import queue
import sys
import threading
from contextlib import suppress

from firmware.audio.helper import Helper
from hw.sound.headset import HeadsetSettings

LINE_BYTES = 2560


class Headset:
    def __init__(self, settings: HeadsetSettings) -> None:
        self._helper = Helper([sys.executable, "-m", "hw.sound.headset", settings.model_dump_json()])
        self._has_failed = False
        self._lines: queue.Queue[str] = queue.Queue(50)
        threading.Thread(target=self._pass_on, daemon=True).start()
        threading.Thread(target=self._run, daemon=True).start()

    @property
    def is_playing(self) -> bool:
        return self._helper.is_flowing

    @property
    def fault(self) -> str | None:
        if self.is_playing or not self._has_failed:
            return None
        return f"The headset is silent. {self._helper.last_line or 'Check its cable.'}"

    def sound(self, tone: str) -> None:
        with suppress(queue.Full):
            self._lines.put_nowait(tone)

    def play(self, programme: bytes) -> None:
        """16 kHz samples from a partner."""
        with suppress(queue.Full):
            for at in range(0, len(programme), LINE_BYTES):
                self._lines.put_nowait("=" + base64.b64encode(programme[at : at + LINE_BYTES]).decode())

    def _pass_on(self) -> None:
        """In a thread, since the pipe could be full."""
        while True:
            self._helper.say(self._lines.get())

    def close(self) -> None:
        self._helper.close()

    def _run(self) -> None:
        while not self._helper.is_closed:
            for _ in self._helper.run_once():
                pass
            self._has_failed = True
