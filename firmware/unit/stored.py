"""The version that each of a unit's small files carries."""

from pathlib import Path
from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ValidationError

from firmware.errors import BoxError

LATER = "written by a later release. Update captionbox"
Stored = TypeVar("Stored", bound=BaseModel)


def _is_not_later(version: object) -> object:
    if isinstance(version, int) and version > 1:
        raise ValueError(f"it was {LATER}")
    return version


Version = Annotated[Literal[1], BeforeValidator(_is_not_later)]


def parsed(kind: type[Stored], content: bytes, path: Path, if_damaged: str) -> Stored:
    try:
        return kind.model_validate_json(content)
    except ValidationError as error:
        is_later = any(LATER in each["msg"] for each in error.errors())
        raise BoxError(f"{path} was {LATER}." if is_later else f"{path} {if_damaged}") from error
