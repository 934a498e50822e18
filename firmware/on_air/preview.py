"""The output of a box that is off air: words go to whoever runs it, and nothing to the inserter."""

import logging

from decoder_core.live.words import Word
from firmware.captions.rows import NEW_ROW, Rows
from firmware.captions.typography import spaced
from firmware.settings import Settings

log = logging.getLogger(__name__)


class Preview:
    has_room = True

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._rows = Rows()
        self._started = False

    def add(self, words: list[Word]) -> None:
        for word in words:
            placed = self._rows.place(spaced(word, self._settings.captions), word.continues)
            log.info("%s", placed if self._started else placed.removeprefix(NEW_ROW))
            self._started = True

    def tick(self) -> None:
        """Words are shown as they come, so frames do not matter."""

    def finish(self, hurry: bool) -> None:
        if self._started:
            log.info(NEW_ROW)

    def close(self) -> None:
        """There is nothing to release."""
