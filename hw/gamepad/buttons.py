"""From a pad's events to buttons named by their place, which every make shares. No I/O."""

from collections.abc import Mapping
from typing import Literal, get_args

from evdev import ecodes

Button = Literal[
    "south", "east", "west", "north", "up", "down", "left", "right",
    "l1", "r1", "l2", "r2", "l3", "r3", "select", "start"
]  # fmt: skip
BUTTONS: tuple[Button, ...] = get_args(Button)
Layout = Literal["xbox", "playstation", "generic"]

# The kernel's gamepad specification, which Sony's and Nintendo's drivers follow.
_BY_PLACE: dict[int, Button] = {
    ecodes.BTN_SOUTH: "south",
    ecodes.BTN_EAST: "east",
    ecodes.BTN_WEST: "west",
    ecodes.BTN_NORTH: "north",
    ecodes.BTN_DPAD_UP: "up",
    ecodes.BTN_DPAD_DOWN: "down",
    ecodes.BTN_DPAD_LEFT: "left",
    ecodes.BTN_DPAD_RIGHT: "right",
    ecodes.BTN_TL: "l1",
    ecodes.BTN_TR: "r1",
    ecodes.BTN_TL2: "l2",
    ecodes.BTN_TR2: "r2",
    ecodes.BTN_THUMBL: "l3",
    ecodes.BTN_THUMBR: "r3",
    ecodes.BTN_SELECT: "select",
    ecodes.BTN_START: "start",
}
_NUMBERED: list[Button] = ["north", "east", "south", "west", "l1", "r1", "l2", "r2", "select", "start", "l3", "r3"]
_KEYS: dict[Layout, dict[int, Button]] = {
    "playstation": _BY_PLACE,
    # Xbox pads report by letter, and their X, which has the code of north, lies to the west.
    "xbox": _BY_PLACE | {ecodes.BTN_X: "west", ecodes.BTN_Y: "north", ecodes.KEY_BACK: "select"},
    "generic": dict(enumerate(_NUMBERED, ecodes.BTN_JOYSTICK)),
}
_SONY, _NINTENDO = 0x054C, 0x057E
_PUSHED, _LET_GO = 0.6, 0.4  # of an axis's travel; apart, so that a trembling finger is one press


def layout_of(vendor: int, keys: set[int]) -> Layout | None:
    if ecodes.BTN_GAMEPAD in keys:
        return "playstation" if vendor in (_SONY, _NINTENDO) else "xbox"
    return "generic" if ecodes.BTN_JOYSTICK in keys else None


class Buttons:
    def __init__(self, layout: Layout, ranges: Mapping[int, tuple[int, int]]) -> None:
        """`ranges` has the least and greatest value of each axis."""
        self._keys, self._ranges = _KEYS[layout], ranges
        self._held: set[Button] = set()
        has_hat = ecodes.ABS_HAT0X in ranges or layout != "generic"
        across, along = (ecodes.ABS_HAT0X, ecodes.ABS_HAT0Y) if has_hat else (ecodes.ABS_X, ecodes.ABS_Y)
        self._crosses: dict[int, tuple[Button, Button]] = {across: ("left", "right"), along: ("up", "down")}
        # Over Bluetooth, an Xbox pad's Z axes are its right stick.
        left, right = (ecodes.ABS_BRAKE, ecodes.ABS_GAS) if ecodes.ABS_GAS in ranges else (ecodes.ABS_Z, ecodes.ABS_RZ)
        self._triggers: dict[int, Button] = {left: "l2", right: "r2"} if layout == "xbox" else {}

    def receive(self, kind: int, code: int, value: int) -> tuple[frozenset[Button], Button] | None:
        """If this event is a press: the buttons already held, and the one pressed."""
        before = frozenset(self._held)
        if kind == ecodes.EV_SYN and code == ecodes.SYN_DROPPED:
            self._held.clear()  # a release may be among the lost events
        elif kind == ecodes.EV_KEY and code in self._keys and value in (0, 1):
            self._move(self._keys[code], value)
        elif kind == ecodes.EV_ABS and code in self._ranges:
            least, most = self._ranges[code]
            travel = (value - least) / max(most - least, 1)
            if code in self._triggers:
                self._move(self._triggers[code], travel)
            elif code in self._crosses:
                self._move(self._crosses[code][0], 1 - 2 * travel)
                self._move(self._crosses[code][1], 2 * travel - 1)
        pressed = self._held - before
        return (frozenset(self._held - pressed), pressed.pop()) if pressed else None

    def _move(self, button: Button, travel: float) -> None:
        if travel > _PUSHED:
            self._held.add(button)
        elif travel < _LET_GO:
            self._held.discard(button)
