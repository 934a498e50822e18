"""The file on a card's boot partition: the box's own settings, with three more tables."""

import re
import tomllib
from pathlib import Path
from typing import Self

import tomlkit
from pydantic import Field, model_validator

from decoder_core.words.spelling import unaccented
from firmware.audio.address import kind_of
from firmware.control import actions
from firmware.errors import BoxError, SettingError
from firmware.settings import CONSOLE_PORT, Settings
from firmware.settings_edits import with_changes
from firmware.settings_file import load, settings_text
from firmware.sync.joining import server_url
from firmware.sync.membership import parts_of
from firmware.unit.identity import Line, Network, Table, Unit, identity

FIRST_ACCOUNT = "engineer"


class Server(Table, frozen=True):
    url: str
    token: str  # it ends with the fingerprint of the server's certificate, from which all other trust comes

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        for name, check in (("url", server_url), ("token", parts_of)):
            try:
                check(getattr(self, name))
            except BoxError as error:
                raise SettingError((name,), str(error).rstrip(".")) from error
        return self


class BootFile(Table, frozen=True):
    """With no settings in it, the box keeps those that it has."""

    unit: Unit = Unit()
    network: Network | None = None
    server: Server | None = None


class WholeBootFile(Settings, BootFile, frozen=True):
    audio: str
    name: Line = Field(default="captionbox", min_length=1)

    @property
    def own_topics(self) -> list[str]:
        """Those that it names and that are not built in. A new unit has none yet, so they are made."""
        unknown = (actions.parts(action) for action in self._actions().values() if self.unknown_name(action, []))
        return [argument for name, argument in unknown if name == "topic"]

    def _stored_topics(self) -> list[str]:
        return self.own_topics

    @model_validator(mode="after")
    def _can_start(self) -> Self:
        if any(not re.match(r"/|\w+://", output.inserter) for output in self.all_outputs):
            raise SettingError(
                ("inserter",), "give a port such as /dev/ttyUSB0, or socket://HOST:PORT; or leave it out"
            )
        try:
            if kind_of(self.audio) == "pipe":
                raise BoxError("a unit has no pipe to read")
        except BoxError as error:
            raise SettingError(("audio",), str(error).rstrip(".")) from error
        return self


def read_boot_file(path: Path, over: Path | None = None) -> BootFile:
    """The settings in `over` stand for those that it does not name."""
    try:
        own = tomllib.loads(settings_text(path))
    except (ValueError, RecursionError):
        return load(BootFile, path, {})  # it says what is wrong
    if not own:
        raise BoxError(f"{path} is empty. Copy it again, and eject the card before you pull it out.")
    if own.keys() <= BootFile.model_fields.keys():
        return load(BootFile, path, {})
    whole = tomllib.loads(laid_over(over, settings_text(path)))
    return load(WholeBootFile, path, {name: value for name, value in whole.items() if value != own.get(name)})


def laid_over(config: Path | None, text: str) -> str:
    return with_changes(config, text, forbidden=()) if config else text


def settings_of(text: str) -> str:
    """A boot file's text without its three tables. A unit has no screen, so its console is on the network."""
    document = tomlkit.parse(text)
    for name in BootFile.model_fields:
        document.pop(name, None)
    document.setdefault("console", f"0.0.0.0:{CONSOLE_PORT}")
    return tomlkit.dumps(document).strip() + "\n"


def saved_settings(config: Path) -> str:
    """What 'captionbox-fleet enrol --replace' needs to make another unit like this one."""
    kept, document = identity(), tomlkit.parse(settings_text(config))
    document["unit"] = kept.unit.model_dump(mode="json", include={"site", "time_zone"})
    document["network"] = kept.network.model_dump(
        mode="json", exclude_none=True, exclude={"wifi_password", "hotspot_password"}
    )
    if kept.network.hotspot_password:
        document["network"]["hotspot_password"] = ""  # the next unit gets its own
    return tomlkit.dumps(document)


def host_name(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", unaccented(name).lower())[:32].strip("-") or "captionbox"
