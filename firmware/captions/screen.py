"""A viewer's screen, decoded from roll-up pairs."""

from firmware.captions.codes import COLUMNS, ROLL_UP, Channel, Command
from firmware.captions.reader import BaseRow, PairReader, Replacement, Stroke

_DEPTHS = {command: depth for depth, command in ROLL_UP.items()}


class Screen:
    def __init__(self, channel: Channel = "CC1") -> None:
        self.rows: list[str] = []  # the roll-up window, top first
        self.history: list[str] = []  # every row that has left the base row
        self.base_row = 15
        self._reader = PairReader(channel)
        self._cursor = 0  # it stays on the last column

    def receive(self, pair: bytes) -> None:
        """Two bytes without parity."""
        for stroke in self._reader.read(pair):
            if isinstance(stroke, Command) and stroke in _DEPTHS:
                self.rows = ([""] * 4 + self.rows)[-_DEPTHS[stroke] :]
            elif self.rows:
                self._draw(stroke)

    def _draw(self, stroke: Stroke) -> None:
        match stroke:
            case str():
                self._put(stroke)
                self._cursor = min(self._cursor + 1, COLUMNS - 1)
            case Replacement(character):
                self._cursor = max(self._cursor - 1, 0)
                self._draw(character)
            case BaseRow(number):
                self.base_row, self._cursor = number, 0
            case Command.BS if self._cursor:
                self._cursor -= 1
                self._put(" " if len(self.rows[-1]) > self._cursor + 1 else "")
            case Command.DER:
                self.rows[-1] = self.rows[-1][: self._cursor]
            case Command.CR | Command.EDM:
                self.history += filter(None, self.rows[-1:])
                self.rows = [*self.rows[1:], ""] if stroke == Command.CR else [""] * len(self.rows)
                self._cursor = 0

    def _put(self, character: str) -> None:
        self.rows[-1] = self.rows[-1][: self._cursor] + character + self.rows[-1][self._cursor + 1 :]
