"""What each step of a night works with."""

from concurrent.futures import Executor
from dataclasses import dataclass
from datetime import date, timedelta

from provisioning.server.fleet import Fleet, Record

LIFETIME = timedelta(days=60)


@dataclass(frozen=True)
class Night:
    fleet: Fleet
    organisation: Record
    day: date
    workers: Executor

    @property
    def id(self) -> int:
        return int(self.organisation.id)

    @property
    def oldest_day(self) -> date:
        """What was last seen before it has expired."""
        return self.day - LIFETIME
