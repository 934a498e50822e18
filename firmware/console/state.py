"""Everything that a request may need."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from firmware.captions.settings import CaptionSettings
from firmware.console import events
from firmware.console.accounts import Accounts, Caller
from firmware.console.attempts import Attempts
from firmware.console.box import Box
from firmware.console.live import Live
from firmware.errors import BoxError
from firmware.settings import Settings, load_settings
from firmware.team.floor import BROWSER, OWN


class Console:
    def __init__(self, box: Box, home: Path, config: Path, flags: Mapping[str, Any], setup_code: str) -> None:
        self.box, self.home, self.config, self.flags, self.setup_code = box, home, config, flags, setup_code
        self.accounts, self.attempts = Accounts(home), Attempts()
        self.hashing = asyncio.Lock()  # each password takes 64 MB
        self.editing = asyncio.Lock()  # of the settings, the dictionary and the events
        self.adapting = asyncio.Lock()
        self.seated: Caller | None = None  # at the box's own microphone
        self._browser_seats: set[str] = set()
        self.started_with: Settings | None = None
        with suppress(BoxError):  # the engineer needs the console to mend them
            self.started_with = self.settings()
        self.captions = self.started_with.captions if self.started_with else CaptionSettings()
        self.live = Live(box, self.captions)

    def settings(self) -> Settings:
        return load_settings(self.config, **self.flags)

    def tell_event(self) -> None:
        """To the pages, and to the box, which tells its guests."""
        event = events.at(self.home)
        self.live.event = event.name if event else None
        self.box.tell("event", is_open=bool(event))

    def tell_seats(self) -> None:
        """Someone who has closed the console is no longer recorded: another person may be at the microphone."""
        visits = self.live.visits.values()
        if self.seated:
            agrees = any(visit.caller.name == self.seated.name and visit.caller.may_record for visit in visits)
            self.box.tell("seat", seat=OWN, person=[self.seated.name, agrees])
        people = {
            visit.seat: [visit.caller.name, bool(visit.caller.may_record)]
            for visit in visits
            if visit.seat.startswith(BROWSER)
        }
        for seat in self._browser_seats | people.keys():
            self.box.tell("seat", seat=seat, person=people.get(seat))
        self._browser_seats = set(people)
        self.box.tell("listening", wanted=any(visit.hears_programme for visit in visits))

    def unseat(self, caller: Caller) -> None:
        if caller.name == (self.seated.name if self.seated else self.box.status.get("respeaker")):
            self.seated = None
            self.box.tell("seat", seat=OWN, person=[None, False])

    def seat_of(self, caller: Caller) -> str:
        seat = f"{BROWSER}{caller.name}"
        return seat if seat in self._browser_seats else OWN
