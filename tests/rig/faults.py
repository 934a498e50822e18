"""Faults to inflict on a box on air, while someone talks. Tests check them, and the benchmark times them."""

import os
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from evdev import ecodes

from tests.helpers import pairs_of, wait_until

DECODER = "spawn_main"


@contextmanager
def decoder_killed(site):
    site.child(DECODER).kill()
    yield "decoder"


@contextmanager
def decoder_frozen(site):
    site.child(DECODER).send_signal(signal.SIGSTOP)
    yield "decoder"


@contextmanager
def microphone_pulled(site):
    site.pulse.pull("microphone")
    yield "audio"
    site.plug_microphone()
    site.speak(times=1000)


@contextmanager
def gamepad_pulled(site):
    site.pull_pad()
    yield "gamepad"
    site.plug_pad(f"event{len(site.lines) + 10}", "playstation")  # back under another name and node
    wait_until(lambda: site.ask()["gamepads"] == ["playstation"])
    site.pad.press(ecodes.BTN_TR, ecodes.BTN_SOUTH)
    wait_until(lambda: "[applaudissements]" in site.text)


@contextmanager
def usb_adapter_pulled(site):
    site.pull_inserter()
    yield "inserter"
    site.plug_inserter()


@contextmanager
def rs232_cable_pulled(site):
    site.inserter.cable_is_pulled = True
    yield "inserter"
    site.inserter.cable_is_pulled = False


@contextmanager
def endless_xoff(site):
    site.inserter.encoder.is_stuck = True
    yield "inserter"
    site.inserter.encoder.is_stuck = False


@contextmanager
def inserter_in_bypass(site):
    site.inserter.encoder.in_bypass = True
    yield "inserter"
    site.inserter.encoder.in_bypass = False


@contextmanager
def clock_set_to_1970(site):
    (site.folder / "clock").write_text(f"-{int(time.time()) - 86_400}")
    yield "clock"
    (site.folder / "clock").write_text("+0")


@contextmanager
def disk_full(site):
    with suppress(OSError), (site.home / "filler").open("wb", 0) as filler:
        while True:
            filler.write(bytes(1 << 20))
    yield "disk"
    time.sleep(2)  # for words that can only wait in memory
    (site.home / "filler").unlink()


@contextmanager
def overheating(site):
    (site.folder / "thermal_zone0").mkdir(exist_ok=True)
    (site.folder / "thermal_zone0/temp").write_text("84500\n")
    yield "heat"
    (site.folder / "thermal_zone0/temp").write_text("60000\n")


@contextmanager
def settings_spoilt(site):
    good = site.config.read_text()
    site.config.write_text(f"{good}quiet_s = 'soon'\n")
    yield "settings"
    site.config.write_text(good)


FAULTS = [
    decoder_killed,
    decoder_frozen,
    microphone_pulled,
    gamepad_pulled,
    usb_adapter_pulled,
    rs232_cable_pulled,
    endless_xoff,
    inserter_in_bypass,
    clock_set_to_1970,
    disk_full,
    overheating,
    settings_spoilt,
]


def start_on_air(site):
    """With a clock that can be set and, where this user may mount one, a small disk of its own."""
    mount = ["mount", "-t", "tmpfs", "-o", "size=80m,mode=700", "tmpfs", site.home]
    if subprocess.run(mount, capture_output=True).returncode == 0:
        site.stack.callback(subprocess.run, ["umount", "--lazy", site.home])
    (site.folder / "clock").write_text("+0")
    site.start(
        "--on-air",
        LD_PRELOAD=str(next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))),
        FAKETIME_TIMESTAMP_FILE=str(site.folder / "clock"),
        FAKETIME_CACHE_DURATION="1",
        FAKETIME_DONT_FAKE_MONOTONIC="1",
    )
    site.speak(times=1000)
    await_words(site)


def can_inflict(fault, site):
    return fault is not disk_full or os.path.ismount(site.home)


def await_words(site):
    """Return when the next letters reach the inserter."""
    seen = len(pairs_of(site.inserter))
    wait_until(lambda: any(pair.isalpha() for pair in pairs_of(site.inserter)[seen:]), 40)
    return time.monotonic()


def inflict(fault, site):
    """Seconds to the alarm, and from the end of its cause to captions."""
    wait_until(lambda: not site.ask()["alarms"].keys() - {"rate"})
    began_s = time.monotonic()
    with fault(site) as kind:
        alarm_s = site.alarm_at(kind, "raised", began_s) - began_s
        wait_until(lambda: not site.level("fault"))
        ended_s = time.monotonic()
    if kind == "decoder":  # words given before the fault may still be going out
        wait_until(lambda: site.ask()["backlog_s"] < 0.5)
    recovery_s = await_words(site) - ended_s
    site.alarm_at(kind, "cleared", began_s)
    wait_until(lambda: site.level("fault"))
    return alarm_s, recovery_s


def kill_and_restart(site, after_s):
    """Seconds to the release of the inserter and from the restart to captions; and the age of the oldest
    letters that aired and are not in the log."""
    await_words(site)
    time.sleep(after_s)
    children, killed_s = site.children, time.monotonic()
    site.process.kill()
    last_logged = (
        site.logged("SELECT max(at) FROM aired WHERE outcome != 'dropped'")[0][0] - time.time() + time.monotonic()
    )
    wait_until(lambda: not site.inserter.encoder.blocked_fields)
    released_s = time.monotonic() - killed_s
    unlogged = [
        each.received_s
        for each in site.inserter.encoder.pairs
        if each.pair.isalpha() and each.received_s > last_logged + 0.05
    ]
    wait_until(lambda: all(not child.is_running() or child.status() == psutil.STATUS_ZOMBIE for child in children))
    started_s = time.monotonic()
    site.start()
    return released_s, await_words(site) - started_s, killed_s - min([*unlogged, killed_s])
