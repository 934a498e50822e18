"""When a box syncs. No I/O."""

import random
from datetime import datetime, time, timedelta
from typing import Annotated

from pydantic import BaseModel, Field

OVERDUE_S = 36 * 3600
RETRY_S = 1800
SETTLING_S = 600  # off air, before a sync, since a break in the programme is not the time; and between two sendings


class SyncSettings(BaseModel, frozen=True, extra="forbid"):
    at: time = time(3)  # by the box's time zone
    spread_minutes: Annotated[int, Field(ge=0, le=720)] = 120
    send_audio: bool = False


def is_due(
    settings: SyncSettings, box: int, now: float, synced_at: float | None, idle_s: float, since_try_s: float
) -> bool:
    """A box that is off or on air every night syncs by day instead, once it has been left idle."""
    if since_try_s < RETRY_S:
        return False
    if synced_at is None or not 0 <= now - synced_at < OVERDUE_S:
        return idle_s >= SETTLING_S or synced_at is None
    local = datetime.fromtimestamp(now)
    for day in (local.date(), local.date() - timedelta(1)):
        jitter = timedelta(minutes=random.Random(f"{box} {day}").uniform(0, settings.spread_minutes))
        start = (datetime.combine(day, settings.at.replace(tzinfo=None)) + jitter).timestamp()
        if synced_at < start <= now < start + 3 * 3600:
            return idle_s >= SETTLING_S
    return False
