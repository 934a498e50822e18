"""A respeaker's box while it is linked to a host, which airs its captions. No I/O.

Only what is said in its own turn leaves the box.
"""

from collections.abc import Callable, Sequence

from firmware.captions.items import Caption
from firmware.team import messages
from firmware.team.messages import AnyMessage, HostState
from firmware.team.turn import Said, Tail, Turn

MOST_AT_ONCE = 100
# Between these two lines of its log, a guest's words and sound stay on it.
PRIVATE_FROM, PRIVATE_TO = "Private from here: the host has an event, or cannot say.", "Private up to here."


class Guest:
    def __init__(
        self,
        host_name: str,
        state: HostState,
        send: Callable[[AnyMessage], None],
        witness: Callable[[Sequence[Caption]], None],
    ) -> None:
        self.host_name, self.state, self.send, self._witness = host_name, state, send, witness
        self._turn, self._is_stopping = Turn(is_open=False), False

    @property
    def holds_the_air(self) -> bool:
        return self._turn.is_open or self._is_stopping

    def receive(self, message: AnyMessage, offset_s: float, now_s: float) -> None:
        if isinstance(message, HostState):
            self.state = message
        elif isinstance(message, messages.Start):
            words = [Said(text, start_s + offset_s) for text, start_s in message.words]
            self._turn.open(Tail(message.at_s + offset_s, words, message.is_wary), now_s)
            self._is_stopping = False
        elif isinstance(message, messages.Stop):
            self._turn.close(message.now_s + offset_s, now_s)
            self._is_stopping = True

    def add_own(self, captions: Sequence[Caption], given_to_s: float, now_s: float) -> None:
        passed = self._turn.offer(captions, given_to_s, now_s)
        for at in range(0, len(passed), MOST_AT_ONCE):
            self.send(messages.Captions(items=[*map(messages.item_of, passed[at : at + MOST_AT_ONCE])]))
        self._witness(passed)

    def advance(self, given_to_s: float, now_s: float) -> None:
        self.add_own([], given_to_s, now_s)
        if self._is_stopping and self._turn.has_ended(given_to_s, now_s):
            self._is_stopping = False
            self.send(messages.Stopped())
