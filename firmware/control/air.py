"""Whether the box is on air. No I/O.

The latest order holds: a contact that closes or opens, a command, or the start of a slot. The end of a slot
takes off air what it or a command put on, once the talking has stopped; and what it put on itself, at the latest
when its overrun is spent. A break overrides them all for as long as its contact is closed.
"""

import math
from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel

from firmware.control.schedule import Programme, ScheduleSettings
from hw.panel.driver import Contact

Reason = Literal["settings", "command", "contact", "schedule"]


class AirState(BaseModel, frozen=True):
    wanted: bool = False
    reason: Reason = "settings"
    slot_start_s: float | None = None  # the last slot that was begun: it is not begun twice
    contact_closed: bool = False
    latest_end_s: float | None = None  # of a programme that no person has asked for


class Air:
    def __init__(self, state: AirState) -> None:
        self.state = state
        self.in_break = self.overrunning = False

    @property
    def is_on(self) -> bool:
        return self.state.wanted and not self.in_break

    def order(self, wanted: bool, reason: Reason, latest_end_s: float | None = None) -> None:
        self.state = self.state.model_copy(update={"wanted": wanted, "reason": reason, "latest_end_s": latest_end_s})
        self.overrunning = False

    def follow_contacts(self, closed: Mapping[Contact, bool]) -> None:
        self.in_break = closed.get("break", False)
        if closed.get("on_air", False) != self.state.contact_closed:
            self.state = self.state.model_copy(update={"contact_closed": not self.state.contact_closed})
            self.order(self.state.contact_closed, "contact")

    def follow_schedule(self, schedule: ScheduleSettings, trusted_unix_s: float, quiet_for_s: float) -> None:
        programme = schedule.programme_at(trusted_unix_s)
        self.overrunning = not programme and self.state.wanted and self.state.reason == "schedule"
        if programme:
            self._follow_slot(programme, trusted_unix_s)
        elif self.overrunning:
            is_quiet = quiet_for_s >= schedule.quiet_s and not self.in_break  # a recess is not the end
            if is_quiet or trusted_unix_s >= (self.state.latest_end_s or math.inf):
                self.order(False, "schedule")

    def _follow_slot(self, programme: Programme, unix_s: float) -> None:
        # One that was begun in the future was begun by a wrong clock.
        if not programme.start_s <= (self.state.slot_start_s or 0) <= unix_s:
            self.state = self.state.model_copy(update={"slot_start_s": programme.start_s})
            if not self.state.wanted:
                self.order(True, "schedule", programme.latest_end_s)
        if self.state.wanted and self.state.reason == "command":
            self.order(True, "schedule")
        elif self.state.latest_end_s not in (None, programme.latest_end_s):  # another slot, or an edited one
            self.order(True, "schedule", programme.latest_end_s)
