"""What travels from the timeline to the outputs."""

from dataclasses import dataclass
from enum import StrEnum

from decoder_core.live.words import Word


class Edit(StrEnum):
    NEW_ROW = "new row"
    ERASE_WORD = "erase word"
    ERASE_MARK = "erase mark"  # the one that ends the last word
    CLEAR = "clear"


@dataclass(frozen=True)
class Caption:
    content: Word | Edit
    source: str = (
        "speech"  # or what gave the order: "voice", "gamepad", "command", "console"; or "programme", "fallback"
    )
    origin_s: float = 0  # when it was said or asked for: audio time on the timeline, monotonic after it
    respeaker: str | None = None
