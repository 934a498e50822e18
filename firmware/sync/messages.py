"""What a box and its server say to each other. Unknown keys are ignored, so either may be the newer."""

import hashlib
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field

from decoder_core.words.entry import Entry
from firmware.unit.firmware_name import FILE_NAME
from firmware.voices.shelf import key_of
from firmware.words.fields import entry_of, fields_of

PLAN, DICTIONARY = "plan.json", "dictionary.json"
SERVER_PORT = 8030
REPORT_EVERY_S = 60
MOST_AT_ONCE = 2000  # entries, or words that aired
LONGEST_TEXT = 1000
LARGEST_MESSAGE_BYTES = 20_000_000
FIRMWARE = "firmware/"
PATH = (
    r"^(adapter\.npz|model/\w[\w.-]*|topics/\w[\w'-]*\.(fr|en)\.npz|voices/[\w%~ -]+/(fr|en)\.npz"
    rf"|{FIRMWARE}{FILE_NAME})$"
)

Short = Annotated[str, Field(max_length=LONGEST_TEXT, pattern=r"^[^\x00]*$")]
Number = Annotated[int, Field(ge=0, lt=1 << 53)]
SetPath = Annotated[str, Field(pattern=PATH)]


def _as_typed(entry: Entry) -> Entry:
    """One bad entry would reach every box."""
    return entry_of(dict(zip(Entry._fields, fields_of(entry), strict=True)))


CheckedEntry = Annotated[Entry, AfterValidator(_as_typed)]


def voice_digest(name: str) -> str:
    """For a person who has been deleted, and whose name is therefore not kept."""
    return hashlib.sha256(key_of(name).encode(errors="replace")).hexdigest()[:32]


class Message(BaseModel, allow_inf_nan=False):
    pass


class Joining(Message):
    token: Short
    key: Annotated[str, Field(min_length=32, max_length=200)]
    name: Short
    was_in: Short = ""  # the mark of the organisation that it belonged to
    old_key: Short = ""


class Welcome(Message):
    box: Number
    organisation: str
    root: str
    mark: str


class Report(Message):
    version: Short
    release: Number | None = None
    refused: Number | None = None  # a release that failed its trial
    alarms: dict[Short, Short] = Field(default={}, max_length=50)
    on_air: bool = False
    temperature_c: float | None = None
    free_bytes: Number = 0
    clock: float = 0
    synced_at: float | None = None
    sync_fault: Short | None = None


class Order(Message):
    id: Number
    kind: str  # settings, bundle, sync, restart, or waive a failed bench test
    text: str = ""


class Revocations(Message):
    version: Literal[1] = 1
    marks: list[Short] = []


class Reply(Message):
    now: float
    epoch: str  # it changes when the server is restored, and so may have forgotten things
    mirror: str | None = None  # where else the base model is
    orders: list[Order] = []
    revocations: Revocations = Revocations()


class Answer(Message):
    outcome: Short


class Edit(Message):
    was: CheckedEntry | None
    now: CheckedEntry | None


class Edits(Message):
    since: Number
    edits: list[Edit] = Field(max_length=MOST_AT_ONCE)


class Changes(Message):
    revision: Number
    entries: dict[str, CheckedEntry | None]  # by key; None for one that was removed
    epoch: str = ""
    restored: Number = 0  # the revision at which this epoch began


class AiredWord(Message):
    number: Number
    output: Short
    text: Short
    start: float = Field(gt=-1e10, lt=1e11)
    end: float
    language: Literal["fr", "en"]
    respeaker: Short | None


class Aired(Message):
    words: list[AiredWord] = Field(max_length=MOST_AT_ONCE)


class Corrections(Message):
    since: float
    texts: dict[Number, Short]  # by the word's number


class Plan(Message):
    """Which files each box is to have. It is signed, and so is each file."""

    releases: dict[int, list[SetPath]]
    stable: int
    staged: int | None = None
    early: list[int] = []  # the boxes that take the staged release
    pins: dict[int, int] = {}
    voices: list[SetPath] = []
    forgotten: dict[str, float] = {}  # when each voice was deleted

    def release_for(self, box: int) -> int:
        return self.pins.get(box, self.staged if self.staged and box in self.early else self.stable)


Json = dict[str, Any]
