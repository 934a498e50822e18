"""Reads a TOML file into a model, and says what is wrong with it and on which line."""

import difflib
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from firmware.errors import BoxError
from firmware.text_files import decoded, read_bytes

LARGEST_FILE_BYTES = 100_000
MOST_PLACES_TRIED = 200
TOML_ADVICE = "Put text and times in straight quotes, write 3.5 with a point, use plain spaces, and give a key once."
Model = TypeVar("Model", bound=BaseModel)
Keys = Sequence[str | int]


def settings_text(config: Path) -> str:
    return decoded(read_bytes(config, LARGEST_FILE_BYTES, "settings"), config)


def load(model: type[Model], config: Path | None, flags: Mapping[str, object]) -> Model:
    text = settings_text(config) if config else ""
    try:
        return model.model_validate(tomllib.loads(text) | dict(flags))
    except ValidationError as error:
        # A misplaced key explains a missing one.
        problem = min(error.errors(), key=lambda each: each["type"] == "missing")
        raise BoxError(_explain(problem, model, config, text, flags)) from error
    except (ValueError, RecursionError) as error:
        raise BoxError(f"{config} is not TOML ({error}). {TOML_ADVICE}") from error


def _explain(
    problem: ErrorDetails, model: type[BaseModel], config: Path | None, text: str, flags: Mapping[str, object]
) -> str:
    cause = problem.get("ctx", {}).get("error")
    keys = [key for key in (*problem["loc"], *getattr(cause, "where", ())) if key != "[key]"]
    name, reason = ".".join(key for key in keys if isinstance(key, str)), problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "missing" and name == "lang":
        in_the_file = f', or put lang = "fr" at the top of {config}' * bool(text)
        return f"The language is not set. Give --lang fr, --lang en or --lang auto{in_the_file}."
    if problem["type"] == "zoneinfo_str":
        reason = 'write a time zone as "America/Montreal"'
    if name in flags:
        return f"Bad value for --{name.replace('_', '-')}: {reason}."
    where = f"{config}, line {line}" if (line := _line_of(keys, text)) else str(config)
    if problem["type"] == "missing":
        return f"{where}: '{name}' is missing. Add it to that section."
    if problem["type"] == "extra_forbidden":
        return f"{where}: there is no setting '{name}'. {_instead(name, model)}"
    return f"{where}: bad value for '{name}': {reason}."


def _instead(name: str, model: type[BaseModel]) -> str:
    section, _, key = name.rpartition(".")
    known = list(_names(model))
    here = [each for each in known if re.fullmatch(each.rpartition(".")[0].replace("*", ".+"), section)]
    by_last_key = {each.rpartition(".")[2]: each for each in [*sorted(known, key=len, reverse=True), *here]}
    if close := difflib.get_close_matches(key.lower(), by_last_key, 1, 0.75):
        return f"Did you mean '{by_last_key[close[0]]}'?"
    return f"The settings there are: {', '.join(each.rpartition('.')[2] for each in here)}."


def _names(model: type[BaseModel]) -> Iterator[str]:
    for name, field in model.model_fields.items():
        yield name
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, BaseModel):
                by_name = ".*" * (getattr(field.annotation, "__origin__", None) is dict)
                yield from (f"{name}{by_name}.{inner}" for inner in _names(kind))


def _line_of(keys: Keys, text: str) -> int | None:
    """tomllib keeps no places. So each place that spells the key is respelt in turn, until the value moves."""
    while keys and (isinstance(keys[-1], int) or _at(keys, tomllib.loads(text)) is None):
        keys = keys[:-1]
    if not keys:
        return None
    for found in islice(re.finditer(rf"{re.escape(str(keys[-1]))}(?=[\"']?\s*[=\].])", text), MOST_PLACES_TRIED):
        with suppress(tomllib.TOMLDecodeError):
            if (
                _at([*keys[:-1], f"{keys[-1]}_"], tomllib.loads(f"{text[: found.end()]}_{text[found.end() :]}"))
                is not None
            ):
                return text.count("\n", 0, found.start()) + 1
    return None


def _at(keys: Keys, data: Any) -> object:
    with suppress(LookupError, TypeError):
        for key in keys:
            data = data[key]
        return data
    return None
