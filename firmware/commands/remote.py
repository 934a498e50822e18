"""`captionbox status`, `do` and `release`: commands about a box that runs, or ran, in another process."""

import json

from firmware.control import actions
from firmware.control.socket import ask, is_running
from firmware.errors import BoxError
from firmware.outputs.release import release
from firmware.store.home import TAKEN, home
from firmware.supervision.alarms import Change


def show_status(as_json: bool) -> int:
    status = ask(home())
    alarms = [Change(kind, message, raised=True) for kind, message in status["alarms"].items()]
    if as_json:
        print(json.dumps(status, ensure_ascii=False))
    else:
        for name, value in status.items():
            if name not in ("alarms", "team", "topics"):
                print(f"{name.replace('_', ' '):16}{_plain(value)}")
        seats = {seat["id"]: seat["name"] for seat in status["team"]["seats"]}
        if len(seats) > 1:
            print(
                f"{'team':16}{', '.join(seats.values())}; {seats.get(status['team']['holder'], 'nobody')} holds the air"
            )
        for alarm in alarms:
            print(alarm)
    return int(not all(alarm.is_warning for alarm in alarms))


def _plain(value: object) -> str:
    if isinstance(value, dict):
        value = [f"{name} ({state})" for name, state in value.items()]
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value in (None, []) else ", ".join(value) if isinstance(value, list) else str(value)


def give_order(action: str) -> None:
    try:
        checked = actions.check(action)
    except ValueError as error:
        raise BoxError(f"Cannot do that: {error}.") from error
    status = ask(home(), checked)
    if checked == "on-air" and not status["on_air"]:
        print("The box goes on air when its break contact opens.")


def release_left_taken() -> None:
    if is_running(home()):
        raise BoxError("The box is running. Run 'captionbox do off-air' instead.")
    notes = home() / TAKEN
    try:
        outcomes = release([json.loads(note.read_bytes()) for note in notes.glob("*.json")], notes)
    except ValueError as error:
        raise BoxError(f"A note in {notes} is damaged. Delete it, and release that inserter by hand.") from error
    for address, fault in outcomes.items():
        if not fault:
            print(f"Released {address}.")
    if faults := [fault for fault in outcomes.values() if fault]:
        raise BoxError(" ".join(faults))
