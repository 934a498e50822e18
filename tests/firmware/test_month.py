"""Thirty simulated days: past 2**32 samples (3 days), 2**24 video frames (6 days) and 2**31 ms (25 days)."""

import gc
import sqlite3
import tracemalloc
from contextlib import closing
from datetime import datetime
from types import SimpleNamespace

import numpy as np
import pytest

from firmware.captions.captioner import Captioner
from firmware.control.schedule import DAYS
from firmware.on_air.desk import Desk
from firmware.settings import Settings
from firmware.store.home import LOG, made_home
from firmware.store.keeper import Keeper
from firmware.store.resume import Resume
from firmware.supervision.clock import Clock
from hw.line21 import FRAME_S
from tests.helpers import rows_shown, spoken
from tests.speech import RATE

START = datetime.fromisoformat("2027-03-01T00:00-05:00").timestamp()  # the clocks change on the 14th
NEWS = "Bonsoir, il a fait vingt-deux degrés à Gaspé."
FAST = 1.0002  # the sound card, against the monotonic clock


class OneOutput:
    """A link, without its thread and device."""

    def __init__(self, settings, log):
        self.can_air, self.holds_the_air, self.pairs, self._log = True, True, [], log
        self._captioner = Captioner(settings.captions)
        self.add, self.take, self.release = self._captioner.add, lambda: None, lambda _: None

    def frame(self, now_s):
        if data := self._captioner.due(int(now_s / FRAME_S)):
            self.pairs.append(data[:2])
        self._log.sent("port", self._captioner.finished, now_s)
        if self._captioner.finished:
            self._log.proved("port", "answered", now_s - 1, now_s)


def test_day_30_is_like_day_1(home, caplog):
    caplog.set_level("ERROR", "firmware")  # pytest would keep every line
    slot = {"days": DAYS, "start": "18:00", "end": "18:01"}
    settings = Settings(lang="fr", schedule={"time_zone": "America/Montreal", "slots": [slot], "quiet_s": 5})
    now = SimpleNamespace(s=0.0)
    clock = Clock(has_battery=True, monotonic=lambda: now.s, unix=lambda: START + now.s)
    keeper = Keeper(made_home(home), clock)
    output = OneOutput(settings, keeper.log)
    desk, held = Desk(settings, Resume(), output, keeper.log.event), []

    def wait(seconds, words=()):
        now.s += seconds
        desk.clock.add(round(now.s * FAST * RATE) - round(desk.clock.now_s * RATE), now.s)
        desk.follow_schedule(clock.trusted_unix_s(), now.s)
        desk.advance(words, desk.clock.now_s - 1, now.s)
        output.frame(now.s)

    tracemalloc.start()
    for _ in range(30):
        while not desk.is_on_air:
            wait(1800 - now.s % 1800)
        words = spoken(NEWS, start=desk.clock.now_s + 1)
        for _ in range(400):
            due = [word for word in words if word.emitted <= desk.clock.now_s]
            words = words[len(due) :]
            wait(FRAME_S, due)
        wait(60)
        keeper.keep()
        assert (desk.is_on_air, rows_shown(output.pairs)) == (False, ["Bonsoir, il a fait 22 degrés à", "Gaspé."])
        output.pairs.clear()
        gc.collect()
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()

    with closing(sqlite3.connect(home / LOG)) as connection:
        times, delays = zip(*connection.execute("SELECT at, delay_s FROM aired WHERE text = 'fait'"), strict=True)
    assert [f"{datetime.fromtimestamp(at, settings.schedule.time_zone):%H:%M}" for at in times] == ["18:00"] * 30
    assert np.ptp(delays) == pytest.approx(0, abs=2.5 * FRAME_S)
    assert max(held[20:]) < 1.02 * max(held[:20])
