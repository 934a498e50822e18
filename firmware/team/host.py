"""The box that has the outputs: it keeps the floor, and airs the captions of whoever holds it. No I/O.

A box that works alone is a host with no guests. Seats at its microphone and in its console share its own decoder,
so they are one box to a handover; `voices.py` changes between them.
"""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace

from decoder_core.live.words import Word
from firmware.captions.items import Caption
from firmware.errors import BoxError
from firmware.team import messages
from firmware.team.floor import OWN, PARTNER, Floor
from firmware.team.messages import AnyMessage, FloorState
from firmware.team.turn import LONGEST_WAIT_S, Said, Tail, Turn, is_new_word, start_of, text_of

TAIL_WORDS = 20
LONGEST_CHANGE_S = LONGEST_WAIT_S + 1
TYPED = ("console", "command")  # an assistant's corrections air whoever holds the air
NOBODY = ""


class Host:
    def __init__(
        self,
        air: Callable[[Sequence[Caption]], None],
        send: Callable[[str, AnyMessage], None],
        note: Callable[[str], None],
        *,
        own_is_programme: bool,
    ) -> None:
        self._air, self._send, self._note, self._own_is_programme = air, send, note, own_is_programme
        self.floor, self._turn = Floor(own_is_programme=own_is_programme), Turn(is_open=True)
        self._airing = OWN  # the box whose captions go out
        self._change: tuple[float, bool] | None = None  # since when it has been asked to stop, and whether to be wary
        self._tail: deque[Said] = deque(maxlen=TAIL_WORDS)
        self._lost_at_s, self._lost_name, self._lost_muted = -math.inf, "", False
        self.muted: set[str] = set()
        self.is_standing_in = False
        self.voice = OWN  # whose audio this box's decoder hears

    @property
    def holds_the_air(self) -> bool:
        return self._airing == OWN and self.voice != NOBODY

    @property
    def fault(self) -> str | None:
        if not self.floor.is_lost:
            return None
        instead = "The box captions the programme itself" if self.is_standing_in else "Nothing is captioned"
        return f"Lost the link to {self._lost_name}, who holds the air. {instead} until it returns."

    def state(self, now_s: float) -> FloorState:
        changes = {"is_changing": self._change is not None, "is_standing_in": self.is_standing_in}
        return self.floor.state(now_s).model_copy(update=changes)

    def wait_for(self, seat: str, now_s: float) -> None:
        """After a restart: the air is still that seat's, and not the box's own microphone's."""
        self.floor.give(seat, now_s)
        self._turn.abandon()
        self._airing, self._lost_at_s, self._lost_name = NOBODY, now_s, seat.partition(":")[2]

    def begin_programme(self, seat: str, now_s: float) -> None:
        """Whoever goes on air takes it."""
        if seat != self.floor.holder:
            self.order("take", seat, "", now_s)

    def end_programme(self, now_s: float) -> None:
        """The next one must not find a forgotten microphone on air."""
        if self.floor.holder != OWN:
            self.floor.give(OWN, now_s)
            self._change_to(OWN, now_s, is_wary=True)

    def join(self, seat: str, name: str, now_s: float) -> None:
        comes_back = self.floor.is_lost and seat == self.floor.holder
        self.floor.join(seat, name)
        if comes_back:
            self._note(f"The link to {name} is back, after a gap of {now_s - self._lost_at_s:.1f} s.")
            self._change_to(seat, now_s, is_wary=True)

    def leave(self, seat: str, now_s: float) -> None:
        name = self.floor.names.get(seat)
        self.floor.leave(seat)
        if seat == self.floor.holder and name is not None:
            self._lost_at_s, self._lost_name, self._lost_muted = now_s, name, seat in self.muted
            quiet = f" Its last word was {now_s - self._tail[-1].start_s:.1f} s before." if self._tail else ""
            self._note(f"Gap: lost the link to {name}, who held the air.{quiet}")
            if seat == self.voice:
                self.voice = NOBODY
        if seat == self._airing:
            self._airing = NOBODY

    def order(self, name: str, seat: str, to: str, now_s: float) -> None:
        if self._change and name != "cue":
            raise BoxError("The air is changing hands. Try again in a second.")
        if holder := self.floor.order(name, seat, to):
            was_programme = self.is_standing_in or (self.floor.holder == OWN and self._own_is_programme)
            self.floor.give(holder, now_s)
            self._note(f"{self.floor.names[holder]} holds the air.")
            self._change_to(holder, now_s, is_wary=was_programme)

    def add_own(self, captions: Sequence[Caption], given_to_s: float, now_s: float) -> None:
        if not self._turn.is_open:
            self._give([caption for caption in captions if caption.source in TYPED])
            captions = [caption for caption in captions if caption.source not in TYPED]
        passed = self._turn.offer(captions, given_to_s, now_s)
        if self.is_standing_in:
            passed = [
                replace(each, source="fallback", respeaker=None) if each.source == "speech" else each for each in passed
            ]
        self._give(passed)

    def receive(self, seat: str, message: AnyMessage, offset_s: float, now_s: float) -> None:
        if isinstance(message, messages.Captions) and seat == self._airing:
            name = self.floor.names.get(seat, "")
            self._give([messages.caption_of(item, offset_s, name) for item in message.items])
        elif isinstance(message, messages.Stopped) and seat == self._airing and self._change:
            self._airing = NOBODY
        self._finish_change(now_s)

    def advance(self, given_to_s: float, now_s: float, *, is_on_air: bool) -> None:
        self.add_own([], given_to_s, now_s)
        if self.floor.is_lost and not is_on_air:
            self.end_programme(now_s)
        if self._change and (
            now_s > self._change[0] + LONGEST_CHANGE_S
            or (self._airing == OWN and self._turn.has_ended(given_to_s, now_s))
        ):
            self._airing = NOBODY
        self._finish_change(now_s)
        if (
            self.floor.is_lost
            and self._own_is_programme
            and not (self._lost_muted or self.is_standing_in or self._change)
        ):
            self._note("The box captions the programme itself.")
            self.is_standing_in, self.voice = True, OWN
            if self._airing != OWN:
                self._airing = OWN
                from_s = max([self._lost_at_s - 2 * LONGEST_WAIT_S, *(word.start_s + 0.3 for word in self._tail)])
                self._turn.open(Tail(max(from_s, self.floor.since_s), list(self._tail), is_wary=True), now_s)

    def _change_to(self, seat: str, now_s: float, *, is_wary: bool) -> None:
        box = _box_of(seat)
        if box == OWN:
            self.voice = seat
        if self._change:  # the last box is still stopping
            return
        if box == self._airing:
            self.is_standing_in = False
            return
        if self._airing == OWN:
            self._turn.close(now_s, now_s)
        elif self._airing != NOBODY:
            self._send(self._airing, messages.Stop())
        self._change = (now_s, is_wary)
        self._finish_change(now_s)

    def _finish_change(self, now_s: float) -> None:
        if not self._change or self._airing != NOBODY:
            return
        (at_s, is_wary), self._change, self.is_standing_in = self._change, None, False
        self._turn.abandon()
        if self.floor.is_lost:
            return
        self._airing = _box_of(self.floor.holder)
        if self._airing == OWN:
            self._turn.open(Tail(at_s, list(self._tail), is_wary), now_s)
        else:
            self.voice = OWN
            self._send(self._airing, messages.Start(at_s=at_s, words=[*self._tail], is_wary=is_wary))

    def _give(self, captions: Sequence[Caption]) -> None:
        for caption in captions:
            if is_new_word(caption) and caption.source in ("speech", "fallback"):
                self._tail.append(Said(text_of(caption), start_of(caption)))
            elif isinstance(caption.content, Word) and caption.content.continues and self._tail:
                self._tail[-1] = self._tail[-1]._replace(text=(self._tail[-1].text + caption.content.text)[-100:])
        if captions:
            self._air(captions)


def _box_of(seat: str) -> str:
    return seat if seat.startswith(PARTNER) else OWN
