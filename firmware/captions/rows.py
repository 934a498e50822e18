"""Where rows break.

A word is placed before its punctuation is known, so the last column is kept for a mark.
That also keeps extended letters out of it, where they would erase their neighbour.
"""

from collections.abc import Iterator

from firmware.captions.characters import NO_BREAK_SPACE
from firmware.captions.codes import COLUMNS

NEW_ROW = "\n"
MARKS = ".,?!:;"


class Rows:
    def __init__(self) -> None:
        self._used: int | None = None  # columns of the current row; None if there is no row to write on

    def close(self) -> None:
        self._used = None

    def place(self, word: str, continues: bool = False) -> str:
        """The characters to write for a word, with NEW_ROW wherever a row begins."""
        return "".join(self._continuation(word) if continues else self._word(word))

    def _word(self, word: str) -> Iterator[str]:
        if self._fits(f" {word}"):
            yield self._take(f" {word}")
            return
        while word:
            self._used = 0
            # A word longer than a row breaks after a hyphen, if it has one.
            cut = len(word) if self._fits(word) else word.rfind("-", 1, COLUMNS - 1) + 1 or COLUMNS - 1
            yield NEW_ROW + self._take(word[:cut])
            word = word[cut:].lstrip(NO_BREAK_SPACE)

    def _continuation(self, tail: str) -> Iterator[str]:
        tight = tail.lstrip(NO_BREAK_SPACE)
        if self._fits(tail) or self._fits(tight):
            yield self._take(tail if self._fits(tail) else tight)
        elif self._used is not None or tight.strip(MARKS):  # a mark alone on a cleared screen says nothing
            self.close()
            yield from self._word(tight)

    def _fits(self, text: str) -> bool:
        return self._used is not None and self._used + len(text) <= COLUMNS - (text[-1:] not in MARKS)

    def _take(self, text: str) -> str:
        self._used = (self._used or 0) + len(text)
        return text
