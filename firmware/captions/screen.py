"""A viewer's screen, decoded from roll-up pairs. It knows the codes that we send, and passes over the others."""

from firmware.captions.characters import BASIC, EXTENDED, SPECIAL
from firmware.captions.codes import COLUMNS, ROLL_UP, SECOND_CHANNEL_BIT, Channel, Command, command_code, on_channel
from hw.line21 import is_code

_BASIC = {code[0]: character for character, code in BASIC.items()}


class Screen:
    def __init__(self, channel: Channel = "CC1") -> None:
        self.rows: list[str] = []  # the roll-up window, top first
        self.history: list[str] = []  # every row that has left the base row
        self._channel_bit = on_channel(b"\0\0", channel)[0]
        self._special = {on_channel(code, channel): character for character, code in SPECIAL.items()}
        self._extended = {on_channel(code, channel): character for character, code in EXTENDED.items()}
        self._commands = {command_code(command, channel): command for command in Command}
        self._depths = {command: depth for depth, command in ROLL_UP.items()}
        self._previous = b""
        self._selected = False

    def receive(self, pair: bytes) -> None:
        """Two bytes without parity."""
        repeated = is_code(pair[0]) and pair == self._previous
        self._previous = b"" if repeated else pair
        if is_code(pair[0]):
            self._selected = pair[0] & SECOND_CHANNEL_BIT == self._channel_bit
        if repeated or not self._selected:
            return
        if pair in self._commands:
            self._obey(self._commands[pair])
        elif pair in self._special:
            self._write(self._special[pair])
        elif pair in self._extended and self.rows:
            # The cursor stays in the last column, so from there it steps back onto the one before.
            row = self.rows[-1]
            column = max(min(len(row), COLUMNS - 1) - 1, 0)
            self.rows[-1] = row[:column] + self._extended[pair] + row[column + 1 :]
        elif not is_code(pair[0]):
            for byte in pair:
                self._write(_BASIC.get(byte, ""))

    def _obey(self, command: Command) -> None:
        if command in self._depths:
            self.rows = ([""] * 4 + self.rows)[-self._depths[command] :]
        elif self.rows:
            self.history += filter(None, self.rows[-1:])
            self.rows = [*self.rows[1:], ""] if command == Command.CR else [""] * len(self.rows)

    def _write(self, character: str) -> None:
        if self.rows and character:
            self.rows[-1] = self.rows[-1][: COLUMNS - 1] + character
