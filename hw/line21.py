"""What every Line-21 link shares: the frame rate and the parity."""

from fractions import Fraction

FRAME_RATE = Fraction(30_000, 1_001)
FRAME_S = float(1 / FRAME_RATE)

_ODD_PARITY = bytes(value & 0x7F | (0 if (value & 0x7F).bit_count() % 2 else 0x80) for value in range(256))
_SEVEN_BITS = bytes(value & 0x7F for value in range(256))


def with_parity(data: bytes) -> bytes:
    return data.translate(_ODD_PARITY)


def without_parity(data: bytes) -> bytes:
    return data.translate(_SEVEN_BITS)


def is_code(first_byte: int) -> bool:
    return 0x10 <= first_byte <= 0x1F
