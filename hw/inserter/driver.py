"""A Control-A inserter. No call here waits without a limit."""

import math
import time
from collections.abc import Mapping

from hw.inserter import modem
from hw.inserter.control_a import HELD_ELSEWHERE, Replies, checked_pairs, checked_text, command
from hw.inserter.errors import InserterError, RefusalError
from hw.inserter.port import Port
from hw.inserter.reports import KEEP_ALIVE, KEEP_ALIVE_S, SILENT_S, Buffer
from hw.inserter.settings import LinkSettings

SETTLE_S = 0.15  # a few frames: enough for the inserter to air what it holds, or to answer ^C
LONGEST_PAUSE_S = 4.0
POLL_EVERY_S = 2.0
POLL_ANSWER_S = 0.7
NEVER_ANSWERED = "does not answer. Check its power, its cable and link.baud"


class Inserter:
    def __init__(
        self, address: str, settings: LinkSettings, place: Mapping[str, int], *, answers: bool = False
    ) -> None:
        """`settings` are completed with a make's. The programme's own captions pass until `take`."""
        self._settings, self._place = settings, place
        self._port, self._replies = Port(address, settings), Replies(settings)
        self._leave = command(settings.leave_command, place)
        self._polls = b"".join(command(each, place) for each in settings.poll_commands)
        self._held_elsewhere = self._in_call = self._answers_leaving = False
        self._ready_at = self._sent_at = self._polled_at = self._kept_alive_at = time.monotonic()
        self._awaiting_poll = False
        self._buffer: Buffer | None = None  # of one that reports, while it is taken
        self._state: str | None = None
        self.answers = answers  # it has been known to; some are silent even when all is well
        self.is_silent = False  # although it should answer. It may still hear us, so captions go on
        self.answered_at = -math.inf  # it took all that was sent by then, and reported no trouble

    @property
    def trouble(self) -> str | None:
        silence = "no longer answers. Check its power and cable" if self.answers else NEVER_ANSWERED
        what = silence if self.is_silent else self._state
        return what and f"The inserter on {self._port.address} {what}."

    @property
    def is_holding(self) -> bool:
        """It reports, and has yet to say that all it was sent has aired."""
        return bool(self._buffer) and not self.is_silent and self.answered_at < self._sent_at

    def take(self, place: Mapping[str, int] | None = None) -> None:
        self._place = place or self._place
        if self._settings.dial and not self._in_call:
            modem.dial(self._port, self._settings.modem_setup, self._settings.dial, self._leave)
            self._in_call = True
        answered = self._ask_state()  # an earlier program may have died in some mode
        self._answers_leaving |= answered
        if self._settings.reports and self._state:  # captions are better kept here until it can air them
            raise RefusalError(self.trouble)
        self._replies.report = None
        self._port.write(command(self._settings.take_command, self._place))
        self._await_reply()
        self._raise_refusal()
        self._note_answer(answered or bool(self._replies.text))
        self._ready_at = self._polled_at = time.monotonic()
        self._buffer = Buffer(self._ready_at) if self._settings.reports else None
        if self._replies.paused:
            raise self._stuck()

    def is_ready(self) -> bool:
        """False while the inserter asks us to pause. Call it often: it also listens."""
        self._listen()
        now = time.monotonic()
        if not self._replies.paused:
            self._ready_at = now
        elif now - self._ready_at > LONGEST_PAUSE_S:
            raise self._stuck()
        self._raise_refusal()
        if self._awaiting_poll and now - self._polled_at > POLL_ANSWER_S:
            self._awaiting_poll = False
            self._note_answer(bool(self._replies.text))
            if not self.is_silent:
                self._note_state(self._polled_at)
        if self._buffer:
            self._follow_reports(self._buffer, now)
        return not self._replies.paused and not (self._buffer and now < self._buffer.has_room_at)

    def send(self, pairs: bytes) -> None:
        self._sent_at = self._write_in_mode(checked_pairs(pairs))

    def send_text(self, text: str) -> None:
        self._sent_at = self._write_in_mode(checked_text(text))

    def rest(self) -> None:
        """There is nothing to send. Now and then, step out of the mode to ask how it is, and straight back in.

        One that is silent is always asked: it may have been off or unplugged when it was told to take captions.
        """
        now = time.monotonic()
        is_due = now - self._polled_at > POLL_EVERY_S and now - self._sent_at > SETTLE_S
        may_ask = (self.is_silent and not self._buffer) or (self.answers and self._settings.poll_on_air)
        if is_due and may_ask and not self._awaiting_poll:
            self._replies.text, self._polled_at, self._awaiting_poll = "", now, True
            self._port.write(self._leave + self._polls + command(self._settings.take_command, self._place))

    def release(self) -> None:
        """Give the line back to the programme's own captions."""
        time.sleep(SETTLE_S)
        # Restoring upstream captions would cut off another port that holds them.
        restore = b"" if self._held_elsewhere else command(self._settings.restore_command, self._place)
        answered = self._ask_state(then=restore)
        self.is_silent = not answered and (self._answers_leaving or self._settings.must_answer) and not self._in_call
        self._awaiting_poll, self._buffer = False, None
        if self._in_call:
            self._in_call = False
            modem.hang_up(self._port)

    def watch(self) -> None:
        """Off air: say nothing, but notice a port that has gone."""
        self._port.read()

    def probe(self) -> bool | None:
        """Whether it answers its polls; None if there are none, or only a call could reach it."""
        if not self._polls or self._settings.dial:
            return None
        self._port.write(self._polls)
        self._await_reply()
        self._note_answer(bool(self._replies.text))
        self._note_state(time.monotonic())
        return self.answers

    def close(self) -> None:
        self._port.close()

    def _follow_reports(self, buffer: Buffer, now: float) -> None:
        report, self._replies.report = self._replies.report, None
        if report and (what := buffer.note(report, now)):
            raise InserterError(f"The inserter on {self._port.address} {what}.")
        self.answered_at = max(self.answered_at, buffer.aired_to)
        self.is_silent = buffer.is_silent(now)
        if self.is_silent and now - self._polled_at > SILENT_S:  # it may have restarted, and be in no mode
            self._polled_at = now
            self._port.write(self._leave + command(self._settings.take_command, self._place))
            buffer.reopen()
        elif now - max(self._sent_at, self._kept_alive_at) > KEEP_ALIVE_S:
            self._kept_alive_at = self._write_in_mode(KEEP_ALIVE)

    def _write_in_mode(self, data: bytes) -> float:
        """Return when."""
        self._port.write(data)
        now = time.monotonic()
        if self._buffer:
            self._buffer.send(data, now)
        return now

    def _ask_state(self, then: bytes = b"") -> bool:
        """Leave the mode. Return whether the inserter answered."""
        asked_at, self._replies.text = time.monotonic(), ""
        self._port.write(self._leave + then)
        time.sleep(SETTLE_S)  # not flush(), which can block for ever
        self._listen()
        answered, self._replies.text = bool(self._replies.text), ""
        if (answered or self._settings.must_answer) and self._polls:  # an EEG's prompt is unconfirmed
            self._port.write(self._polls)
            self._await_reply()
            answered |= bool(self._replies.text)
            if self._replies.refusal:
                self._polls = b""  # an older model: its prompt will do
        if answered:
            self._note_state(asked_at)
        self._replies.text = ""
        return answered

    def _note_answer(self, answered: bool) -> None:
        self.answers |= answered
        self.is_silent = not answered and (self.answers or self._settings.must_answer)

    def _note_state(self, asked_at: float) -> None:
        self._state = self._replies.trouble
        if not self._state:
            self.answered_at = asked_at

    def _await_reply(self) -> None:
        """Until it has spoken and fallen silent again."""
        deadline, before = time.monotonic() + self._settings.reply_wait_s, ""
        while time.monotonic() < deadline and not (before and before == self._replies.text):
            before = self._replies.text
            time.sleep(0.05)
            self._listen()

    def _listen(self) -> None:
        self._replies.receive(self._port.read())
        if self._in_call and modem.NO_CARRIER in self._replies.text:
            self._in_call = False
            raise InserterError(f"The call to {self._settings.dial} was cut off. Check the line.")

    def _raise_refusal(self) -> None:
        if refusal := self._replies.refusal:
            self._held_elsewhere = refusal.startswith(HELD_ELSEWHERE)
            raise RefusalError(f"The inserter on {self._port.address} refused us ({refusal}). Check it and --protocol.")

    def _stuck(self) -> InserterError:
        return InserterError(f"The inserter on {self._port.address} takes nothing. Check that it has video.")
