"""Words to roll-up captions: single bytes for basic characters, and two-byte codes for the rest."""

from firmware.captions import characters
from firmware.captions.codes import ROLL_UP, ROW_PREAMBLES, Command, command_code, on_channel
from firmware.captions.rows import NEW_ROW, Rows
from firmware.captions.settings import CaptionSettings


class RollUp:
    def __init__(self, settings: CaptionSettings) -> None:
        self._channel = settings.channel
        self._rows = Rows()
        self._last_unit = b""
        # Every row restates its mode and place, for a viewer who has just tuned in.
        self._row_start = [
            command_code(ROLL_UP[settings.rows], self._channel),
            command_code(Command.CR, self._channel),
            on_channel(ROW_PREAMBLES[settings.base_row], self._channel),
        ]

    def write(self, text: str, continues: bool = False) -> list[bytes]:
        words = filter(None, characters.displayable(text).split(" "))
        placed = "".join(self._rows.place(word, continues and number == 0) for number, word in enumerate(words))
        units: list[bytes] = []
        for unit in (unit for character in placed for unit in self._encode(character)):
            if len(unit) == 2 and unit == self._last_unit:
                units.append(self._row_start[0])  # changes nothing, but keeps "♪♪" from passing for a repeat
            units.append(unit)
            self._last_unit = unit
        return units

    def erase(self) -> list[bytes]:
        self._rows.close()
        return [command_code(Command.EDM, self._channel)]

    def _encode(self, character: str) -> list[bytes]:
        if character == NEW_ROW:
            return self._row_start
        return [on_channel(unit, self._channel) if len(unit) == 2 else unit for unit in characters.encode(character)]
