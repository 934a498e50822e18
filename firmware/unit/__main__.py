"""`python -m firmware.unit JOB`: what systemd runs as root. Each job imports only what it needs."""

import subprocess
import sys
from contextlib import suppress

import typer

from firmware.commands.errors import run_command
from firmware.errors import BoxError
from firmware.programs import run
from firmware.unit.places import as_the_box, box_command, places

app = typer.Typer(add_completion=False, rich_markup_mode=None)


@app.command()
def boot() -> None:
    from firmware.unit.boot import boot

    boot()


@app.command()
def lights() -> None:
    from firmware.unit.notices import flash_lights

    flash_lights()


@app.command()
def explain() -> None:
    from firmware.unit.boot import explain_failed_start

    explain_failed_start()


@app.command()
def trial() -> None:
    from firmware.unit.verdict import judge

    judge()


@app.command()
def stick(device: str) -> None:
    from firmware.unit.stick import use_device

    use_device(device)


@app.command()
def update() -> None:
    """The one that a sync has fetched."""
    from firmware.sync.firmware import fetched_update
    from firmware.unit import history, updates

    try:
        if bundle := fetched_update(places().home):
            updates.install(bundle, may_be_older=True)
    except BoxError as error:
        history.note(str(error), failed=str(error) != updates.NOT_NOW)


@app.command()
def reset() -> None:
    from firmware.unit.reset import reset_unit

    reset_unit()


@app.command()
def pair() -> None:
    from hw.gamepad.bluetooth import pair_a_pad

    (outcome := places().run / "pairing").write_text("Searching for a pad.")
    outcome.write_text(pair_a_pad())
    print(outcome.read_text())


@app.command()
def bench() -> None:
    from firmware.unit import notices
    from firmware.unit.bench_report import last_report
    from firmware.unit.card import BENCH_TEST_DUE

    run("systemctl", "stop", "captionbox.service")
    try:
        subprocess.run(box_command("-m", "firmware", "bench-test"))  # it raises its own alarm
        with as_the_box():
            report = last_report(places().home)
        (places().system / BENCH_TEST_DUE).unlink(missing_ok=True)
        notices.leave_note("bench-test", report.as_text() if report else None)
    finally:
        with suppress(BoxError):  # it is being shut down
            run("systemctl", "--no-block", "start", "captionbox.service")


if __name__ == "__main__":
    sys.exit(run_command(app, "captionbox"))
