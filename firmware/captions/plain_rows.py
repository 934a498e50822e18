"""The same rows as plain ASCII, for an inserter's real-time text mode, made from the 608 pairs.

An inserter that airs a word only at its space, or a row only at its end, would sit on the last words of
a sentence. So they are kept here, where they can still be erased, and pushed out after a short wait.
"""

import unicodedata
from os.path import commonprefix
from typing import Literal

from firmware.captions.characters import BASIC
from firmware.captions.codes import Command
from firmware.captions.reader import BaseRow, PairReader, Replacement
from firmware.captions.rows import MARKS
from firmware.captions.settings import CaptionSettings

PUSH_AFTER_FRAMES = {"letter": 3, "word": 3, "row": 30}
NEW_ROW, BACKSPACE = "\r", "\b"


class PlainRows:
    def __init__(self, settings: CaptionSettings, airs_by: Literal["letter", "word", "row"]) -> None:
        self._reader, self._depth, self._airs_by = PairReader(settings.channel), settings.rows, airs_by
        self._row = ""  # as it should be
        self._sent = ""  # as the inserter has it
        self._idle_frames = 0
        self._showing = False
        self.base_row = settings.base_row

    @property
    def is_holding(self) -> bool:
        return self._row.strip() != self._sent.strip()

    def convert(self, pair: bytes) -> str:
        """Call at every frame, with no pair if there is none."""
        self._idle_frames = 0 if pair else self._idle_frames + 1
        text = ""
        for stroke in self._reader.read(pair) if pair else []:
            match stroke:
                case str():
                    self._row += _plain(stroke)
                case Replacement():
                    pass  # its stand-in stays
                case BaseRow(number):
                    self.base_row = number
                case Command.BS:
                    self._row = self._row[:-1]
                case Command.DER:  # which we send only from the start of a row
                    self._row = ""
                case Command.CR:
                    text += self._end_row()
                case Command.EDM:  # no command for this is published, but empty rows push the others off
                    text += self._end_row() + NEW_ROW * (self._depth - 1) * self._showing
                    self._showing = False
        if self._idle_frames >= PUSH_AFTER_FRAMES[self._airs_by] and self.is_holding:
            return (
                self._end_row() if self._airs_by == "row" else self._send(self._row + " " * (self._airs_by == "word"))
            )
        if self._airs_by == "letter":
            return text + self._send(self._row)
        whole_words = self._row[: self._row.rfind(" ") + 1]
        return text + (
            self._send(whole_words) if self._airs_by == "word" and len(whole_words) > len(self._sent) else ""
        )

    def _end_row(self) -> str:
        # By rows, the rest of one that was pushed out early starts the next, less any mark that it began with.
        row = self._row.lstrip(f" {MARKS}") if self._airs_by == "row" else self._row
        text = self._send(row) if self.is_holding else ""
        text += NEW_ROW * bool(self._sent)
        self._row = self._sent = ""
        return text

    def _send(self, row: str) -> str:
        same = len(commonprefix([self._sent, row]))  # noqa: RUF071 - letter by letter is what is wanted
        text, self._sent = BACKSPACE * (len(self._sent) - same) + row[same:], row
        self._showing |= bool(row)
        return text


def _plain(character: str) -> str:
    """Accents are dropped, and so is what Line 21 would show as another sign."""
    letter = "#" if character == "♪" else unicodedata.normalize("NFKD", character)[0]
    return letter if letter.isascii() and letter in BASIC else " "
