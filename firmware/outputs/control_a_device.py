"""A Control-A inserter, in pass-through or text mode, with its monitor port if it has one."""

import math

from firmware.captions.plain_rows import PlainRows
from firmware.outputs.device import Proof, pairs_in
from firmware.outputs.settings import OutputSettings
from hw.inserter.driver import Inserter
from hw.inserter.errors import InserterError
from hw.inserter.monitor import Monitor
from hw.inserter.settings import place


class ControlADevice:
    needs_every_frame = False

    def __init__(self, settings: OutputSettings, answers: bool) -> None:
        self._captions, self._link = settings.captions, settings.link.completed(settings.protocol)
        self._base_row = settings.captions.base_row
        self._text = PlainRows(self._captions, self._link.text_airs_by) if self._link.mode == "text" else None
        self._inserter = Inserter(settings.inserter, self._link, self._place, answers=answers)
        self._monitor: Monitor | None = None

    def take(self) -> None:
        self._inserter.take(self._place)
        if self._link.monitor and not self._monitor:
            self._monitor = Monitor(self._link.monitor, self._link, self._place)

    def is_ready(self) -> bool:
        if self._monitor:
            self._monitor.listen()
        if self._monitor and self._monitor.is_missing_echo and self._monitor.echoed_at > -math.inf:
            raise InserterError("The inserter has stopped putting out what it is sent. Check its cable.")
        return self._inserter.is_ready()

    def frame(self, data: bytes) -> None:
        if self._text:
            text = "".join(map(self._text.convert, pairs_in(data) or [b""]))
            if self._text.base_row != self._base_row and not self._text.is_holding:
                self._base_row = self._text.base_row
                self._inserter.send_text(text)
                self._inserter.take(self._place)  # the row is a parameter of the mode
                return
            data = text.encode()
        if not data:
            self._inserter.rest()
        elif self._text:
            self._inserter.send_text(data.decode())
        else:
            self._inserter.send(data)
        if self._monitor and data and (self._text or data[0] >= 0x20):
            self._monitor.expect(data)

    def release(self) -> None:
        self._close_monitor()
        self._inserter.release()

    def watch(self) -> None:
        self._inserter.watch()

    def probe(self) -> bool | None:
        answers = self._inserter.probe()
        if self._inserter.trouble:
            raise InserterError(self._inserter.trouble)
        return answers

    def close(self) -> None:
        self._close_monitor()
        self._inserter.close()

    @property
    def is_holding(self) -> bool:
        return bool(self._text and self._text.is_holding) or self._inserter.is_holding

    @property
    def answers(self) -> bool:
        return self._inserter.answers

    @property
    def is_silent(self) -> bool:
        return self._inserter.is_silent

    @property
    def trouble(self) -> str | None:
        if not self._monitor or self.is_silent:
            return self._inserter.trouble
        no_echo = "The inserter's monitor port echoes nothing. Check both cables, and link.echo_command."
        return self._monitor.trouble or (no_echo if self._monitor.is_missing_echo else None)

    @property
    def proofs(self) -> dict[Proof, float]:
        if self._monitor:
            return {"echoed": self._monitor.echoed_at} if not self.trouble else {}
        return {"answered": self._inserter.answered_at}

    @property
    def _place(self) -> dict[str, int]:
        return place(int(self._captions.channel[-1]), self._captions.rows, self._base_row)

    def _close_monitor(self) -> None:
        if self._monitor:
            self._monitor.close()
            self._monitor = None
