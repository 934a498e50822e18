"""What the webhook and SNMP have been told. A station's monitor shows an alarm until it is told that it has cleared."""

from collections.abc import Mapping, Sequence

from firmware.supervision.alarms import Change
from firmware.supervision.senders import Sender

RAISED_AGAIN_WITHIN_S = 5.0  # of a start, if the fault is still there


class Monitors:
    def __init__(self, senders: Sequence[Sender], earlier: Mapping[str, str]) -> None:
        """`earlier` is what was `uncleared` when the box last ran."""
        self._senders, self._earlier = senders, dict(earlier)
        self._raised, self._clearing = dict(earlier), dict[str, str]()
        self._started_s: float | None = None

    def __call__(self, change: Change) -> None:
        kind = _storable(change.kind)
        self._earlier.pop(kind, None)
        self._raised.pop(kind, None)
        for send in self._senders:
            send(change)
            (self._raised if change.raised else self._clearing)[kind] = _storable(change.message)

    @property
    def uncleared(self) -> dict[str, str]:
        return self._clearing | self._raised

    def review(self, now_s: float) -> None:
        self._started_s = now_s if self._started_s is None else self._started_s
        if now_s - self._started_s > RAISED_AGAIN_WITHIN_S:
            for kind, message in list(self._earlier.items()):
                self(Change(kind, message, raised=False))
        if all(sender.has_sent_all for sender in self._senders):
            self._clearing.clear()


def _storable(text: str) -> str:
    """It may quote a file name that is not UTF-8."""
    return text.encode(errors="replace").decode()
