"""Stands between the desk and the outputs, as host or as guest.

A box is a guest while it is linked to its host, unless it was on air alone when the link came up.
"""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal, NamedTuple, Protocol

from firmware.captions.codes import Channel
from firmware.captions.items import Caption
from firmware.captions.settings import Position
from firmware.control import actions
from firmware.errors import BoxError
from firmware.outputs.link import Witness
from firmware.outputs.outputs import Outputs
from firmware.store.resume import Resume
from firmware.team import messages
from firmware.team.floor import BROWSER, FOR_THE_HOST, ORDERS, OWN, PARTNER
from firmware.team.guest import PRIVATE_FROM, PRIVATE_TO, Guest
from firmware.team.guest_links import GuestLinks
from firmware.team.host import Host
from firmware.team.messages import AnyMessage, FloorState
from firmware.team.partners import Partner

SPEAK_EVERY_S = 0.25


class Links(Protocol):
    def send(self, name: str, message: AnyMessage) -> None: ...
    @property
    def linked(self) -> list[str]: ...


class Person(NamedTuple):
    name: str | None
    may_be_recorded: bool = False


class Team:
    def __init__(
        self, outputs: Outputs, witness: Witness, note: Callable[[str], None], name: str, *, own_is_programme: bool
    ) -> None:
        self._outputs, self._witness, self._note, self._name = outputs, witness, note, name
        self.own_is_programme = own_is_programme
        self.host = Host(self._air, self._send_to_seat, note, own_is_programme=own_is_programme)
        self.guest: Guest | None = None
        self.links: Links | None = None
        self.people: dict[str, Person] = {OWN: Person(None)}  # at this box: its microphone, then its browsers
        self.orders: deque[str] = deque(maxlen=20)  # from partners, for the desk
        self.media: deque[messages.Media] = deque(maxlen=100)  # from the host
        self.refusal: str | None = None  # from the host
        self.is_private = True  # until its console says that no event is open
        self._guests = GuestLinks(self.host, self._send_to_seat, self._air_on_channel, self.orders.append, note)
        self._lost_host: str | None = None
        self._guest_voice = OWN
        self._spoken: tuple[float, object] = (-math.inf, None)
        self.now_s = self._given_to_s = 0.0
        self._is_on_air = self._is_taken = self._is_private_guest = False

    # What the desk calls.

    @property
    def can_air(self) -> bool:
        return bool(self.guest or self._outputs.links)

    def take(self) -> None:
        self.host.floor.since_s = self.now_s
        if not self.guest:
            self._is_taken, self._lost_host = True, None
            self._outputs.take()

    def release(self, reading_s: float) -> None:
        self._is_taken = False
        self._outputs.release(reading_s)

    def add(self, captions: Sequence[Caption]) -> None:
        name = None if self.voice == OWN and self.own_is_programme else self.people.get(self.voice, Person(None)).name
        named = [replace(caption, respeaker=name) for caption in captions]
        (self.guest or self.host).add_own(named, self._given_to_s, self.now_s)

    def drop(self, captions: Sequence[Caption]) -> None:
        if not self.guest and self.host.holds_the_air:
            self._outputs.drop(captions)

    def move(self, position: Position) -> None:
        self._outputs.move(position)

    # What the live loop calls.

    @property
    def voice(self) -> str:
        """The seat whose audio is to be decoded. A guest is one seat, so a browser stands in for its microphone."""
        return self._guest_voice if self.guest else self.host.voice

    @property
    def own_seat(self) -> str:
        return self.guest.state.you if self.guest else OWN

    @property
    def holds_the_air(self) -> bool:
        return (self.guest or self.host).holds_the_air

    @property
    def fault(self) -> str | None:
        lost = self._lost_host and f"Lost the link to {self._lost_host}. Your words do not air until it returns."
        return lost or self.host.fault

    def floor(self) -> FloorState:
        return self.guest.state.floor if self.guest else self.host.state(self.now_s)

    def status(self) -> dict[str, Any]:
        return {
            "host": self.guest.host_name if self.guest else None,
            "seat": self.own_seat,
            "voice": self.voice,
            "linked": self.links.linked if self.links else [],
            **self.floor().model_dump(),
        }

    def seat(self, seat: str, person: Person | None) -> None:
        """Someone sits at the microphone or joins in a browser; or, with no person, a browser leaves."""
        if person is None:
            self.people.pop(seat, None)
            self.host.leave(seat, self.now_s)
        else:
            if seat == self.host.floor.holder and person.name != self.people.get(seat, person).name:
                self.host.floor.since_s = self.now_s  # two who share a microphone each have a turn
            self.people[seat] = person
            self.host.join(seat, person.name or self._name, self.now_s)

    def resumable(self, state: Resume) -> Resume:
        """A guest is on air only by its host's word."""
        if self.guest:
            return state.model_copy(update={"air": None})
        return state.model_copy(update={"holder": None if (holder := self.host.floor.holder) == OWN else holder})

    def order(self, action: str, seat: str) -> bool:
        """Return whether it has been dealt with, and is not for the desk."""
        name, argument = actions.parts(action)
        if self.guest and name in FOR_THE_HOST:
            self.guest.send(messages.Order(action=action))
            return True
        if name in ORDERS:
            self.host.order(name, seat, argument, self.now_s)
            return True
        if seat.startswith(BROWSER) and seat != self.voice and name in (*actions.AMONG_WORDS, "erase", "clear", "mute"):
            raise BoxError("You do not hold the air. Request it, or turn your microphone off to type corrections.")
        if name == "on-air" and self._lost_host:
            raise BoxError(f"The link to {self._lost_host} is down. To work without it, go off air first.")
        if self.guest and self._is_on_air and not self.holds_the_air and name in actions.AMONG_WORDS:
            raise BoxError("You do not hold the air. Request it.")
        if name == "on-air" and not self._is_on_air and seat.startswith(BROWSER):
            self.host.begin_programme(seat, self.now_s)
        if name == "off-air":
            self._lost_host = None
        return False

    def receive(self, partner: Partner, message: AnyMessage | None, offset_s: float) -> None:
        if partner.role == "host":
            self._from_host(partner, message, offset_s)
        else:
            self._guests.receive(partner, message, offset_s, self.now_s, is_on_air=self._is_on_air)

    def share(self, kind: Literal["programme", "pairs"], data: bytes) -> None:
        """The programme's sound, or the inserter's bytes, with the guests."""
        for seat in self._guests.seats:
            self._send_to_seat(seat, messages.Media(kind=kind, data=data))

    def advance(self, given_to_s: float, now_s: float, *, is_on_air: bool, muted: bool, in_break: bool) -> None:
        if self._is_on_air and not (is_on_air or in_break or self.guest):
            self.host.end_programme(now_s)
        self._given_to_s, self.now_s, self._is_on_air = given_to_s, now_s, is_on_air
        if self._is_private_guest != bool(self.guest and is_on_air and self.guest.state.is_private):
            self._is_private_guest = not self._is_private_guest
            self._note(PRIVATE_FROM if self._is_private_guest else PRIVATE_TO)
        self.host.muted = self.host.muted - self.people.keys() | ({self.voice} if muted else set())
        if not (self.guest and is_on_air and self.guest.holds_the_air):  # nobody butts in, or is heard by surprise
            self._guest_voice = list(self.people)[-1]
        if self.guest:
            self.guest.advance(given_to_s, now_s)
        else:
            self.host.advance(given_to_s, now_s, is_on_air=is_on_air)
        if self.links and (linked := self.links.linked):
            self._speak(self.links, linked, muted)

    def _speak(self, links: Links, linked: Sequence[str], muted: bool) -> None:
        floor = self.host.state(self.now_s)
        news = (floor, self._is_on_air, muted, self.is_private, [*linked])
        if news == self._spoken[1] and self.now_s - self._spoken[0] < SPEAK_EVERY_S:
            return
        self._spoken = (self.now_s, news)
        on_air = self._is_on_air and not self.guest
        for name in linked:  # each end heeds only what suits the other's role
            links.send(
                name, messages.HostState(you=f"{PARTNER}{name}", on_air=on_air, floor=floor, is_private=self.is_private)
            )
            if self.guest:
                links.send(
                    name,
                    messages.GuestState(respeaker=self.people.get(self._guest_voice, Person(None)).name, muted=muted),
                )

    def _from_host(self, host: Partner, message: AnyMessage | None, offset_s: float) -> None:
        if message is None and self.guest:
            self._lost_host = host.name if self.guest.state.on_air else None
            self._note(f"Lost the link to {host.name}.")
            self.guest = None
            self.orders.append("off-air")
        elif isinstance(message, messages.HostState):
            if not self.guest and not (self._is_on_air or self._is_taken) and self.links:
                self.guest = Guest(
                    host.name, message, partial(self.links.send, host.name), partial(self._sent, host.name)
                )
                self._lost_host = None
            if self.guest and message.on_air != self._is_on_air:
                self.orders.append("on-air" if message.on_air else "off-air")
        elif isinstance(message, messages.Media) and self.guest:
            self.media.append(message)
        elif isinstance(message, messages.Refusal):
            self.refusal = message.why
        if self.guest and message:
            self.guest.receive(message, offset_s, self.now_s)

    def _air_on_channel(self, captions: Sequence[Caption], channel: Channel) -> None:
        if self._is_taken:
            self._outputs.add(captions, channel)

    def _air(self, captions: Sequence[Caption]) -> None:
        (self._outputs.add if self._is_taken else self._outputs.drop)(captions)

    def _sent(self, host_name: str, captions: Sequence[Caption]) -> None:
        self._witness.sent(host_name, captions, self.now_s)
        self._outputs.on_captions(captions)

    def _send_to_seat(self, seat: str, message: AnyMessage) -> None:
        if self.links:
            self.links.send(seat.removeprefix(PARTNER), message)
