"""The trade between delay and accuracy."""

from dataclasses import dataclass
from typing import Literal

Delay = Literal["short", "normal", "long"]


@dataclass(frozen=True)
class Schedule:
    """In frames of 80 ms. A step moves on by the window less the look-ahead."""

    window: int
    look_ahead: int  # computed again by the next step
    shortest_hold: float  # heard after a certain word's last piece, before it is final
    doubt_hold: float  # and this many more for each doubling of the doubt
    longest_hold: int


SCHEDULES: dict[Delay, Schedule] = {
    "short": Schedule(window=10, look_ahead=6, shortest_hold=2, doubt_hold=1, longest_hold=6),
    "normal": Schedule(window=20, look_ahead=14, shortest_hold=3, doubt_hold=2, longest_hold=14),
    "long": Schedule(window=40, look_ahead=20, shortest_hold=10, doubt_hold=2, longest_hold=20),
}
