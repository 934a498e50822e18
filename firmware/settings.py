"""Every setting, with its default and its check. `docs/settings.md` explains them."""

import os
import socket
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, field_validator, model_validator

from decoder_core.live.language_choice import Spoken
from decoder_core.live.schedule import Delay
from firmware.addresses import split_address
from firmware.audio.address import kind_of
from firmware.captions.settings import CaptionSettings
from firmware.control import actions
from firmware.control.pad_map import GamepadSettings
from firmware.control.schedule import ScheduleSettings
from firmware.errors import SettingError
from firmware.house_style.settings import StyleSettings, TopicName
from firmware.outputs.settings import Address, InLowerCase, OutputSettings, StreamSettings, check_link
from firmware.report.settings import ReportSettings
from firmware.settings_file import load
from firmware.store.home import home
from firmware.supervision.settings import AlarmSettings
from firmware.sync.schedule import SyncSettings
from firmware.words.names import BUILT_IN, chosen_topic, covers, topic_list
from hw.inserter.settings import LinkSettings, Protocol
from hw.panel.driver import PanelSettings
from hw.sound.headset import HeadsetSettings

CONSOLE_PORT = 8021
# A running box follows changes to these. The others need a restart.
LIVE = ("style", "topic", "topics", "gamepad", "schedule", "respeaker", "agreed_to_recording", "sync", "report")


class Settings(BaseModel, frozen=True, extra="forbid"):
    lang: Annotated[Spoken, InLowerCase]
    delay: Annotated[Delay, InLowerCase] = "normal"
    model: Path | None = None
    threads: int = Field(default=min(max(len(os.sched_getaffinity(0)) - 1, 1), 3), ge=1, le=64)
    audio: str | None = None
    audio_channel: int | None = Field(default=None, ge=1, le=64)
    inserter: Address | None = None
    protocol: Annotated[Protocol, InLowerCase] = "eeg"
    on_air: bool = False
    console: str | None = None  # by default, on this machine alone, and only with live audio
    source: Annotated[Literal["respeaker", "programme"], InLowerCase] = "respeaker"
    speaker_marks: bool | None = None  # by default, these two are for programme audio alone
    sound_labels: bool | None = None
    certificate: Path | None = None  # for the console, in place of the box's own
    certificate_key: Path | None = None
    partner_address: str = "0.0.0.0:8022"
    name: str = Field(default=socket.gethostname(), max_length=100)
    words: Path | None = None
    script: Path | None = None
    topic: TopicName | None = None
    topics: list[TopicName] = []  # that `topic:next` goes round; none for all
    respeaker: str | None = Field(default=None, max_length=100)
    voice: str | None = Field(default=None, min_length=1, max_length=100)  # by default, the respeaker's own
    agreed_to_recording: list[str] = []
    captions: CaptionSettings = CaptionSettings()
    link: LinkSettings = LinkSettings()
    outputs: list[OutputSettings] = Field(default=[], max_length=8)
    streams: list[StreamSettings] = Field(default=[], max_length=8)
    style: StyleSettings = StyleSettings()
    gamepad: GamepadSettings = GamepadSettings()
    headset: HeadsetSettings | None = None
    panel: PanelSettings | None = None
    schedule: ScheduleSettings = ScheduleSettings()
    alarms: AlarmSettings = AlarmSettings()
    sync: SyncSettings = SyncSettings()
    report: ReportSettings = ReportSettings()

    @field_validator("model", "words", "script", "certificate", "certificate_key")
    @classmethod
    def _from_home(cls, folder: Path) -> Path:
        return Path(os.path.expanduser(folder))  # noqa: PTH111 - Path.expanduser raises on an unknown user

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        try:
            check_link(self.protocol, self.link)
        except ValueError as error:
            raise SettingError(("protocol",), str(error)) from error
        addresses = [output.inserter for output in self.all_outputs]
        if len(set(addresses)) < len(addresses):
            raise SettingError(("outputs",), "two outputs have the same inserter; give each its own")
        panel_pins = [*self.panel.inputs.values(), *self.panel.outputs.values()] if self.panel else []
        for link in (output.link for output in self.all_outputs):
            if link.monitor in addresses:
                raise SettingError(("link", "monitor"), "captions go to that port; name a second one")
            if link.tick_pin in panel_pins:
                raise SettingError(("link", "tick_pin"), f"GPIO {link.tick_pin} has two jobs; give each its own pin")
        for where, action in self._actions().items():
            if self.unknown_name(action, []) and (problem := self.unknown_name(action, self._stored_topics())):
                raise SettingError(where, problem)
        return self

    def _actions(self) -> dict[tuple[str, ...], str]:
        """Each under the keys that lead to it."""
        asked: dict[tuple[str, ...], str] = {("topic",): f"topic:{self.topic}"} if self.topic else {}
        asked |= {("topics", name): f"topic:{name}" for name in self.topics}
        bound = {("gamepad", "map", chord): action for chord, action in self.gamepad.map.items()}
        spoken = {("style", "spoken_commands", phrase): action for phrase, action in self.style.spoken_commands.items()}
        return asked | bound | spoken

    @field_validator("console", "partner_address")
    @classmethod
    def _is_an_address(cls, address: str) -> str:
        if address.lower() != "off":
            split_address(address, 0)
        return address.lower()

    @property
    def console_address(self) -> tuple[str, int] | None:
        is_live = self.audio and kind_of(self.audio) not in ("file", "pipe")
        address = self.console or ("127.0.0.1" if is_live else "off")
        return None if address == "off" else split_address(address, CONSOLE_PORT)

    @field_validator("topic")
    @classmethod
    def _first_of_several(cls, name: str | None) -> str | None:
        return next((topic for topic in BUILT_IN if name and covers([name], topic)), name)

    def _stored_topics(self) -> list[str]:
        from firmware.words.library import own_entries  # slow to import, and seldom needed

        return own_entries(home(), self.words)[1]

    def unknown_name(self, action: str, topics: Sequence[str]) -> str | None:
        """`topics` are those that exist beside the built-in ones and the house style's."""
        name, argument = actions.parts(action)
        if name == "macro" and argument not in self.style.macros:
            return f"there is no macro '{argument}'; [style.macros] has {', '.join(self.style.macros) or 'none'}"
        try:
            if name == "topic" and argument not in ("", "next"):
                chosen_topic(argument, topic_list(self.style.topics, topics))
        except ValueError as error:
            return str(error)
        return None

    def adds(self, *, to_programme: bool) -> frozenset[str]:
        """What the box adds to the words by itself."""
        chosen = {"speakers": self.speaker_marks, "sounds": self.sound_labels}
        return frozenset(kind for kind, is_on in chosen.items() if is_on or (is_on is None and to_programme))

    @property
    def all_outputs(self) -> list[OutputSettings]:
        """One with no caption settings of its own takes the box's."""
        own = {"inserter": self.inserter, "protocol": self.protocol, "link": self.link}
        listed = [OutputSettings.model_validate(own), *self.outputs] if self.inserter else self.outputs
        shared = {"captions": self.captions}
        return [each if "captions" in each.model_fields_set else each.model_copy(update=shared) for each in listed]


def load_settings(config: Path | None, **flags: object) -> Settings:
    """A flag that is not None overrides the file."""
    return load(Settings, config, {name: value for name, value in flags.items() if value is not None})
