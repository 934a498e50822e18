"""`captionbox status`, `do` and `release`: commands about a box that runs, or ran, in another process."""

import json
from typing import Annotated

import typer

from firmware.commands.flags import Json
from firmware.control.socket import ask, is_running
from firmware.errors import BoxError
from firmware.store.home import TAKEN, home
from firmware.supervision.alarms import Change


def status(as_json: Json = False) -> None:
    """Say how the running box is. The exit status is 1 if an alarm stands."""
    status = ask(home())
    alarms = [Change(kind, message, raised=True) for kind, message in status["alarms"].items()]
    if as_json:
        print(json.dumps(status, ensure_ascii=False))
    else:
        for name, value in status.items():
            if name not in ("alarms", "team", "topics") and (value or name != "inserter"):  # None is all of them
                print(f"{name.replace('_', ' '):16}{_plain(value)}")
        seats = {seat["id"]: seat["name"] for seat in status["team"]["seats"]}
        if len(seats) > 1:
            print(
                f"{'team':16}{', '.join(seats.values())}; {seats.get(status['team']['holder'], 'nobody')} holds the air"
            )
        for alarm in alarms:
            print(alarm)
    raise typer.Exit(int(not all(alarm.is_warning for alarm in alarms)))


def _plain(value: object) -> str:
    if isinstance(value, dict):
        value = [f"{name} ({state})" for name, state in value.items()]
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value in (None, []) else ", ".join(value) if isinstance(value, list) else str(value)


def do(
    action: Annotated[str, typer.Argument(help="on-air, off-air, mute, clear, text:..., or any gamepad action.")],
) -> None:
    """Give the running box an order."""
    if ask(home(), action)["by"] == "break" and action == "on-air":
        print("The box goes on air when its break contact opens.")


def release() -> None:
    """Clear and release any inserter that a dead box left taken."""
    if is_running(home()):
        raise BoxError("The box is running. Run 'captionbox do off-air' instead.")
    if not (notes := sorted((home() / TAKEN).glob("*.json"))):
        return  # as after most stops, when the next start is waiting for this
    from firmware.outputs.release import release_noted

    outcomes = release_noted(notes)
    for address, fault in outcomes.items():
        if not fault:
            print(f"Released {address}.")
    if faults := [fault for fault in outcomes.values() if fault]:
        raise BoxError(" ".join(faults))
