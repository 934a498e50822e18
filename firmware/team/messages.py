"""What two paired boxes say to each other: a line of JSON each. The host has the inserter; a guest has a respeaker.

Times are the sender's monotonic clock, and every message says what that read when it was sent.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from decoder_core.adapter.adapter import Language
from decoder_core.live.words import Word
from firmware.captions.items import Caption, Edit
from firmware.control.actions import LONGEST_TEXT, Action

VERSION = 1
Name = Annotated[str, Field(max_length=100)]
Line = Annotated[str, Field(max_length=2 * LONGEST_TEXT, pattern=r"^[^\x00-\x1f]*$")]


class Message(BaseModel, frozen=True, allow_inf_nan=False, ser_json_bytes="base64", val_json_bytes="base64"):
    now_s: float = 0


class Seat(BaseModel, frozen=True):
    id: Name
    name: Name


class FloorState(BaseModel, frozen=True):
    seats: list[Seat] = Field(default=[], max_length=40)
    holder: Name = ""
    asking: list[Name] = Field(default=[], max_length=40)
    cued: Name | None = None
    turn_s: int = 0
    is_changing: bool = False
    is_lost: bool = False
    is_standing_in: bool = False  # the host captions the programme itself


class HostState(Message, frozen=True):
    kind: Literal["host"] = "host"
    you: Name
    on_air: bool
    floor: FloorState
    is_private: bool = True


class GuestState(Message, frozen=True):
    kind: Literal["guest"] = "guest"
    respeaker: Name | None
    muted: bool


class Item(BaseModel, frozen=True, allow_inf_nan=False):
    edit: Edit | None = None
    text: Line = ""
    continues: bool = False
    language: Language = "fr"
    confidence: float = Field(default=1, ge=0, le=1)
    length_s: float = Field(default=0, ge=0, le=60)
    source: Annotated[str, Field(pattern="^[a-z]{1,12}$")]
    origin_s: float


class Captions(Message, frozen=True):
    kind: Literal["captions"] = "captions"
    items: list[Item] = Field(max_length=500)


class Start(Message, frozen=True):
    kind: Literal["start"] = "start"
    at_s: float
    words: list[tuple[Line, float]] = Field(max_length=100)
    is_wary: bool


class Stop(Message, frozen=True):
    kind: Literal["stop"] = "stop"


class Stopped(Message, frozen=True):
    kind: Literal["stopped"] = "stopped"


class Order(Message, frozen=True):
    kind: Literal["order"] = "order"
    action: Action


class Refusal(Message, frozen=True):
    kind: Literal["refusal"] = "refusal"
    why: Line


class Media(Message, frozen=True):
    kind: Literal["programme", "pairs"]  # 16 kHz samples of 16 bits; or the bytes that the inserter was sent
    data: bytes


AnyMessage = HostState | GuestState | Captions | Start | Stop | Stopped | Order | Refusal | Media
MESSAGES: TypeAdapter[AnyMessage] = TypeAdapter(Annotated[AnyMessage, Field(discriminator="kind")])


def item_of(caption: Caption) -> Item:
    word = caption.content
    if isinstance(word, Edit):
        return Item(edit=word, source=caption.source, origin_s=caption.origin_s)
    said = {
        "text": " ".join(word.text.splitlines()).replace("\t", " "),
        "continues": word.continues,
        "language": word.language,
        "confidence": word.confidence,
    }
    how = {"length_s": min(max(word.end - word.start, 0), 60), "source": caption.source, "origin_s": caption.origin_s}
    return Item.model_validate(said | how)


def caption_of(item: Item, offset_s: float, respeaker: str) -> Caption:
    end_s = item.origin_s + offset_s
    word = Word(item.text, end_s - item.length_s, end_s, item.confidence, end_s, item.language, item.continues)
    return Caption(item.edit or word, item.source, end_s, respeaker)
