"""The respeaker's headset, kept playing."""

import sys
import threading

from firmware.audio.helper import Helper
from hw.sound.headset import HeadsetSettings


class Headset:
    def __init__(self, settings: HeadsetSettings) -> None:
        self._helper = Helper([sys.executable, "-m", "hw.sound.headset", settings.model_dump_json()])
        self._has_failed = False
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
        self._helper.say(tone)

    def close(self) -> None:
        self._helper.close()

    def _run(self) -> None:
        while not self._helper.is_closed:
            for _ in self._helper.run_once():
                pass
            self._has_failed = True
