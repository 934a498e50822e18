"""The decoder that the settings describe, with its words, topics and voices."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from decoder_core.adapter.adapter import LANGUAGES, SHIPPED, Adapter
from decoder_core.errors import DecoderError
from decoder_core.live.language_choice import Spoken
from decoder_core.live.recogniser import Recogniser
from decoder_core.live.schedule import SCHEDULES, Schedule
from decoder_core.model.model import Model, prepare
from decoder_core.programme.listener import Cue, Listener
from decoder_core.programme.weights import ProgrammeWeights
from firmware.errors import BoxError
from firmware.settings import Settings
from firmware.store import sets
from firmware.store.home import home
from firmware.voices.at_hand import VoicesAtHand
from firmware.voices.shelf import Shelf, names
from firmware.words.library import Library, Stock

# Python's usual 5 ms, lost at each of a step's many calls, would let the library's thread hold up the captions.
THREAD_TURN_S = 0.0001


class Wishes(NamedTuple):
    """What may change between any two steps."""

    language: Spoken | None = None  # None is the one that it starts with
    topic: str | None = None
    voice: str | None = None
    seated: Sequence[str] = ()  # whose voices may be wanted next
    hears_programme: bool = False
    is_on_air: bool = False


class BoxRecogniser(Recogniser):
    def __init__(
        self,
        folder: Path,
        settings: Settings,
        state: Path,
        is_live: bool,
        *,
        schedule: Schedule | None = None,
        whole_sentences: bool = False,
    ) -> None:
        """A live one holds every topic in both languages, and follows edits. A recording may set the last two."""
        languages = LANGUAGES if settings.lang == "auto" else [settings.lang]
        self._settings, self._library = settings, Library(state, settings.words, settings.topic, languages)
        self._voices = VoicesAtHand(state)
        self.model, self.adapter = _network(folder, settings, state, whole_sentences)
        super().__init__(self.model, self.adapter, settings.lang, schedule or SCHEDULES[settings.delay])
        is_programme = settings.source == "programme"
        self._weights = ProgrammeWeights.load() if settings.adds(to_programme=is_programme) else None
        voice = settings.voice or (None if is_programme else settings.respeaker)
        self._voices.wanted = [voice] if voice else []
        self._voices.refresh()
        self._adds: frozenset[str] = frozenset()
        self._listener: Listener | None = None
        self._is_on_air = False
        self.follow(Wishes(None, settings.topic, voice, self._voices.wanted, is_programme))
        if is_live:
            sys.setswitchinterval(THREAD_TURN_S)
            self._library.follow_edits(list(dict.fromkeys([*languages, *LANGUAGES])))
            self._voices.follow()

    def follow(self, wishes: Wishes) -> None:
        """Also takes up any edit to the topic's words, or to the voice."""
        if wishes.language:
            self.set_language(wishes.language)
        self.configurations = self._library.configurations(wishes.topic)
        self.configure(self.configurations)
        self._voices.wanted = wishes.seated
        self.voice = self._voices.voice(wishes.voice)
        self.set_voice(self.voice)
        if self._adds != (adds := self._settings.adds(to_programme=wishes.hears_programme)):
            self._adds, self._listener = adds, Listener(self._weights) if adds and self._weights else None
            self.overhearing = self._listener
        if wishes.is_on_air > self._is_on_air and self._listener:
            self._listener.label_again()
        self._is_on_air = wishes.is_on_air

    def take_cues(self) -> list[Cue]:
        cues = self._listener.take() if self._listener else []
        return [cue for cue in cues if ("speakers" if cue.kind == "speaker" else "sounds") in self._adds]

    @property
    def marks_speakers(self) -> bool:
        return "speakers" in self._adds

    @property
    def stock(self) -> Stock:
        stock = self._library.stock
        asked = self._settings.voice if self._settings.voice in self._voices.wanted else None
        unknown = asked and self._voices.lacks(asked) and f"'{asked}' has no profile. See 'captionbox voice list'."
        return stock._replace(fault=stock.fault or self.fault, voice_fault=self._voices.fault or unknown or None)


def recogniser_maker(
    settings: Settings, state: Path | None = None, *, is_live: bool = False
) -> Callable[..., BoxRecogniser]:
    """Check or build the model now. The call returned loads it, in whichever process is to decode."""
    state = state or home()
    if settings.voice and not is_live:
        _check_voice(Shelf(state, settings.voice), settings.lang)
    return partial(BoxRecogniser, prepare(settings.model), settings, state, is_live)


def _network(installed: Path, settings: Settings, state: Path, whole_sentences: bool) -> tuple[Model, Adapter]:
    """A synced set that no longer loads is given up for the one before."""
    model, adapter = sets.network_of(sets.current(state))
    try:
        folder = prepare(model) if model and not settings.model else installed
        return Model(folder, settings.threads, whole_sentences=whole_sentences), Adapter.load(adapter or SHIPPED)
    except DecoderError:
        if not ((model or adapter) and sets.roll_back(state, is_damaged=True)):
            raise
    return _network(installed, settings, state, whole_sentences)


def _check_voice(shelf: Shelf, language: Spoken) -> None:
    """A live box raises an alarm instead, and goes on."""
    voice = shelf.voice()
    if not (voice.shift or (voice.weights if language == "auto" else language in voice.weights)):
        known = f"The voices are: {', '.join(names(shelf.home)) or 'none'}"
        raise BoxError(f"'{shelf.name}' has no profile for this language. {known}. See 'captionbox voice list'.")
