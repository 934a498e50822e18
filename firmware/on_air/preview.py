"""What does not go on air shows only to whoever runs the box."""

import logging

from firmware.captions.items import Caption, Edit
from firmware.captions.rows import ERASURES, NEW_ROW, Rows
from firmware.captions.settings import CaptionSettings
from firmware.captions.typography import spaced

log = logging.getLogger(__name__)


class Preview:
    def __init__(self, settings: CaptionSettings) -> None:
        self._settings = settings
        self._rows = Rows()
        self._started = False

    def show(self, caption: Caption) -> None:
        if isinstance(caption.content, Edit) and caption.content in ERASURES:
            log.info("\b \b" * self._rows.take_back(caption.content))
        elif isinstance(caption.content, Edit):
            self._rows.close()
        elif placed := self._rows.place(spaced(caption.content, self._settings), caption.content.continues):
            log.info("%s", placed if self._started else placed.removeprefix(NEW_ROW))
            self._started = True

    def finish(self) -> None:
        if self._started:
            log.info(NEW_ROW)
