"""Pairs a Bluetooth pad, through BlueZ's own `bluetoothctl`."""

import re
import subprocess
from contextlib import suppress

SEARCH_S = 20
PATIENCE_S = 30
ADDRESS = re.compile(r"^Device ((?:[0-9A-F]{2}:){5}[0-9A-F]{2})", re.MULTILINE)


def pair_a_pad(search_s: int = SEARCH_S) -> str:
    """Return what happened. A pad can air captions, so it is paired only if no other is asking at the same time."""
    if "Controller" not in _ask("list"):
        return "This box has no Bluetooth. Use the pad's cable."
    _ask("power", "on")
    heard = _ask("--timeout", str(search_s), "scan", "on")  # BlueZ forgets each signal strength as a scan ends
    described = {address: _ask("info", address) for address in ADDRESS.findall(_ask("devices"))}
    pads = [address for address, text in described.items() if "Icon: input-gaming" in text and "Connected: no" in text]
    asking = [address for address in pads if "Paired: no" in described[address]]
    if len(asking) > 1:
        return f"{len(asking)} pads are asking to pair, so none was taken. Turn the others off, and try again."
    if not asking:
        if stale := [address for address in pads if f"{address} RSSI" in heard]:  # it is flashing, with an old key
            _ask("remove", stale[0])
            return "That pad's old pairing was forgotten. Try again, to pair it anew."
        return "No pad is asking to pair. Hold its pairing button until it flashes, and try again."
    name = next(iter(re.findall(r"Name: (.+)", described[asking[0]])), asking[0])
    for order in (("pairable", "on"), ("pair", asking[0]), ("pairable", "off")):  # or BlueZ would keep no key
        _ask(*order)
    if "Paired: yes" not in (outcome := _ask("info", asking[0])) or "Bonded: no" in outcome:
        _ask("remove", asking[0])
        return f"{name} refused to pair. Try again, closer to the box."
    _ask("trust", asking[0])
    _ask("connect", asking[0])
    return f"Paired {name}."


def _ask(*arguments: str) -> str:
    """With no Bluetooth service, it would wait for ever."""
    with suppress(subprocess.TimeoutExpired):
        command = ["bluetoothctl", *arguments]
        return subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", timeout=PATIENCE_S
        ).stdout
    return ""
