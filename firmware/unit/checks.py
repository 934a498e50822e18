"""The self-test: each check passes, fails with its next step, or says why it was not made."""

import sqlite3
from collections.abc import Callable, Iterator
from functools import partial

from decoder_core.errors import DecoderError
from firmware.control.socket import is_running
from firmware.errors import BoxError
from firmware.settings import Settings
from firmware.store.home import home
from firmware.supervision.senders import senders
from firmware.unit import device_checks, system_checks
from firmware.unit.bench_report import Check, SkippedError
from hw.inserter.errors import InserterError
from hw.panel.pins import PanelError


def outcome(name: str, check: Callable[[], str]) -> Check:
    try:
        return Check(check=name, result="passed", detail=check())
    except SkippedError as reason:
        return Check(check=name, result="skipped", detail=str(reason))
    except (BoxError, DecoderError, InserterError, PanelError, sqlite3.Error, OSError) as error:
        return Check(check=name, result="failed", detail=str(error))


def check_box_is_stopped() -> None:
    if is_running(home()):
        raise BoxError("The box is running, and holds its devices. Run 'captionbox status', or stop it first.")


def all_checks(settings: Settings, on_air: bool) -> Iterator[tuple[str, Callable[[], str]]]:
    for check in (
        system_checks.check_decoder,
        system_checks.check_storage,
        system_checks.check_clock,
        system_checks.check_heat,
        device_checks.check_audio,
        device_checks.check_headset,
        device_checks.check_gamepad,
        device_checks.check_panel,
    ):
        yield check.__name__.removeprefix("check_"), partial(check, settings)
    for sender in senders(settings.alarms, settings.name):
        yield sender.name, partial(system_checks.check_alarm, sender, on_air)
    for output in settings.all_outputs:
        yield f"inserter {output.inserter}", partial(device_checks.check_through_the_relay, settings, output, on_air)
