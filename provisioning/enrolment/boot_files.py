"""From a unit's cells to its boot file."""

import re
import secrets
import sys
import tempfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any
from zoneinfo import available_timezones

import tomlkit
import typer
from tomlkit.exceptions import TOMLKitError

from decoder_core.words.spelling import tidy, unaccented
from firmware.errors import BoxError
from firmware.settings_edits import follow
from firmware.settings_file import load, settings_text
from firmware.unit.boot_file import WholeBootFile
from firmware.unit.identity import Network
from hw.panel.driver import STANDARD_PANEL

LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that a label could be misread for
SETTINGS = ("name", "lang", "audio", "inserter", "protocol", "source")
LANGUAGES = {"fr": r"french|francais|fra|fre|fr[-_]\w\w", "en": r"english|anglais|eng|en[-_]\w\w"}
YES, NO = "yes|y|true|1|x|oui|o|vrai|on", "no|n|false|0|non|faux|off"


def new_password() -> str:
    """79 bits, since a hotspot's can be guessed at off line."""
    return "-".join("".join(secrets.choice(LETTERS) for _ in range(4)) for _ in range(4))


def boot_document(cells: Mapping[str, str], has_a_bench_test: bool) -> tomlkit.TOMLDocument:
    """The cells are laid over the settings file that they name. A unit's own secrets are never taken from that."""
    for name, cell in cells.items():
        if re.fullmatch(r"\d[.,]\d+[eE]\+\d+", cell):
            raise BoxError(f"the spreadsheet has rounded '{name}' as a number. Format that column as text.")
    document = starting_point(cells.get("settings"))
    before: dict[str, Any] = {name: document.pop(name).unwrap() for name in ("unit", "network") if name in document}
    document.pop("server", None)
    follow(document, {}, {name: _as_meant(name, cells[name]) for name in SETTINGS if name in cells})
    document.setdefault("audio", "USB Audio")
    if "panel" in cells:
        document.pop("panel", None)
        if _is_yes("panel", cells["panel"]):
            document["panel"] = STANDARD_PANEL.model_dump(exclude={"backend"})
    unit = {
        name: value
        for name, value in before.get("unit", {}).items()
        if name not in ("serial", "password", "bench_test")
    }
    unit |= {name: _as_meant(name, cells[name]) for name in ("serial", "site", "time_zone") if name in cells}
    document["unit"] = {"version": 1, **unit, "password": new_password()}
    if has_a_bench_test:
        document["unit"]["bench_test"] = True
    if network := _network(before.get("network", {}), cells):
        document["network"] = network
    return document


def checked(document: tomlkit.TOMLDocument) -> WholeBootFile:
    """By the very code that the box will read it with."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "unit")).write_text(tomlkit.dumps(document), "utf-8")
        try:
            return load(WholeBootFile, path, {})
        except BoxError as error:
            place = re.escape(str(path))
            raise BoxError(re.sub(rf"^{place}(, line \d+)?: |, or put .*{place}", "", str(error))) from error


def starting_point(settings: str | None) -> tomlkit.TOMLDocument:
    try:
        document = tomlkit.parse(settings_text(Path(settings)) if settings else "")
    except (TOMLKitError, RecursionError) as error:
        raise BoxError(f"{settings} is not TOML ({error}). Mend it.") from error
    if any(not isinstance(document.get(name, {}), dict) for name in ("unit", "network")):
        raise BoxError(f"In {settings}, 'unit' and 'network' are tables. Mend it.")
    return document


def _network(before: Mapping[str, Any], cells: Mapping[str, str]) -> dict[str, Any]:
    network = {**before, **{name: cell for name, cell in cells.items() if name in Network.model_fields}}
    if str(network.get("address")).lower() in ("dhcp", "auto"):
        for name in ("address", "gateway"):
            network.pop(name, None)
    had_a_hotspot = network.pop("hotspot_password", None) is not None and "wifi" not in cells
    if _is_yes("hotspot", cells["hotspot"]) if "hotspot" in cells else had_a_hotspot:
        network = {name: value for name, value in network.items() if name in cells or not name.startswith("wifi")}
        network["hotspot_password"] = new_password()
    if "wifi" in network and "wifi_password" not in network:
        network["wifi_password"] = _asked_password(network["wifi"])
    return network


@cache
def _asked_password(wifi: str) -> str:
    """Not a flag, which the shell would remember."""
    if sys.stdin.isatty():
        return str(typer.prompt(f"The password of {wifi}", hide_input=True))
    return sys.stdin.readline(200).rstrip("\r\n")


def _as_meant(name: str, cell: str) -> str:
    plain = unaccented(cell).lower()
    if name == "lang":
        return next((code for code, spellings in LANGUAGES.items() if re.fullmatch(spellings, plain)), plain)
    if name == "time_zone":
        return _zones().get(plain.replace(" ", "_"), cell)
    return plain if name in ("protocol", "source") else tidy(cell)


@cache
def _zones() -> dict[str, str]:
    return {zone.lower(): zone for zone in available_timezones()}


def _is_yes(name: str, cell: str) -> bool:
    if not re.fullmatch(f"{YES}|{NO}", cell, re.IGNORECASE):
        raise BoxError(f"'{name}' is yes or no, and not {cell!r}.")
    return bool(re.fullmatch(YES, cell, re.IGNORECASE))
