"""Checks of the box itself: its decoder, disk, clock, heat and alarms."""

import shutil
import time
from contextlib import closing

import numpy as np

from decoder_core.network.sizes import FRAME_SAMPLES, SAMPLE_RATE_HZ
from firmware.errors import BoxError
from firmware.recognition import recogniser_maker
from firmware.settings import Settings
from firmware.store.database import open_for_writing
from firmware.store.home import LOG, home, made_home
from firmware.store.keeper import LEAST_FREE_BYTES
from firmware.supervision.alarms import Change
from firmware.supervision.clock import Clock
from firmware.supervision.senders import SEND_ERRORS, Sender, why
from firmware.supervision.surroundings import temperature_c
from firmware.unit.bench_report import SkippedError


def check_decoder(settings: Settings) -> str:
    recogniser, seconds = recogniser_maker(settings)(), 4
    rng = np.random.default_rng(0)  # noise that keeps changing, so that no step is skipped
    frames = rng.normal(0, 0.05, (seconds * SAMPLE_RATE_HZ // FRAME_SAMPLES, FRAME_SAMPLES))
    started = time.monotonic()
    for frame in (frames * rng.uniform(0.05, 1, (len(frames), 1))).astype(np.float32):
        recogniser.push(frame)
    if (share := (time.monotonic() - started) / seconds) > 0.9:
        raise BoxError(f'It needs {share:.0%} of real time. Stop other programs, or set delay = "long".')
    return f"The model is whole, and needs {share:.0%} of real time."


def check_storage(_: Settings) -> str:
    with closing(open_for_writing(made_home(home()) / LOG)) as connection:
        (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
    if verdict != "ok":
        raise BoxError(f"{home() / LOG} is damaged. Move it aside, and replace the card.")
    if (free := shutil.disk_usage(home()).free) < LEAST_FREE_BYTES:
        raise BoxError(f"The disk under {home()} is full. Free some space.")
    return f"The log is whole, with {free / 1e9:.1f} GB free."


def check_clock(settings: Settings) -> str:
    clock = Clock(has_battery=settings.schedule.clock_has_battery)
    if clock.is_wrong or (settings.schedule.slots and not clock.is_trusted):
        raise BoxError(f"It says {time.ctime()}, and cannot be trusted. Check the time server.")
    return f"{time.ctime()}, {'trusted' if clock.is_trusted else 'with no time server'}."


def check_heat(settings: Settings) -> str:
    if (celsius := temperature_c()) is None:
        raise SkippedError("This machine has no sensor.")
    if celsius >= settings.alarms.hottest_c:
        raise BoxError(f"The box is at {celsius:.0f} °C. Check its cooling.")
    return f"{celsius:.0f} °C."


def check_alarm(sender: Sender, on_air: bool) -> str:
    if not on_air:
        raise SkippedError("Add --test-caption to send a test alarm.")
    try:
        for raised in (True, False):
            sender.send(Change("selftest", "This is a test.", raised), time.time())
    except SEND_ERRORS as error:
        raise BoxError(f"Cannot send it ({why(error)}). Check [alarms].") from error
    return "A test alarm was sent."
