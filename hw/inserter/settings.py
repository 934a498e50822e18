"""How to reach an inserter, and what to say to it. Every fact of a make's profile can be replaced by a setting."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

ControlAMake = Literal["eeg", "evertz", "ultech", "pico", "other"]
PacketFormat = Literal["grand-alliance", "cdp"]
Protocol = Literal[ControlAMake, PacketFormat]
Mode = Literal["pass-through", "text"]
# ^A is Control-A, and <cr> a carriage return. A name in braces is filled in: see `place`.
Command = Annotated[str, Field(pattern=r"^[ -~]{0,80}$")]


class LinkSettings(BaseModel, frozen=True, extra="forbid"):
    mode: Mode = "pass-through"
    baud: int = Field(default=1200, ge=1200, le=115_200)
    framing: Literal["7O1", "8N1"] | None = None  # by default 7O1 on a serial port, and 8N1 on a network
    dial: Annotated[str, Field(pattern=r"^[0-9*#,W ()-]{1,40}$")] | None = None
    modem_setup: Annotated[str, Field(pattern=r"^AT[ -~]{0,60}$")] = "ATE0V1&K0&C1&D2"
    monitor: str | None = None  # another port of the same inserter
    must_answer: bool = False  # or its silence is a fault only once it has answered
    reply_wait_s: float = Field(default=0.5, gt=0, le=10)

    leave_command: Command = "^C"
    take_command: Command = ""
    restore_command: Command = ""  # for inserters that go on blocking upstream captions
    poll_commands: list[Command] = []
    poll_on_air: bool = False  # only where upstream captions stay blocked between modes
    reports: bool = False  # the take_command has it report its video and its buffer, as our own board does
    tick_pin: int | None = Field(default=None, ge=2, le=27)  # a GPIO that rises once a frame of the video
    echo_command: Command = ""
    end_echo_command: Command = "^C"
    text_airs_by: Literal["letter", "word", "row"] = "row"
    refusal_pattern: re.Pattern[str] = re.compile(r"\bE(\d)\b")
    bypass_pattern: re.Pattern[str] = re.compile(r"(?i)bypass\W+(on|active)\b")
    no_video_pattern: re.Pattern[str] = re.compile(r"(?i)no video")
    cdp_zeros: int = Field(default=4, ge=0, le=8)  # before each packet

    @model_validator(mode="after")
    def _names_are_known(self) -> Self:
        for name in re.findall(r"\{(.*?)\}", " ".join([self.take_command, self.restore_command, self.echo_command])):
            if name not in PLACE_NAMES:
                raise ValueError(f"a command cannot hold {{{name}}}; the names are {', '.join(PLACE_NAMES)}")
        return self

    def completed(self, protocol: Protocol) -> Self:
        """With the make's own value for all that the site has not set."""
        in_text = _TEXT_PROFILES.get(protocol, {}) if self.mode == "text" else {}
        profile = _PROFILES[protocol] | in_text
        return self.model_copy(
            update={key: value for key, value in profile.items() if key not in self.model_fields_set}
        )


PLACE_NAMES = ("channel", "field", "side", "output", "rows", "base_row")


def place(channel: int, rows: int, base_row: int) -> dict[str, int]:
    """The values of the names in a command, for channel 1 to 4."""
    field, side = divmod(channel - 1, 2)
    return dict(zip(PLACE_NAMES, (channel, field + 1, side + 1, 2 * field, rows, base_row), strict=True))


# Pass-through at level 2 keeps both bytes of a code in one frame and changes nothing else.
# Levels 3 and 4 may drop or repeat French letters.
_PROFILES: dict[Protocol, dict[str, Any]] = {
    "eeg": {
        "must_answer": True,
        "take_command": "^A3 2 F{field}<cr>",
        "poll_commands": ["^AS<cr>", "^Ab<cr>"],
        "echo_command": "^A5 CC{channel} O<cr>",
    },
    "evertz": {
        "must_answer": True,
        "take_command": "^A3 2 F{field}<cr>",
        "restore_command": "^A7 F{field}<cr>",
        "poll_commands": ["^AS<cr>"],
        "poll_on_air": True,
        "echo_command": "^A5 F{field} O<cr>",
        "end_echo_command": "^G",
    },
    "ultech": {
        "must_answer": True,
        "leave_command": "^C<cr>",
        "take_command": "^A3 2 O{output}<cr>",
        "restore_command": "^A7 O{output} C1<cr>^A7 O{output} C2<cr>",
        "refusal_pattern": re.compile(r"\r\n([0-9A-Z])"),
    },
    "pico": {
        "baud": 9600,
        "must_answer": True,
        "take_command": "^A3 2 F{field} R<cr>",
        "poll_commands": ["^Ab<cr>"],
        "reports": True,
    },
    "other": {},
    "grand-alliance": {"baud": 19_200, "framing": "8N1"},
    "cdp": {"baud": 38_400, "framing": "8N1"},
}
_TEXT_PROFILES: dict[Protocol, dict[str, Any]] = {
    "eeg": {"take_command": "^A2 cc{channel} {rows} b{base_row} word<cr>", "text_airs_by": "word"},
    "evertz": {"take_command": "^A2 C{channel} {rows} B{base_row}<cr>", "text_airs_by": "letter", "poll_on_air": False},
    "ultech": {"take_command": "^A2 O{output} C{side} {rows}<cr>"},
    "pico": {"take_command": "^A2 CC{channel} {rows} B{base_row} R<cr>", "text_airs_by": "letter"},
}
