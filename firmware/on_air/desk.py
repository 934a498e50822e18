"""The box's state, and what each word and order does to it. It does no I/O, and is told the time."""

import logging
import math
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar, get_args

import numpy as np

from decoder_core.adapter.adapter import LANGUAGES
from decoder_core.live.language_choice import Spoken
from decoder_core.live.words import Word
from decoder_core.network.sizes import Floats
from decoder_core.programme.listener import Cue
from decoder_core.script.script import Script
from firmware.audio.clock import AudioClock
from firmware.audio.meter import Meter
from firmware.captions.items import Caption, Edit
from firmware.captions.settings import Position
from firmware.control import actions
from firmware.control.air import Air, AirState
from firmware.errors import BoxError
from firmware.on_air.gate import Gate
from firmware.on_air.preview import Preview
from firmware.on_air.timeline import Timeline
from firmware.settings import Settings
from firmware.store.resume import Resume
from firmware.team.team import Team
from firmware.words.names import chosen_topic, covers, topic_list
from hw.panel.driver import Contact

RATE_SPAN_S = 20.0
Choice = TypeVar("Choice")

log = logging.getLogger(__name__)


class Desk:
    def __init__(
        self,
        settings: Settings,
        resumed: Resume,
        outputs: Team,
        note: Callable[[str], None],
        known_topics: Sequence[str] = (),
    ) -> None:
        """`note` adds an event to the as-aired log. `known_topics` are those of the dictionary and the word list."""
        self.known_topics = known_topics
        self.settings, self._outputs, self._note = settings, outputs, note
        self.clock, self.meter = AudioClock(), Meter()
        self.air = Air(resumed.air or AirState(wanted=settings.on_air))
        self.muted, self._chosen_position = resumed.muted, resumed.position
        self.language: Spoken = resumed.language or settings.lang
        self.topic = (resumed.topic or None) if resumed.topic in ("", *self.topics) else settings.topic
        self.position: Position = "normal"
        self._timeline = Timeline(settings.style, self.topic, LANGUAGES[self.language == "en"])
        self.script: Path | str | None = settings.script if resumed.script is None else resumed.script or None
        self.script_fault: str | None = None
        self._gate, self._preview = Gate(outputs), Preview(settings.captions)
        self._lifted = self.is_on_air = False
        self._word_times: deque[float] = deque(maxlen=200)
        self._speech_s_at_last_word = 0.0
        self.last_word_at_s = -math.inf
        self.is_practising = False
        self.given_to_s = -math.inf  # monotonic: all that was begun before then has been routed
        self.on_captions: Callable[[Sequence[Caption]], None] = lambda _: None  # aired or not

    @property
    def state(self) -> Resume:
        return Resume(
            air=self.air.state if self.air.state.reason != "settings" else None,
            muted=self.muted,
            language=self.language if self.language != self.settings.lang else None,
            topic=(self.topic or "") if self.topic != self.settings.topic else None,
            position=self._chosen_position,
            script=None if self.script == self.settings.script else str(self.script or ""),
        )

    @property
    def topics(self) -> list[str]:
        return topic_list(self.settings.style.topics, self.known_topics)

    @property
    def words_a_minute(self) -> float:
        return sum(at_s > self.clock.now_s - RATE_SPAN_S for at_s in self._word_times) * 60 / RATE_SPAN_S

    @property
    def uncaptioned_speech_s(self) -> float:
        return self.meter.speech_s - self._speech_s_at_last_word

    def hear(self, samples: Floats, now_s: float) -> Floats:
        """Return what may be decoded."""
        self.clock.add(len(samples), now_s)
        if self.muted:
            return np.zeros_like(samples)
        self.meter.push(samples)
        return samples

    def adopt(self, settings: Settings) -> None:
        before, self.settings = self.settings, settings
        if settings.topic != before.topic or self.topic not in (None, *self.topics):
            self.topic = settings.topic
        self._timeline.restyle(settings.style, self.topic)

    def act(self, action: str, source: str, now_s: float) -> None:
        """`action` has passed `actions.check`."""
        name, argument = actions.parts(action)
        if problem := self.settings.unknown_name(action, self.known_topics):
            raise BoxError(f"Cannot do that: {problem}.")
        if name in actions.AMONG_WORDS:
            self._timeline.insert(action, self.clock.now_s, source)
        elif name in ("erase", "clear"):
            edit = Edit.CLEAR if name == "clear" else Edit.ERASE_WORD
            self._route([self._timeline.edit(edit, self.clock.now_s, source)], now_s)
        elif name in ("on-air", "off-air"):
            if name == "on-air" and not self._outputs.can_air:
                raise BoxError(
                    "There is no inserter to go on air with. Start the box with --inserter PORT, or a console."
                )
            self.air.order(name == "on-air", "command")
        elif name == "practice":
            if argument == "on" and self.is_on_air:
                raise BoxError("The box is on air. Go off air to practise.")
            self.is_practising = argument == "on"
        elif name == "script":
            self.script = argument or None
            self._note(f"Following the script {argument}." if argument else "Following no script.")
        elif name == "mute":
            self.muted = {"on": True, "off": False}.get(argument, not self.muted)
            self._note("Muted." if self.muted else "No longer muted.")
        elif name == "position":
            self._chosen_position = _chosen(argument, get_args(Position), self._chosen_position)
        elif name == "language":
            self.language = _chosen(argument, get_args(Spoken) if argument == "auto" else LANGUAGES, self.language)
            self._timeline.language = self._timeline.language if self.language == "auto" else self.language
        elif name == "topic":
            in_turn = [topic for topic in self.topics if covers(self.settings.topics, topic)]
            wanted = argument if argument in ("", "next") else chosen_topic(argument, self.topics)
            self.topic = _chosen(wanted, in_turn if in_turn and wanted == "next" else [None, *self.topics], self.topic)
            self._timeline.restyle(self.settings.style, self.topic)

    def add_cues(self, cues: Sequence[Cue]) -> None:
        self._timeline.add_cues(cues)

    def follow_script(self, script: Script | None, fault: str | None) -> None:
        self._timeline.follow(script)
        self.script_fault = fault

    def follow(self, contacts: Mapping[Contact, bool]) -> None:
        self.air.follow_contacts(contacts)
        self._lifted = contacts.get("lift", False)

    def follow_schedule(self, trusted_unix_s: float, now_s: float) -> None:
        self.air.follow_schedule(self.settings.schedule, trusted_unix_s, now_s - self.last_word_at_s)

    def advance(self, words: Sequence[Word], settled_s: float, now_s: float) -> None:
        """`settled_s` is the decoder's."""
        self._follow_air(now_s)
        position = "lifted" if self._lifted and self._chosen_position == "normal" else self._chosen_position
        if position != self.position:
            self.position = position
            self._outputs.move(position)
            self._note(f"Captions moved: {position}.")
        if words:
            self._word_times += [word.end for word in words if not word.continues]
            self._speech_s_at_last_word, self.last_word_at_s = self.meter.speech_s, now_s
        self._route(self._timeline.advance(words, settled_s, self.clock.now_s), now_s)
        given_to_s = self._timeline.given_to_s(settled_s)
        self.given_to_s = self.clock.monotonic_at(given_to_s, now_s)
        self._gate.advance(given_to_s, now_s)

    def finish(self, reading_s: float, now_s: float) -> None:
        """The decoder has given all its words."""
        self._route(self._timeline.advance([], math.inf, self.clock.now_s), now_s)
        self._outputs.release(reading_s)
        self._preview.finish()
        if self.is_on_air:
            self._note("Off air: the box stopped.")

    def _follow_air(self, now_s: float) -> None:
        if (self.air.is_on and self._outputs.can_air) == self.is_on_air:
            return
        self.is_on_air, self.is_practising = not self.is_on_air, False
        self._timeline.cut(self.clock.now_s)
        if self.is_on_air:
            self._speech_s_at_last_word, self.last_word_at_s = self.meter.speech_s, now_s
            self._gate.open(self.clock.now_s)
        else:
            self._gate.close(self.clock.now_s, now_s)
        cause = "a break" if self.air.in_break else f"the {self.air.state.reason}"
        self._note(message := f"{'On' if self.is_on_air else 'Off'} air, by {cause}.")
        if self.air.state.reason != "settings" or self.clock.now_s:
            log.warning(message)

    def _route(self, captions: Sequence[Caption], now_s: float) -> None:
        if not captions:
            return
        timed = [replace(each, origin_s=self.clock.monotonic_at(each.origin_s, now_s)) for each in captions]
        self.on_captions(timed)
        aired = []
        for caption, on_the_clock in zip(captions, timed, strict=True):
            if self._gate.admits(caption):
                aired.append(on_the_clock)
            else:
                self._preview.show(caption)
        self._gate.send(aired)


def _chosen(argument: str, choices: Sequence[Choice], current: Choice) -> Choice:
    if argument == "next":
        return choices[(choices.index(current) + 1 if current in choices else 0) % len(choices)]
    return next(choice for choice in choices if (choice or "") == argument)
