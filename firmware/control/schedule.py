"""The weekly schedule, in the site's time zone."""

import re
from datetime import UTC, datetime, time, timedelta
from typing import Annotated, Literal, NamedTuple, Self, get_args
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, Field, model_validator

Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
DAYS: tuple[Day, ...] = get_args(Day)
_DAY_NAMES = (
    "monday lundi tuesday mardi wednesday mercredi thursday jeudi friday vendredi saturday samedi sunday dimanche"
)
_SPELLINGS = {spelling: DAYS[at // 2] for at, name in enumerate(_DAY_NAMES.split()) for spelling in (name, name[:3])}


def _clock_time(value: object) -> object:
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


class Programme(NamedTuple):
    start_s: float  # Unix time
    end_s: float


class ScheduleSettings(BaseModel, frozen=True, extra="forbid"):
    time_zone: ZoneInfo | None = None
    slots: list[Slot] = []
    quiet_s: float = Field(default=120, ge=5, le=3600)  # a programme that overruns ends after this long with no word
    trust_clock: Literal["synchronised", "battery"] = "synchronised"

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
        today, found = datetime.fromtimestamp(unix_s, self.time_zone or UTC).date(), []
        for slot in self.slots:
            for day in (today - timedelta(1), today):
                start = datetime.combine(day, slot.start, self.time_zone).timestamp()
                end = datetime.combine(day + timedelta(slot.end <= slot.start), slot.end, self.time_zone).timestamp()
                if DAYS[day.weekday()] in slot.days and start <= unix_s < end:
                    found.append(Programme(start, end))
        return max(found, default=None)
