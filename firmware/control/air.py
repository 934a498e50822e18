"""Whether the box is on air. No I/O.

The latest order holds: a contact that closes or opens, a command, or the start of a slot. The end of a slot
takes off air what it or a command put on, once the talking has stopped. A break overrides
them all for as long as its contact is closed.
"""

from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel

from firmware.control.schedule import ScheduleSettings
from hw.panel.driver import Contact

Reason = Literal["settings", "command", "contact", "schedule"]


class AirState(BaseModel, frozen=True):
    wanted: bool = False
    reason: Reason = "settings"
    slot_start_s: float | None = None  # the last slot that was begun: it is not begun twice
    contact_closed: bool = False


class Air:
    def __init__(self, state: AirState) -> None:
        self.state = state
        self.in_break = self.overrunning = False

    @property
    def is_on(self) -> bool:
        return self.state.wanted and not self.in_break

    def order(self, wanted: bool, reason: Reason) -> None:
        self.state = self.state.model_copy(update={"wanted": wanted, "reason": reason})
        self.overrunning = False

    def follow_contacts(self, closed: Mapping[Contact, bool]) -> None:
        self.in_break = closed.get("break", False)
        if closed.get("on_air", False) != self.state.contact_closed:
            self.state = self.state.model_copy(update={"contact_closed": not self.state.contact_closed})
            self.order(self.state.contact_closed, "contact")

    def follow_schedule(self, schedule: ScheduleSettings, trusted_unix_s: float, quiet_for_s: float) -> None:
        programme, is_ours = (
            schedule.programme_at(trusted_unix_s),
            self.state.wanted and self.state.reason == "schedule",
        )
        if programme and programme.start_s > (self.state.slot_start_s or 0):
            self.state = self.state.model_copy(update={"slot_start_s": programme.start_s})
            if not self.state.wanted:
                self.order(True, "schedule")
        if programme and self.state.wanted and self.state.reason == "command":
            self.order(True, "schedule")
        self.overrunning = is_ours and not programme
        if self.overrunning and quiet_for_s >= schedule.quiet_s:
            self.order(False, "schedule")
