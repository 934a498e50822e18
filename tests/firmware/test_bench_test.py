"""The bench test, with a technician who does what it asks."""

import os
import select
import subprocess
import threading
import time
import tty
from contextlib import closing, contextmanager, suppress
from unittest.mock import Mock

import pytest
from evdev import ecodes

from firmware.errors import BoxError
from firmware.settings import Settings
from firmware.unit.bench import Bench, check_clock_battery
from firmware.unit.bench_report import SkippedError, last_report
from firmware.unit.boot import boot
from firmware.unit.device_checks import TEST_CAPTION, check_audio
from firmware.unit.places import standing_problem
from firmware.unit.system_checks import check_alarm
from hw.panel import loopback, pins
from hw.panel.driver import STANDARD_PANEL, Panel
from hw.panel.pins import PanelError
from tests.helpers import wait_until
from tests.rig.pins import Header, shared_factory
from tests.rig.site import LAUNCH, PINS, Site


@contextmanager
def plugged(header, wires=(("tally", "on_air"), ("captions", "break")), relay="monostable", hold_s=1.0):
    """The test plug, and what drives the relay."""

    def conduct():
        edges, edge_s = header.edges[PINS["heartbeat"]], -1e9
        while not ended.wait(0.002):
            for contact in ("on_air", "break"):
                header.grounded[PINS[contact]] = any(header.levels[PINS[out]] for out, to in wires if to == contact)
            if header.edges[PINS["heartbeat"]] != edges:
                edges, edge_s = header.edges[PINS["heartbeat"]], time.monotonic()
            is_beating = time.monotonic() - edge_s < hold_s
            is_in = {"monostable": is_beating, "level": is_beating or header.levels[PINS["heartbeat"]], "dead": False}
            header.grounded[PINS["lift"]] = is_in[relay]

    ended = threading.Event()
    (thread := threading.Thread(target=conduct)).start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


@contextmanager
def looped(link):
    end, port = os.openpty()
    tty.setraw(port)
    link.symlink_to(os.ttyname(port))

    def echo():
        while link.is_symlink():
            if select.select([end], [], [], 0.05)[0]:
                os.write(end, os.read(end, 100))

    (thread := threading.Thread(target=echo, daemon=True)).start()
    yield
    link.unlink()
    thread.join()


@pytest.mark.parametrize(
    ("plug", "said"),
    [
        ({"wires": ()}, "With tally lit, the closed contacts were none, and not on_air"),
        ({"wires": (("tally", "break"), ("captions", "on_air"))}, "were break, and not on_air"),
        ({"wires": (("tally", "on_air"), ("captions", "break"), ("captions", "on_air"))}, "were break, on_air"),
        ({"relay": "dead"}, "did not pull the relay in"),
        ({"relay": "level"}, "a dead box would block the video"),
    ],
)
def test_each_wiring_fault_is_named(tmp_path, monkeypatch, plug, said):
    monkeypatch.setattr(pins, "pin_factory", lambda _: shared_factory(tmp_path / "pins"))
    monkeypatch.setattr(loopback, "LIT_S", 0.2)
    monkeypatch.setattr(loopback, "RELAY_S", 0.6)

    def check():
        loopback.check_pins(panel, STANDARD_PANEL)
        loopback.check_relay(panel)

    with (
        plugged(Header(tmp_path / "pins"), hold_s=0.3, **plug),
        closing(Panel(STANDARD_PANEL)) as panel,
        pytest.raises(PanelError, match=said),
    ):
        check()


@pytest.mark.usefixtures("model_folder")
def test_a_good_unit_passes_and_ends_with_a_caption():
    def asked(words):
        wait_until(lambda: words in "".join(lines), 120)

    with Site() as site, plugged(site.header):
        site.pull_inserter()
        command, lines = [*LAUNCH, "bench-test", "--config", site.config], []
        site.process = subprocess.Popen(command, env=site.env, stdout=subprocess.PIPE, text=True)
        threading.Thread(target=lines.extend, args=(site.process.stdout,), daemon=True).start()
        with looped(site.folder / "serial"):
            asked("Speak")
            site.speak(2)
            asked("Press")
            wait_until(site.pad.opened.is_set)
            site.pad.press(304, 305, 307, 308, 310, 311)
            for axis in (ecodes.ABS_HAT0X, ecodes.ABS_HAT0Y):
                for value in (-1, 0, 1, 0):
                    site.pad.send(ecodes.EV_ABS, axis, value)
            asked("Connect the inserter")
            wait_until(lambda: site.level("captions"))
        site.plug_inserter()
        wait_until(lambda: site.text)
        assert site.header.grounded[PINS["lift"]]  # the relay is in
        assert site.process.wait(60) == 0, lines
        assert (" ".join(site.text.split()), site.inserter.encoder.faults) == (TEST_CAPTION, [])
        results = {each.check.split(" /")[0]: each.result for each in last_report(site.home).checks}
    assert [name for name, result in results.items() if result == "passed"] == [
        *("pins", "relay", "loopback", "audio", "gamepad", "processor", "storage", "clock", "test caption")
    ]


def test_the_alarm_stands_through_any_boot_until_a_test_passes_or_is_waived(unit, monkeypatch):
    def after(step):
        monkeypatch.setattr(Bench, "_steps", lambda _: [("relay", step)])
        with suppress(KeyboardInterrupt):
            Bench(Settings(lang="fr"), 0, print).run(unit.home)
        unit.reset()
        boot()
        return standing_problem()

    unit.put()
    boot()
    assert "failed: relay" in after(Mock(side_effect=BoxError("Stuck.")))
    assert after(lambda: "It works.") is None
    assert "cut short" in after(Mock(side_effect=KeyboardInterrupt))
    unit.put("[unit]\nbench_test = false")
    boot()
    assert standing_problem() is None


def test_a_flat_or_missing_clock_battery_fails(unit):
    (sensor := unit.root / "sys/class/rtc/rtc0/battery_voltage").parent.mkdir(parents=True)
    sensor.write_text("3070082\n")
    assert check_clock_battery() == "3.1 V."
    sensor.write_text("4273\n")
    with pytest.raises(BoxError, match="Fit a new one"):
        check_clock_battery()


def test_no_audio_is_skipped_and_a_webhook_with_an_impossible_host_fails_in_one_line():
    with pytest.raises(SkippedError):
        check_audio(Settings(lang="fr", audio="none"))
    with pytest.raises(BoxError, match=r"Check \[alarms\]"):
        check_alarm(Mock(send=lambda *_: "a..b".encode("idna")), on_air=True)
