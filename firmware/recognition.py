"""The decoder that the settings describe, with its words and topics."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from decoder_core.adapter.adapter import LANGUAGES, Adapter
from decoder_core.live.recogniser import Recogniser
from decoder_core.live.schedule import SCHEDULES
from decoder_core.model.model import Model, prepare
from firmware.settings import Settings
from firmware.store.home import home
from firmware.words.library import Library, Stock

# Python's usual 5 ms, lost at each of a step's many calls, would let the library's thread hold up the captions.
THREAD_TURN_S = 0.0001


class BoxRecogniser(Recogniser):
    def __init__(self, folder: Path, settings: Settings, state: Path, is_live: bool) -> None:
        """A live one holds every topic in both languages, and follows edits."""
        languages = LANGUAGES if settings.lang == "auto" else [settings.lang]
        self._library = Library(state, settings.words, settings.topic, languages)
        super().__init__(Model(folder, settings.threads), Adapter.load(), settings.lang, SCHEDULES[settings.delay])
        self.set_topic(settings.topic)
        if is_live:
            sys.setswitchinterval(THREAD_TURN_S)
            self._library.follow_edits(list(dict.fromkeys([*languages, *LANGUAGES])))

    def set_topic(self, topic: str | None) -> None:
        """Also takes up any edit to its words."""
        self.configure(self._library.configurations(topic))

    @property
    def stock(self) -> Stock:
        stock = self._library.stock
        return stock._replace(fault=stock.fault or self.fault)


def recogniser_maker(
    settings: Settings, state: Path | None = None, *, is_live: bool = False
) -> Callable[[], BoxRecogniser]:
    """Check or build the model now. The call returned loads it, in whichever process is to decode."""
    return partial(BoxRecogniser, prepare(settings.model), settings, state or home(), is_live)
