"""Every setting, with its default and its check. `docs/settings.md` explains them."""

import os
import tomllib
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError, field_validator

from decoder_core.live.language_choice import Spoken
from decoder_core.live.schedule import Delay
from firmware.captions.settings import CaptionSettings
from firmware.errors import BoxError
from hw.inserter.control_a import LinkSettings, Protocol

LARGEST_FILE_BYTES = 100_000


class Settings(BaseModel, frozen=True, extra="forbid"):
    lang: Spoken
    delay: Delay = "normal"
    model: Path | None = None
    threads: int = Field(default=min(max(len(os.sched_getaffinity(0)) - 1, 1), 3), ge=1, le=64)
    audio: str | None = None
    inserter: str | None = None
    protocol: Protocol = "eeg"
    on_air: bool = False
    console: Literal["off"] = "off"
    captions: CaptionSettings = CaptionSettings()
    link: LinkSettings = LinkSettings()

    @field_validator("lang", "delay", "protocol", mode="before")
    @classmethod
    def _in_any_case(cls, value: object) -> object:
        return value.lower() if isinstance(value, str) else value

    @field_validator("model")
    @classmethod
    def _from_home(cls, folder: Path) -> Path:
        return Path(os.path.expanduser(folder))  # noqa: PTH111 - Path.expanduser raises on an unknown user


def load_settings(config: Path | None, **flags: object) -> Settings:
    """A flag that is not None overrides the file."""
    given = {name: value for name, value in flags.items() if value is not None}
    try:
        return Settings.model_validate((_read(config) if config else {}) | given)
    except ValidationError as error:
        problem = min(
            error.errors(), key=lambda each: each["type"] == "missing"
        )  # a misplaced key explains a missing one
        name = ".".join(map(str, problem["loc"]))
        if problem["type"] == "missing":
            raise BoxError("The language is not set. Give --lang fr, --lang en or --lang auto.") from error
        where = f"--{name}" if name in given else f"'{name}' in {config}"
        if problem["type"] == "extra_forbidden":
            raise BoxError(f"There is no setting {where}. Check its spelling and its section.") from error
        raise BoxError(f"Bad value for {where}: {problem['msg'].removeprefix('Value error, ')}.") from error


def _read(config: Path) -> dict[str, Any]:
    try:
        with config.open("rb") as file:
            content = file.read(LARGEST_FILE_BYTES + 1)
        if len(content) > LARGEST_FILE_BYTES:
            raise BoxError(f"{config} is over {LARGEST_FILE_BYTES // 1000} kB, too large for settings. Check its name.")
        return tomllib.loads(content.decode("utf-8-sig"))
    except OSError as error:
        raise BoxError(f"Cannot read {config}: {error.strerror}. Check its name.") from error
    except (ValueError, RecursionError) as error:
        raise BoxError(f"{config} is not TOML in UTF-8 ({error}). Mend it and try again.") from error
