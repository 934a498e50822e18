"""CEA-608 control codes, as two bytes without parity."""

from enum import IntEnum
from typing import Literal

Channel = Literal["CC1", "CC2", "CC3", "CC4"]
COLUMNS = 32
SECOND_CHANNEL_BIT = 0x08


class Command(IntEnum):
    BS = 0x21
    DER = 0x24
    RU2 = 0x25
    RU3 = 0x26
    RU4 = 0x27
    EDM = 0x2C
    CR = 0x2D


ROLL_UP = {2: Command.RU2, 3: Command.RU3, 4: Command.RU4}
# Preamble address codes for white text at indent 0, rows 1 to 15.
_PREAMBLES = "1150 1170 1250 1270 1550 1570 1650 1670 1750 1770 1050 1350 1370 1450 1470"
ROW_PREAMBLES = dict(enumerate(map(bytes.fromhex, _PREAMBLES.split()), 1))


def field_of(channel: Channel) -> int:
    return 1 if channel in ("CC1", "CC2") else 2


def on_channel(code: bytes, channel: Channel) -> bytes:
    """Move a character or preamble code of CC1 to this channel."""
    return bytes([code[0] | SECOND_CHANNEL_BIT * (channel in ("CC2", "CC4")), code[1]])


def command_code(command: Command, channel: Channel) -> bytes:
    return on_channel(bytes([0x14 if field_of(channel) == 1 else 0x15, command]), channel)
