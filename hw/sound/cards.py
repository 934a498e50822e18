"""Finding a sound device by name."""

import os
import sys
from collections.abc import Callable
from typing import Any, Literal

PULSE_PREFIX = "pulse:"


def portaudio(source: str | None = None, sink: str | None = None) -> Any:
    """sounddevice, set to reach the named PulseAudio devices. It lists devices once, as it is imported."""
    for variable, name in {"PULSE_SOURCE": source, "PULSE_SINK": sink}.items():
        if name and name.startswith(PULSE_PREFIX):
            os.environ[variable] = name.removeprefix(PULSE_PREFIX)
    try:
        import sounddevice
    except OSError:
        sys.exit("PortAudio is not installed. Run 'sudo apt-get install libportaudio2'.")
    return sounddevice


def find(sounddevice: Any, name: str, kind: Literal["input", "output"], channel: int | None = None) -> dict[str, Any]:
    """`name` is any part of a device's name that no other shares."""
    try:
        device: dict[str, Any] = sounddevice.query_devices("pulse" if name.startswith(PULSE_PREFIX) else name, kind)
    except (ValueError, sounddevice.PortAudioError) as error:
        present = [each["name"] for each in sounddevice.query_devices() if each[f"max_{kind}_channels"]]
        problem = "Several sound devices are" if "Multiple" in str(error) else "No sound device is"
        sys.exit(f"{problem} called '{name}'. Check its cable. The {kind}s here are: {'; '.join(present) or 'none'}.")
    if channel and channel > device[f"max_{kind}_channels"]:
        sys.exit(f"'{name}' has no channel {channel}. Choose one from 1 to {device[f'max_{kind}_channels']}.")
    return device


def channels_to_open(device: dict[str, Any], channel: int | None) -> int:
    return int(min(max(channel or 2, 2), device["max_input_channels"]))


def run_driver(name: str, sounddevice: Any, drive: Callable[[], None]) -> None:
    """A driver's last line on standard error says why it ended."""
    try:
        drive()
    except sounddevice.PortAudioError as error:
        sys.exit(f"Cannot use the sound device '{name}' ({error.args[0]}). Check its cable, and that it is free.")
