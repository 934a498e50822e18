"""The latest captions as numbered lines, and the screen that they would draw. No I/O."""

from collections import deque
from collections.abc import Iterable
from typing import get_args

from decoder_core.live.vocabulary import SENTENCE_ENDS
from firmware.captions.captioner import Captioner
from firmware.captions.codes import Channel
from firmware.captions.items import Caption, Edit
from firmware.captions.rows import unmarked
from firmware.captions.screen import Screen
from firmware.captions.settings import CaptionSettings
from firmware.captions.typography import spaced
from firmware.console.box import Json

KEPT_LINES = 12
LONGEST_LINE = 200


class RunningText:
    def __init__(self, settings: CaptionSettings) -> None:
        self._settings, self._lines, self._count, self._language = settings, deque([""], KEPT_LINES), 1, "fr"
        self._cleared = 0  # the lines before this one

    def add(self, captions: Iterable[Caption]) -> None:
        for word in (caption.content for caption in captions):
            if word == Edit.ERASE_WORD:
                if not self._lines[-1] and len(self._lines) > 1:
                    self._lines.pop()
                    self._count -= 1
                self._lines[-1] = self._lines[-1].rpartition(" ")[0]
            elif word == Edit.ERASE_MARK:
                self._lines[-1] = unmarked(self._lines[-1])
            elif word == Edit.CLEAR:
                self.clear()
            elif isinstance(word, Edit):
                self._new_line()
            else:
                if not word.continues and (
                    self._lines[-1].endswith(SENTENCE_ENDS) or len(self._lines[-1]) > LONGEST_LINE
                ):
                    self._new_line()
                self._lines[-1] += " " * bool(self._lines[-1] and not word.continues) + spaced(word, self._settings)
                self._language = word.language

    def clear(self) -> None:
        self._lines, self._cleared, self._count = deque([""], KEPT_LINES), self._count, self._count + 1

    def state(self) -> Json:
        numbers = {"first": self._count - len(self._lines), "cleared": self._cleared}
        return numbers | {"lines": list(self._lines), "language": self._language}

    def _new_line(self) -> None:
        if self._lines[-1]:
            self._lines.append("")
            self._count += 1


class Viewer:
    """It shows whichever channel the bytes are for."""

    def __init__(self) -> None:
        self._screens = [Screen(channel) for channel in get_args(Channel)]
        self._shown = self._screens[0]

    def receive(self, data: bytes) -> None:
        for screen in self._screens:
            before = list(screen.rows)
            for at in range(0, len(data), 2):
                screen.receive(data[at : at + 2])
            screen.history.clear()
            self._shown = screen if screen.rows != before and not any(self._shown.rows) else self._shown

    def state(self) -> Json:
        return {"rows": self._shown.rows, "base_row": self._shown.base_row}


class Rehearsal(Viewer):
    """Words that do not air go through a captioner all the same."""

    def __init__(self, settings: CaptionSettings) -> None:
        super().__init__()
        self._captioner, self._frame = Captioner(settings), 0

    def add(self, captions: Iterable[Caption]) -> None:
        self._captioner.add(captions)
        while self._captioner.is_sending:
            self._frame += 2
            self.receive(self._captioner.due(self._frame))


def plain_text_of(captions: Iterable[Caption]) -> str:
    words: list[str] = []
    for word in (caption.content for caption in captions):
        if not isinstance(word, Edit):
            words += ((words.pop() if word.continues and words else "") + word.text).split(" ")
        elif word == Edit.ERASE_WORD:
            del words[-1:]
        elif word == Edit.ERASE_MARK:
            words[-1:] = map(unmarked, words[-1:])
    return " ".join(words)
