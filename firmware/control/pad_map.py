"""Which buttons do what. In a chord, the last button named is pressed while the others are held."""

from typing import Annotated, Self, cast

from pydantic import AfterValidator, BaseModel, model_validator

from firmware.control.actions import Action
from hw.gamepad.buttons import BUTTONS, Button, Layout

DEFAULT_MAP = {
    "south": "mark:.",
    "east": "mark:,",
    "west": "mark:?",
    "north": "speaker",
    "left": "erase",
    "down": "clear",
    "up": "position:next",
    "right": "story",
    "l2": "mute",
    "start": "on-air",
    "select": "off-air",
    "l3": "request",
    "r3": "handover",
    "l1+up": "cue",
    "l1+south": "mark:!",
    "l1+east": "mark::",
    "l1+west": "mark:;",
    "l1+north": "text:--",
    "l1+left": "language:next",
    "l1+right": "topic:next",
    "r1+south": "label:applause",
    "r1+east": "label:laughter",
    "r1+west": "label:music",
    "r1+north": "text:♪",
    "r1+down": "label:inaudible",
    "r1+up": "label:cheers",
}
MACRO_BUTTONS = ("south", "east", "west", "north")  # with r2: the first four macros


def _check_chord(chord: str) -> str:
    *held, last = names = [name.strip().lower() for name in chord.split("+")]
    if not set(names) <= set(BUTTONS) or len(set(names)) < len(names):
        raise ValueError(f"name buttons once each, joined by +, from: {', '.join(BUTTONS)}")
    return "+".join([*sorted(held), last])


class GamepadSettings(BaseModel, frozen=True, extra="forbid"):
    layout: Layout | None = None
    map: dict[Annotated[str, AfterValidator(_check_chord)], Action] = {}

    @model_validator(mode="after")
    def _held_buttons_do_nothing_alone(self) -> Self:
        """Or every chord would first fire its held button's action."""
        bound = {chord for chord, action in (DEFAULT_MAP | self.map).items() if action != "none"}
        for chord in sorted(bound):
            if clashing := [held for held in chord.split("+")[:-1] if held in bound]:
                raise ValueError(f"{clashing[0]} is held in {chord}, so it cannot act alone; set one of them to 'none'")
        return self


class PadMap:
    def __init__(self, settings: GamepadSettings, macros: list[str]) -> None:
        by_macro = {f"r2+{button}": f"macro:{name}" for button, name in zip(MACRO_BUTTONS, macros, strict=False)}
        chords = ({} if "r2" in settings.map else by_macro) | DEFAULT_MAP | settings.map
        self.actions = {chord: action for chord, action in chords.items() if action != "none"}
        self._shifts = {cast(Button, held) for chord in self.actions for held in chord.split("+")[:-1]}
        self._shifts |= set() if "r2" in settings.map else {"r2"}

    def action(self, held: frozenset[Button], button: Button) -> str | None:
        """A thumb that is still on the last button changes nothing."""
        return self.actions.get("+".join([*sorted(held & self._shifts), button]))
