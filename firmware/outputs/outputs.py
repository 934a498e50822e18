"""All the inserters at once."""

import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from firmware.captions.items import Caption
from firmware.captions.settings import Position
from firmware.outputs.guardian import Guardian, note_path
from firmware.outputs.link import Link, Witness
from firmware.outputs.settings import OutputSettings

ROOM_WORDS = 10
LONGEST_STOP_S = 6.0  # a modem takes nearly three to hang up


class Outputs:
    def __init__(self, outputs: Sequence[OutputSettings], witness: Witness, notes: Path) -> None:
        self.guardian = Guardian(notes) if outputs else None
        self.links = [
            Link(each, witness, partial(self._note, each), left_taken=note_path(notes, each.inserter).exists())
            for each in outputs
        ]

    @property
    def has_room(self) -> bool:
        """For audio that is ahead of the clock. An inserter that is lost does not hold it back."""
        working = [link for link in self.links if not link.fault] or self.links
        return all(link.waiting_words < ROOM_WORDS for link in working)

    @property
    def is_live(self) -> bool:
        return any(link.is_live for link in self.links)

    def take(self) -> None:
        for link in self.links:
            link.take()

    def release(self, reading_s: float) -> None:
        for link in self.links:
            link.release(reading_s)

    def add(self, captions: Sequence[Caption]) -> None:
        for link in self.links:
            link.add(captions)

    def drop(self, captions: Sequence[Caption]) -> None:
        for link in self.links:
            link.drop(captions)

    def move(self, position: Position) -> None:
        for link in self.links:
            link.move(position)

    def close(self) -> None:
        for link in self.links:
            link.stop()
        deadline = time.monotonic() + LONGEST_STOP_S
        for link in self.links:
            link.join(max(deadline - time.monotonic(), 0))
        if self.guardian:
            self.guardian.close()

    def _note(self, settings: OutputSettings, taken: bool) -> None:
        if self.guardian:
            self.guardian.note(
                settings.inserter, settings.model_dump(mode="json", exclude_unset=True) if taken else None
            )
