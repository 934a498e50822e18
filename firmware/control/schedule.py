"""The weekly schedule, in the site's time zone."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from typing import Annotated, Literal, NamedTuple, Self, get_args
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, Field, field_validator, model_validator

Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
DAYS: tuple[Day, ...] = get_args(Day)
_DAY_NAMES = (
    "monday lundi tuesday mardi wednesday mercredi thursday jeudi friday vendredi saturday samedi sunday dimanche"
)
_SPELLINGS = {spelling: DAYS[at // 2] for at, name in enumerate(_DAY_NAMES.split()) for spelling in (name, name[:3])}


def _clock_time(value: object) -> time:
    """Also "9:30" and "19h30". A bare number would be taken for seconds."""
    if isinstance(value, str) and (found := re.fullmatch(r"(\d\d?) ?[:hH] ?(\d\d)?(?::00)?", value.strip())):
        return time(0 if found[1] == "24" else int(found[1]), int(found[2] or 0))
    if not isinstance(value, time):
        raise ValueError('write a time on the 24-hour clock, as "19:30"')
    return value


class Slot(BaseModel, frozen=True, extra="forbid"):
    days: list[Annotated[Day, BeforeValidator(lambda day: _SPELLINGS.get(str(day).lower(), day))]] = Field(min_length=1)
    start: Annotated[time, BeforeValidator(_clock_time)]
    end: Annotated[time, BeforeValidator(_clock_time)]  # on the next day, if it is not later than the start
    # A feed that goes straight on to another programme is never quiet, and must get its own captions back.
    overrun_min: float = Field(default=180, ge=0, le=1440)

    @model_validator(mode="before")
    @classmethod
    def _end_is_not_on_a_12_hour_clock(cls, slot: object) -> object:
        if isinstance(slot, dict) and (found := re.fullmatch(r"([1-9]):(\d\d)", str(slot.get("end")))):
            hour, minutes = int(found[1]), int(found[2])
            with suppress(KeyError):
                if time(hour, minutes) < _clock_time(slot["start"]) < time(hour + 12, minutes):
                    raise ValueError(f'write the end as "{hour + 12}:{found[2]}", or as "0{found[0]}" for the next day')
        return slot


class Programme(NamedTuple):
    start_s: float  # Unix time
    end_s: float
    latest_end_s: float


class ScheduleSettings(BaseModel, frozen=True, extra="forbid"):
    time_zone: ZoneInfo | None = None
    slots: list[Slot] = []
    quiet_s: float = Field(default=120, ge=5, le=3600)  # a programme that overruns ends after this long with no word
    trust_clock: Literal["synchronised", "battery"] = "synchronised"

    @field_validator("time_zone")
    @classmethod
    def _is_a_place(cls, zone: ZoneInfo | None) -> ZoneInfo | None:
        if zone and "/" not in zone.key and zone.key != "UTC":
            raise ValueError(f'name a place, such as "America/Montreal": {zone.key} may not follow your summer time')
        return zone

    @model_validator(mode="after")
    def _has_a_zone(self) -> Self:
        if self.slots and not self.time_zone:
            raise ValueError('slots need the site\'s time_zone, such as "America/Montreal"')
        return self

    @property
    def clock_has_battery(self) -> bool:
        return self.trust_clock == "battery"

    def programme_at(self, unix_s: float) -> Programme | None:
        """Of several, the one that started last."""
        return max((each for each in self._around(unix_s, 0) if each.start_s <= unix_s < each.end_s), default=None)

    def next_slot(self, unix_s: float) -> str | None:
        """In words, and in the site's time: the one under way, or the next."""
        if not (found := min((each for each in self._around(unix_s, 7) if unix_s < each.end_s), default=None)):
            return None
        start, end = (datetime.fromtimestamp(each, self.time_zone) for each in (found.start_s, found.end_s))
        return f"{start:%a %Y-%m-%d %H:%M} to {end:%a %H:%M %Z}"

    def _around(self, unix_s: float, days_ahead: int) -> Iterator[Programme]:
        today = datetime.fromtimestamp(unix_s, self.time_zone or UTC).date()
        for day in (today + timedelta(ahead) for ahead in range(-1, days_ahead + 1)):
            for slot in (slot for slot in self.slots if DAYS[day.weekday()] in slot.days):
                start = datetime.combine(day, slot.start, self.time_zone).timestamp()
                end = datetime.combine(day + timedelta(slot.end <= slot.start), slot.end, self.time_zone).timestamp()
                yield Programme(start, end, end + 60 * slot.overrun_min)
