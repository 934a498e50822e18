"""`captionbox bench-test` and `captionbox reset`."""

from functools import partial
from typing import Annotated

import typer

from firmware.commands.flags import Config, ModelFolder
from firmware.errors import BoxError
from firmware.store.home import BENCH_REPORTS, SETTINGS, home, made_home


def bench_test(
    patience: Annotated[float, typer.Option(min=0, metavar="SECONDS", help="How long each step waits for you.")] = 120,
    model: ModelFolder = None,
    config: Config = None,
) -> None:
    """Walk through a new unit's parts, AIR a test caption, and save a report. The exit status is 1 if one fails."""
    from firmware.settings import load_settings
    from firmware.unit.bench import Bench
    from firmware.unit.checks import check_box_is_stopped

    check_box_is_stopped()
    settings = load_settings(config or home() / SETTINGS, model=model)
    report = Bench(settings, patience, partial(print, flush=True)).run(made_home(home()))
    print(f"{report.as_text().splitlines()[0]} The report is in {home() / BENCH_REPORTS}.")
    raise typer.Exit(int(bool(report.failures)))


def reset(
    erase: Annotated[
        bool, typer.Option("--erase", help="Do it. Without this, it only says what would be lost.")
    ] = False,
    losing: Annotated[
        bool, typer.Option("--even-what-is-only-here", help="Erase what has not been copied off.")
    ] = False,
) -> None:
    """Factory reset: erase the settings, accounts, keys, log, words and voices."""
    from firmware.sync.report import is_busy
    from firmware.unit import losses, reset
    from firmware.unit.checks import check_box_is_stopped
    from firmware.unit.places import ask_for, is_a_unit

    if (lost := losses.losses(home())) and not (erase and losing):
        raise BoxError(f"{losses.warning(lost)} Or add --erase --even-what-is-only-here.")
    if not erase:
        print("No log or correction would be lost. Add --erase to reset it.")
    elif not is_a_unit():
        check_box_is_stopped()
        reset.erase(home())
    elif is_busy(home()):
        raise BoxError("Go off air first.")
    else:
        ask_for("reset")
