"""Which alarms stand. Each is announced once as it is raised, and once as it clears."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

WARNINGS = {"clipping", "rate", "overrun", "topic", "script", "restart"}  # these leave the fault pin alone
CLEAR_AFTER_S = 1.0  # so that a fault on the edge does not chatter


@dataclass(frozen=True)
class Change:
    kind: str  # for an inserter, "inserter ADDRESS"
    message: str
    raised: bool

    @property
    def is_warning(self) -> bool:
        return self.kind in WARNINGS

    def __str__(self) -> str:
        return f"{('Warning' if self.is_warning else 'ALARM') if self.raised else 'Cleared'}: {self.message}"


class Alarms:
    def __init__(self, listeners: Sequence[Callable[[Change], None]]) -> None:
        self._listeners = listeners
        self.standing: dict[str, str] = {}
        self._seen_s: dict[str, float] = {}

    @property
    def has_fault(self) -> bool:
        return not self.standing.keys() <= WARNINGS

    def update(self, faults: Mapping[str, str | None], now_s: float) -> None:
        for kind, message in faults.items():
            if message:
                is_new, self.standing[kind], self._seen_s[kind] = kind not in self.standing, message, now_s
                if is_new:
                    self._announce(Change(kind, message, raised=True))
            elif kind in self.standing and now_s - self._seen_s[kind] >= CLEAR_AFTER_S:
                self._announce(Change(kind, self.standing.pop(kind), raised=False))

    def _announce(self, change: Change) -> None:
        for listener in self._listeners:
            listener(change)
