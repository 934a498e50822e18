"""Words to roll-up captions: single bytes for basic characters, and two-byte codes for the rest."""

from firmware.captions import characters
from firmware.captions.codes import COLUMNS, ROLL_UP, ROW_PREAMBLES, Command, command_code, on_channel
from firmware.captions.items import Edit
from firmware.captions.rows import ERASURES, NEW_ROW, Rows
from firmware.captions.settings import CaptionSettings


class RollUp:
    def __init__(self, settings: CaptionSettings) -> None:
        self._channel = settings.channel
        self._rows = Rows()
        self._last_unit = b""
        self._mode = command_code(ROLL_UP[settings.rows], self._channel)
        self.move(settings.base_row)

    def write(self, text: str, continues: bool = False) -> list[bytes]:
        words = filter(None, characters.displayable(text).split(" "))
        placed = "".join(self._rows.place(word, continues and number == 0) for number, word in enumerate(words))
        return self._units(placed)

    def _units(self, placed: str) -> list[bytes]:
        units: list[bytes] = []
        for unit in (unit for character in placed for unit in self._encode(character)):
            if len(unit) == 2 and unit == self._last_unit:
                units.append(self._mode)  # changes nothing, but keeps "♪♪" from passing for a repeat
            units.append(unit)
            self._last_unit = unit
        return units

    def edit(self, edit: Edit) -> list[bytes]:
        if edit in ERASURES:
            was_full = len(self._rows.current or "") == COLUMNS
            backspaces = [command_code(Command.BS, self._channel)] * self._rows.take_back(edit)
            if not was_full:
                return backspaces
            # Decoders differ on a backspace from the last column, so the row is written again.
            return [self._position, command_code(Command.DER, self._channel), *self._units(self._rows.current or "")]
        self._rows.close()
        return [command_code(Command.EDM, self._channel)] if edit == Edit.CLEAR else []

    def move(self, base_row: int) -> list[bytes]:
        """The codes that carry what is on the screen there. They leave the cursor in column 1, so the row ends."""
        self._position = on_channel(ROW_PREAMBLES[base_row], self._channel)
        self._rows.close()
        return [self._mode, self._position]

    def _encode(self, character: str) -> list[bytes]:
        if character == NEW_ROW:  # every row restates its mode and place, for a viewer who has just tuned in
            return [self._mode, command_code(Command.CR, self._channel), self._position]
        return [on_channel(unit, self._channel) if len(unit) == 2 else unit for unit in characters.encode(character)]
