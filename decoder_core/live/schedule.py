"""The trade between delay and accuracy."""

from dataclasses import dataclass
from typing import Literal

Delay = Literal["short", "normal", "long"]


@dataclass(frozen=True)
class Schedule:
    """In frames of 80 ms. A step moves on by the window less the look-ahead."""

    window: int
    look_ahead: int  # computed again by the next step
    held: int  # not searched until the next step


SCHEDULES: dict[Delay, Schedule] = {
    "short": Schedule(window=10, look_ahead=5, held=4),
    "normal": Schedule(window=25, look_ahead=11, held=8),
    "long": Schedule(window=40, look_ahead=18, held=16),
}
