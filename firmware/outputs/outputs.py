"""All the inserters and streaming services at once. A box with a console and no inserter has its screens instead."""

import time
from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from firmware.captions.codes import Channel
from firmware.captions.items import Caption
from firmware.captions.settings import CaptionSettings, Position
from firmware.errors import BoxError
from firmware.outputs.guardian import Guardian, note_path
from firmware.outputs.link import Link, Witness
from firmware.outputs.settings import SCREENS, OutputSettings, StreamSettings

if TYPE_CHECKING:
    from firmware.outputs.stream import Stream

ROOM_WORDS = 10
LONGEST_STOP_S = 6.0  # a modem takes nearly three to hang up


class Outputs:
    def __init__(self, outputs: Sequence[OutputSettings], witness: Witness, notes: Path) -> None:
        self._witness = witness
        self.guardian = Guardian(notes) if outputs else None
        self.links: list[Link | Stream] = [
            Link(each, witness, partial(self._note, each), left_taken=note_path(notes, each.inserter).exists())
            for each in outputs
        ]
        self._inserters = [each.inserter for each in outputs]
        self.chosen: str | None = None  # one inserter; or all
        self.reserved: Collection[Channel] = ()  # for guests that have a channel to themselves
        self.on_captions: Callable[[Sequence[Caption]], None] = lambda _: None
        self.on_pairs: Callable[[bytes], None] = lambda _: None  # of the first output in use, from its thread

    def add_screens(self, captions: CaptionSettings) -> None:
        if not self.links:
            screens = OutputSettings.model_construct(inserter=SCREENS, captions=captions)
            self.links.append(Link(screens, self._witness, lambda _: None))

    def add_streams(self, streams: Sequence[StreamSettings], captions: CaptionSettings) -> None:
        for number, each in enumerate(streams):
            from firmware.outputs.stream import Stream  # 15 MB that most boxes do without

            before = sum(other.service == each.service for other in streams[:number])
            self.links.append(Stream(each, each.service + f" {before + 1}" * bool(before), captions, self._witness))

    @property
    def has_room(self) -> bool:
        """For audio that is ahead of the clock. An inserter that is lost does not hold it back."""
        working = [link for link in self.links if not link.fault] or self.links
        return all(link.waiting_words < ROOM_WORDS for link in working)

    @property
    def is_live(self) -> bool:
        return any(link.is_live for link in self.links)

    @property
    def in_use(self) -> list["Link | Stream"]:
        return [link for link in self.links if self.chosen in (None, link.name) or link.name not in self._inserters]

    def choose(self, inserter: str) -> None:
        if inserter and inserter not in self._inserters:
            raise BoxError(
                f"There is no inserter '{inserter}'. The settings have {', '.join(self._inserters) or 'none'}."
            )
        self.chosen = inserter or None

    def take(self) -> None:
        shown = next((link for link in self._fed(None) if isinstance(link, Link)), None)
        for link in self.in_use:
            if isinstance(link, Link):
                link.on_pairs = self.on_pairs if link is shown else None
            link.take()

    def release(self, reading_s: float) -> None:
        for link in self.links:
            link.release(reading_s)

    def add(self, captions: Sequence[Caption], channel: Channel | None = None) -> None:
        for link in self._fed(channel):
            link.add(captions)
        if not channel:
            self.on_captions(captions)

    def drop(self, captions: Sequence[Caption]) -> None:
        for link in self._fed(None):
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

    def _fed(self, channel: Channel | None) -> list["Link | Stream"]:
        return [
            link for link in self.in_use if (link.channel == channel if channel else link.channel not in self.reserved)
        ]

    def _note(self, settings: OutputSettings, taken: bool) -> None:
        if self.guardian:
            self.guardian.note(
                settings.inserter, settings.model_dump(mode="json", exclude_unset=True) if taken else None
            )
