"""One inserter: taken on air, released off air, and won back if its link breaks.

Its thread alone touches the device, so a slow or dead one holds up nothing else. The methods without an
underscore are for the live loop, and never wait for it.
"""

import logging
import math
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from typing import Protocol

from firmware.captions.captioner import Captioner
from firmware.captions.items import Caption
from firmware.captions.settings import Position
from firmware.outputs.device import Device, Proof
from firmware.outputs.devices import open_device
from firmware.outputs.settings import OutputSettings
from hw.inserter.errors import InserterError, RefusalError
from hw.inserter.frame_clock import frame_clock
from hw.line21 import FRAME_S

RETRY_AFTER_S = 1.0
STALE_S = 6.0  # after a break in the link, older captions are not sent
IDLE_FRAMES = 3  # between looks at an inserter that has nothing to be sent

log = logging.getLogger(__name__)


class Witness(Protocol):
    """Told, from the link's thread, what became of each caption. It must not wait."""

    def sent(self, output: str, captions: Iterable[Caption], at_s: float) -> None: ...
    def dropped(self, output: str, captions: Iterable[Caption]) -> None: ...
    def proved(self, output: str, proof: Proof, from_s: float, to_s: float) -> None: ...


class Link:
    def __init__(
        self,
        settings: OutputSettings,
        witness: Witness,
        note_taken: Callable[[bool], None],
        *,
        left_taken: bool = False,
    ) -> None:
        """`left_taken` says that an earlier run ended without releasing it."""
        self.name, self._settings, self._witness, self._note_taken = settings.inserter, settings, witness, note_taken
        self.channel = settings.captions.channel
        self.on_pairs: Callable[[bytes], None] | None = None  # it must not wait
        self._captioner = Captioner(settings.captions)
        self._lock, self._wake = threading.Lock(), threading.Event()
        self._wanted = self._closing = self._has_answered = False
        self._reading_s = 0.0
        self._was_broken = False
        self._proved_to: dict[Proof, float] = {}
        self.is_taken = left_taken  # or perhaps so: it may be blocking the programme's own captions
        self.is_live = False
        self.fault: str | None = None
        self.last_sent_s = -math.inf
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def waiting_words(self) -> int:
        return self._captioner.waiting_words

    @property
    def is_showing(self) -> bool:
        return self.is_live and not self.fault and not self._captioner.is_clear

    @property
    def is_busy(self) -> bool:
        return self._wanted or self.is_taken or bool(self.waiting_words)

    def lateness_s(self, now_s: float) -> float:
        with self._lock:
            oldest = self._captioner.oldest
        return now_s - oldest.origin_s if oldest else 0

    def take(self) -> None:
        self._wanted = True
        self._wake.set()

    def release(self, reading_s: float) -> None:
        """Once what waits has aired, and has had this long to be read."""
        self._wanted, self._reading_s = False, reading_s
        self._wake.set()

    def add(self, captions: Iterable[Caption]) -> None:
        with self._lock:
            dropped = self._captioner.add(captions)
        self._witness.dropped(self.name, dropped)
        self._wake.set()

    def drop(self, captions: Iterable[Caption]) -> None:
        """They should have aired, but came too late."""
        self._witness.dropped(self.name, captions)

    def move(self, position: Position) -> None:
        with self._lock:
            self._captioner.move(self._settings.captions.row_at(position))
        self._wake.set()

    def stop(self) -> None:
        """Drop what waits, clear the screen and release the inserter, if its link allows."""
        if self.is_busy:
            self._start_afresh(math.inf)
        self._closing = True
        self.release(reading_s=0)

    def join(self, timeout_s: float) -> None:
        self._thread.join(timeout_s)

    def _run(self) -> None:
        while not self._closing:
            try:
                with closing(open_device(self._settings, answers=self._has_answered)) as device:
                    self._serve(device)
            except InserterError as error:
                self.fault, self.is_live, self._was_broken = str(error), False, True
                if not self._closing:
                    time.sleep(RETRY_AFTER_S)
                if not (self._wanted or self.is_taken):
                    self._start_afresh(time.monotonic() - STALE_S)

    def _serve(self, device: Device) -> None:
        while not self._closing:
            self._wake.clear()
            if self.is_busy:
                self._take(device)
                self._transmit(device)
                self._release(device)
            else:
                device.watch()
                self.fault, self._was_broken = None, False
                self._wake.wait(RETRY_AFTER_S)

    def _take(self, device: Device) -> None:
        self._set_taken(True)
        try:
            device.take()
        except InserterError as error:
            with suppress(InserterError):
                device.release()
                self._set_taken(not isinstance(error, RefusalError))
            raise
        if not (device.answers or device.is_silent):
            log.warning(
                "The inserter on %s does not answer. Captions are sent; check its cable if none show.", self.name
            )
        self._has_answered, now = device.answers, time.monotonic()
        self._proved_to = {"answered": now, "echoed": now}
        self._start_afresh(now - STALE_S if self._was_broken else -math.inf)
        self.is_live, self._was_broken = True, False

    def _release(self, device: Device) -> None:
        """One that has fallen silent is told again until it answers. It then still counts as taken,
        so that the next round clears whatever froze on its screen."""
        device.release()
        self._report_proofs(device)
        self._set_taken(device.is_silent)
        while device.is_silent and not (self._wanted or self._closing):
            self.fault = device.trouble
            time.sleep(RETRY_AFTER_S)
            device.release()

    def _transmit(self, device: Device) -> None:
        """Until the box is off air and the screen is clear."""
        clock = frame_clock(self._settings.link.tick_pin)
        frame = int(clock.now_s() / FRAME_S)
        while self._wanted or not self._captioner.is_clear or device.is_holding:
            self._wake.clear()
            was_silent = device.is_silent
            if device.is_ready():
                self._send_frame(device, frame)
            if was_silent and not device.is_silent:
                self._has_answered = device.answers
                self._start_afresh(time.monotonic() - STALE_S)
            self.fault = device.trouble or clock.trouble
            self._report_proofs(device)
            is_idle = not (device.needs_every_frame or device.is_holding or self._captioner.is_sending)
            if is_idle and time.monotonic() - self.last_sent_s > IDLE_FRAMES * FRAME_S:
                self._wake.wait(IDLE_FRAMES * FRAME_S)
            time.sleep(max((frame + 1) * FRAME_S - clock.now_s(), 0))
            # A packet link is owed one packet for every frame, even if this thread was kept waiting.
            late_frames = IDLE_FRAMES if device.needs_every_frame else 0
            frame = max(frame + 1, int(clock.now_s() / FRAME_S) - late_frames)
        self.is_live = False

    def _send_frame(self, device: Device, frame: int) -> None:
        now = time.monotonic()
        with self._lock:
            captioner = self._captioner
            if (
                not (self._wanted or captioner.is_sending or captioner.is_clear)
                and now >= self.last_sent_s + self._reading_s
            ):
                captioner.erase()
            data, finished = captioner.due(frame), captioner.finished
        device.frame(data)
        if data:
            self.last_sent_s = now
            if self.on_pairs:
                self.on_pairs(data)
        self._witness.sent(self.name, finished, now)

    def _start_afresh(self, since_s: float) -> None:
        with self._lock:
            dropped = self._captioner.start_afresh(since_s)
        self._witness.dropped(self.name, dropped)

    def _report_proofs(self, device: Device) -> None:
        for proof, to_s in device.proofs.items():
            if to_s > self._proved_to[proof]:
                if self.last_sent_s > self._proved_to[proof]:
                    self._witness.proved(self.name, proof, self._proved_to[proof], to_s)
                self._proved_to[proof] = to_s
        if device.trouble:  # nothing sent so far can be vouched for
            self._proved_to = dict.fromkeys(self._proved_to, time.monotonic())

    def _set_taken(self, taken: bool) -> None:
        self.is_taken = taken
        self._note_taken(taken)
