"""Reads roll-up pairs back. It knows the codes that we send, and passes over the others."""

from typing import NamedTuple

from firmware.captions.characters import BASIC, EXTENDED, SPECIAL
from firmware.captions.codes import ROW_PREAMBLES, SECOND_CHANNEL_BIT, Channel, Command, command_code, on_channel
from hw.line21 import is_code

_BASIC = {code[0]: character for character, code in BASIC.items()}


class Replacement(NamedTuple):
    """An extended character, in place of the one before it."""

    character: str


class BaseRow(NamedTuple):
    number: int


Stroke = str | Command | Replacement | BaseRow


class PairReader:
    def __init__(self, channel: Channel) -> None:
        self._channel_bit = on_channel(b"\0\0", channel)[0]
        self._codes: dict[bytes, Stroke] = {
            **{on_channel(code, channel): character for character, code in SPECIAL.items()},
            **{on_channel(code, channel): Replacement(character) for character, code in EXTENDED.items()},
            **{on_channel(code, channel): BaseRow(number) for number, code in ROW_PREAMBLES.items()},
            **{command_code(command, channel): command for command in Command},
        }
        self._previous = b""
        self._selected = False

    def read(self, pair: bytes) -> list[Stroke]:
        """Two bytes without parity."""
        repeated = is_code(pair[0]) and pair == self._previous
        self._previous = b"" if repeated else pair
        if not is_code(pair[0]):
            return [_BASIC[byte] for byte in pair if byte in _BASIC and self._selected]
        self._selected = pair[0] & SECOND_CHANNEL_BIT == self._channel_bit
        return [self._codes[pair]] if pair in self._codes and not repeated else []
