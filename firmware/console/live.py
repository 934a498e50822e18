"""Hands what the box does to each listener that may know it.

What has aired is for all. Words that have not are only for the person who is speaking them.
"""

import asyncio
import base64
import json
import time
from collections import deque
from dataclasses import dataclass, field

from firmware.captions.items import Caption
from firmware.captions.settings import CaptionSettings
from firmware.console.accounts import PEOPLE, Caller
from firmware.console.box import Box, Json
from firmware.console.listener import Listener
from firmware.console.running_text import Rehearsal, RunningText, Viewer
from firmware.team.floor import BROWSER, OWN
from firmware.team.messages import Item, caption_of
from firmware.team.turn import is_new_word

MOST_PRACTICE_CAPTIONS = 5000
MOST_READING_BYTES = 40 * 32_000
REPEAT_TEXT_S = 4.0  # so that a page can tell a pause from a dead link


@dataclass
class Visit:
    caller: Caller
    has_microphone: bool = False
    hears_programme: bool = False
    recheck: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def seat(self) -> str:
        return f"{BROWSER}{self.caller.name}" if self.has_microphone else OWN


class Live:
    def __init__(self, box: Box, captions: CaptionSettings) -> None:
        self._box, self._captions = box, captions
        self.visits: dict[Listener, Visit] = {}
        self.audience: set[Listener] = set()
        self.projectors: set[Listener] = set()
        self.practice: deque[Caption] = deque(maxlen=MOST_PRACTICE_CAPTIONS)
        self.reading = bytearray()  # the practice's sound, which is never stored
        self._delays: deque[float] = deque(maxlen=20)
        self.words_aired = 0
        self.event: str | None = None  # the name of the one that is open
        self._viewer, self._speaker = Viewer(), ""
        self.text = RunningText(captions)
        self.forget()

    @property
    def delay_s(self) -> float | None:
        """From the end of a recent word to its being final, on average."""
        return round(sum(self._delays) / len(self._delays), 2) if self._delays else None

    def forget(self) -> None:
        self.text.clear()
        self.start_practice()
        self._show_text()

    def start_practice(self) -> None:
        self._own_text, self._rehearsal = RunningText(self._captions), Rehearsal(self._captions)
        self.practice.clear()
        self.reading.clear()
        self._show_own()

    def greet(self, listener: Listener) -> None:
        listener.show("text", _message("text", self.text.state()))
        if listener in self.visits:
            listener.show("screen", _message("screen", self._viewer.state()))
            self._show_own()

    def is_speaking(self, caller: Caller) -> bool:
        return caller.role in PEOPLE and caller.name == self._speaker

    def receive(self, message: Json) -> None:
        match message["kind"]:
            case "status":
                self._follow_speaker(message["status"])
                self._show("status", message["status"] | {"delay_s": self.delay_s, "event": self.event})
                if time.monotonic() - self._text_shown_s > REPEAT_TEXT_S:
                    self._show_text()
            case "aired":
                self.text.add(captions := _captions_in(message))
                self.words_aired += sum(map(is_new_word, captions))
                self._note_delays(captions, message["at_s"])
                self._show_text()
                for listener in self.visits:
                    listener.pass_on({"kind": "captions", "items": message["items"], "at_s": message["at_s"]})
            case "heard":
                self._hear(_captions_in(message), message)
            case "guess":
                will_air = self._box.status.get("on_air") and self._box.status["holds_the_air"]
                self._show("guess", {"text": message["text"]}, only_speaker=not will_air, only_people=True)
            case "pairs":
                self._viewer.receive(base64.b64decode(message["data"]))
                self._show("screen", self._viewer.state())
            case "programme":
                for listener in (each for each, visit in self.visits.items() if visit.hears_programme):
                    listener.pass_on(base64.b64decode(message["data"]))
            case "practice" if len(self.reading) < MOST_READING_BYTES:
                self.reading += base64.b64decode(message["data"])
            case "refusal":
                self._show("refusal", {"why": message["why"]}, only_people=True)

    def _follow_speaker(self, status: Json) -> None:
        voice = status["team"]["voice"]
        speaker = (status["respeaker"] or "") if voice == OWN else voice.removeprefix(BROWSER)
        if speaker != self._speaker:
            self._speaker = speaker
            self.start_practice()

    def _hear(self, captions: list[Caption], message: Json) -> None:
        if message["voice"] == self._box.status.get("team", {}).get("voice"):
            self._own_text.add(captions)
            self._rehearsal.add(captions)
            self.practice += captions if self._box.status["practising"] else []
            if not self._box.status["on_air"]:
                self._note_delays(captions, message["at_s"])
            self._show_own()

    def _note_delays(self, captions: list[Caption], now_s: float) -> None:
        self._delays += [now_s - each.origin_s for each in captions if is_new_word(each) and each.source == "speech"]

    def _show_text(self) -> None:
        text, self._text_shown_s = _message("text", self.text.state()), time.monotonic()
        for listener in (*self.visits, *self.projectors, *self.audience):
            listener.show("text", text)

    def _show_own(self) -> None:
        self._show("own", self._own_text.state() | self._rehearsal.state(), only_speaker=True)

    def _show(self, kind: str, state: Json, *, only_speaker: bool = False, only_people: bool = False) -> None:
        text = _message(kind, state)
        for listener, visit in self.visits.items():
            if self.is_speaking(visit.caller) if only_speaker else visit.caller.role in PEOPLE or not only_people:
                listener.show(kind, text)


def _captions_in(message: Json) -> list[Caption]:
    return [caption_of(Item.model_validate(item), 0, "") for item in message["items"]]


def _message(kind: str, state: Json) -> str:
    return json.dumps({"kind": kind, **state})
