"""The trade between delay and accuracy."""

from dataclasses import dataclass
from typing import Literal

Delay = Literal["short", "normal", "long"]


@dataclass(frozen=True)
class Schedule:
    """In frames of 80 ms. A step moves on by the window less the look-ahead."""

    window: int
    look_ahead: int  # computed again by the next step, and so the longest that a piece can be held
    shortest_hold: float  # heard after a certain word's last piece, before it is final
    doubt_hold: float  # and this many more for each doubling of the doubt


SCHEDULES: dict[Delay, Schedule] = {
    "short": Schedule(window=15, look_ahead=10, shortest_hold=1, doubt_hold=1),
    "normal": Schedule(window=20, look_ahead=11, shortest_hold=1, doubt_hold=3),
    "long": Schedule(window=40, look_ahead=22, shortest_hold=4, doubt_hold=3),
}
