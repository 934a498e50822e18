"""Airing a last caption or none, clearing the screen and releasing inserters, outside a running box."""

import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from firmware.captions.items import Caption
from firmware.outputs.device import Proof
from firmware.outputs.guardian import note_path
from firmware.outputs.link import Link
from firmware.outputs.settings import OutputSettings

LONGEST_S = 90.0  # a modem may have to dial


class Visit:
    """Takes an inserter, shows the captions for a moment, and releases it."""

    def __init__(self, settings: OutputSettings, captions: Sequence[Caption] = (), reading_s: float = 0) -> None:
        self.proof: Proof | None = None
        self._link = Link(settings, self, lambda _: None, left_taken=not captions)
        self._link.release(reading_s)
        self._link.add(captions)
        self.name = self._link.name

    def wait(self) -> str | None:
        """Return the first fault, if there is one."""
        deadline, trouble = time.monotonic() + LONGEST_S, None
        while self._link.is_busy and time.monotonic() < deadline and (self._link.is_live or not self._link.fault):
            trouble = trouble or self._link.fault
            time.sleep(0.02)
        self._link.stop()
        self._link.join(LONGEST_S)
        self.released = not self._link.is_taken
        return trouble or self._link.fault

    def sent(self, output: str, captions: Iterable[Caption], at_s: float) -> None:
        """Nothing is logged."""

    def dropped(self, output: str, captions: Iterable[Caption]) -> None:
        """Nothing is logged."""

    def proved(self, output: str, proof: Proof, from_s: float, to_s: float) -> None:
        self.proof = proof


def release_noted(notes: Sequence[Path]) -> dict[str, str | None]:
    """A note that cannot be read holds up no other."""
    taken, damaged = [], dict[str, str | None]()
    for note in notes:
        try:
            taken.append(OutputSettings.model_validate_json(note.read_bytes()))
        except ValueError:
            damaged[str(note)] = f"{note} is damaged. Delete it, and release that inserter by hand."
    return release(taken, notes[0].parent) | damaged


def release(taken: Iterable[Any], notes: Path) -> dict[str, str | None]:
    """`taken` are outputs' settings, or their JSON data. Return, for each address, why it is still taken, or None."""
    outcomes = {}
    for visit in [Visit(OutputSettings.model_validate(settings)) for settings in taken]:
        fault = visit.wait()
        outcomes[visit.name] = None if visit.released else fault or "It took too long."
        if visit.released:
            note_path(notes, visit.name).unlink(missing_ok=True)
    return outcomes
