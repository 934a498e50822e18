"""What a host does with each message from a guest's box. No I/O."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from firmware.captions.codes import Channel
from firmware.captions.items import Caption
from firmware.control import actions
from firmware.errors import BoxError
from firmware.team import messages
from firmware.team.floor import FOR_THE_HOST, ORDERS, PARTNER
from firmware.team.host import Host
from firmware.team.messages import AnyMessage
from firmware.team.partners import Partner


@dataclass
class GuestLinks:
    host: Host
    send: Callable[[str, AnyMessage], None]
    air_on_channel: Callable[[Sequence[Caption], Channel], None]
    order_the_desk: Callable[[str], None]
    note: Callable[[str], None]
    seats: set[str] = field(default_factory=set)

    def receive(
        self, guest: Partner, message: AnyMessage | None, offset_s: float, now_s: float, *, is_on_air: bool
    ) -> None:
        """With no message, its link has closed."""
        seat = f"{PARTNER}{guest.name}"
        if message is None:
            if seat in self.seats and guest.channel:
                self.note(f"Gap: lost the link to {guest.name}, which feeds {guest.channel}.")
            self.seats.discard(seat)
            self.host.leave(seat, now_s)
        elif isinstance(message, messages.GuestState):
            self.host.muted = self.host.muted - {seat} | ({seat} if message.muted else set())
            if not guest.channel:
                self.host.join(seat, message.respeaker or guest.name, now_s)
            elif seat not in self.seats:
                self.send(seat, messages.Start(at_s=now_s, words=[], is_wary=True))
            self.seats.add(seat)
        elif isinstance(message, messages.Order):
            try:
                self._obey(seat, message.action, now_s, is_on_air=is_on_air)
            except BoxError as error:
                self.send(seat, messages.Refusal(why=str(error)))
        elif isinstance(message, messages.Captions) and guest.channel:
            captions = [messages.caption_of(item, offset_s, guest.name) for item in message.items]
            self.air_on_channel(captions, guest.channel)
        else:
            self.host.receive(seat, message, offset_s, now_s)

    def _obey(self, seat: str, action: str, now_s: float, *, is_on_air: bool) -> None:
        name, argument = actions.parts(action)
        if name in ORDERS:
            self.host.order(name, seat, argument, now_s)
            return
        if name == "on-air" and not is_on_air and seat in self.host.floor.names:
            self.host.begin_programme(seat, now_s)
        if name not in FOR_THE_HOST or seat != self.host.floor.holder:
            raise BoxError("You do not hold the air. Request it.")
        self.order_the_desk(action)
