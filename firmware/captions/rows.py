"""Where rows break.

A word is placed before its punctuation is known, so the last column is kept for a mark.
That also keeps extended letters out of it, where they would erase their neighbour.
"""

from collections.abc import Iterator

from firmware.captions.characters import NO_BREAK_SPACE
from firmware.captions.codes import COLUMNS
from firmware.captions.items import Edit

NEW_ROW = "\n"
MARKS = ".,?!:;"
ERASURES = (Edit.ERASE_WORD, Edit.ERASE_MARK)


def unmarked(text: str) -> str:
    return text.rstrip(MARKS + NO_BREAK_SPACE)


class Rows:
    def __init__(self) -> None:
        self.current: str | None = None  # None if there is no row to write on

    def close(self) -> None:
        self.current = None

    def place(self, word: str, continues: bool = False) -> str:
        """The characters to write for a word, with NEW_ROW wherever a row begins."""
        return "".join(self._continuation(word) if continues else self._word(word))

    def take_back(self, erasure: Edit) -> int:
        """Return how many columns that frees. A row that has rolled up is out of reach."""
        if not self.current:
            return 0
        before = self.current
        self.current = unmarked(before) if erasure == Edit.ERASE_MARK else before.rpartition(" ")[0]
        return len(before) - len(self.current)

    def _word(self, word: str) -> Iterator[str]:
        spaced = f" {word}" if self.current else word
        if self._fits(spaced):
            yield self._take(spaced)
            return
        while word:
            self.current = ""
            # A word longer than a row breaks after a hyphen, if it has one.
            cut = len(word) if self._fits(word) else word.rfind("-", 1, COLUMNS - 1) + 1 or COLUMNS - 1
            yield NEW_ROW + self._take(word[:cut])
            word = word[cut:].lstrip(NO_BREAK_SPACE)

    def _continuation(self, tail: str) -> Iterator[str]:
        tight = tail.lstrip(NO_BREAK_SPACE)
        if not self.current and not tight.strip(MARKS):  # a mark alone on a row says nothing
            return
        if self._fits(tail) or self._fits(tight):
            yield self._take(tail if self._fits(tail) else tight)
        else:
            self.close()
            yield from self._word(tight)

    def _fits(self, text: str) -> bool:
        return self.current is not None and len(self.current + text) <= COLUMNS - (text[-1:] not in MARKS)

    def _take(self, text: str) -> str:
        self.current = (self.current or "") + text
        return text
