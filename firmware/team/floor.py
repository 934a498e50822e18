"""Who holds the air, who asks for it, and who has been cued. No I/O."""

from firmware.errors import BoxError
from firmware.team.messages import FloorState, Seat

OWN = "own"  # the seat at this box's own microphone
BROWSER, PARTNER = "browser:", "partner:"
ORDERS = ("request", "cue", "handover", "take")
FOR_THE_HOST = (*ORDERS, "on-air", "off-air", "position")  # a guest passes these on
MOST_SEATS = 20


class Floor:
    def __init__(self, *, own_is_programme: bool) -> None:
        self.names = {OWN: ""}
        self.holder, self.since_s = OWN, 0.0
        self.asking: list[str] = []
        self.cued: str | None = None
        self._own_is_programme = own_is_programme

    @property
    def is_lost(self) -> bool:
        return self.holder not in self.names

    def join(self, seat: str, name: str) -> None:
        if seat in self.names or len(self.names) < MOST_SEATS:
            self.names[seat] = name

    def leave(self, seat: str) -> None:
        """One that holds the air keeps it, so as to have it on coming back."""
        self.names.pop(seat, None)
        self._forget(seat)

    def order(self, name: str, seat: str, to: str) -> str | None:
        """Return the seat that is to hold the air now, if that changes. `to` is a seat's id or name, or nothing."""
        if seat not in self.names:
            raise BoxError("Turn your microphone on first.")
        nobody_minds = self.is_lost or (self.holder == OWN and self._own_is_programme)
        if name in ("request", "take"):
            if seat == self.holder:
                raise BoxError("You hold the air already.")
            if name == "take" or nobody_minds:
                return seat
            self.asking = (
                [each for each in self.asking if each != seat] if seat in self.asking else [*self.asking, seat]
            )
            return None
        if seat != self.holder:
            raise BoxError("You do not hold the air. Request it.")
        if name == "cue":
            self.cued = self._next(to)
            return None
        return self._next(to)

    def give(self, seat: str, now_s: float) -> None:
        self.holder, self.since_s, self.cued = seat, now_s, None
        self._forget(seat)

    def state(self, now_s: float) -> FloorState:
        seats = [Seat(id=seat, name=name) for seat, name in self.names.items()]
        turn_s = int(now_s - self.since_s)
        return FloorState(
            seats=seats, holder=self.holder, asking=self.asking, cued=self.cued, turn_s=turn_s, is_lost=self.is_lost
        )

    def _next(self, to: str) -> str:
        others = [seat for seat in self.names if seat != self.holder]
        if to:
            choices = [seat for seat in others if to in (seat, self.names[seat])]
        else:  # a person before the programme
            choices = [
                *filter(None, [self.cued]),
                *self.asking,
                *sorted(others, key=lambda seat: seat == OWN and self._own_is_programme),
            ]
        if not choices:
            raise BoxError(f"'{to}' is not here to take the air." if to else "Nobody else is here to take the air.")
        return choices[0]

    def _forget(self, seat: str) -> None:
        self.asking = [each for each in self.asking if each != seat]
        self.cued = None if self.cued == seat else self.cued
