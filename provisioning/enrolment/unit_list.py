"""A batch of units, as a spreadsheet's CSV."""

import csv
import difflib
import re
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from firmware.errors import BoxError
from firmware.spreadsheet import HEADER_WITHIN_ROWS, SEPARATORS, heading, rows_of, spreadsheet_text, typed

LARGEST_FILE_BYTES = 2_000_000
MOST_UNITS = 2000
_HEADINGS = {
    "name": "name, unit, unit name, box, box name, host name, nom, boîtier, nom du boîtier",
    "serial": "serial, serial number, serial no, s/n, numéro de série, no de série, n° de série, série",
    "site": "site, station, location, lieu, emplacement",
    "lang": "lang, language, langue",
    "audio": "audio, microphone, sound card, son, carte son",
    "inserter": "inserter, inserter port, port, encoder, encodeur, inséreur",
    "protocol": "protocol, inserter type, protocole",
    "source": "source",
    "time_zone": "time zone, tz, fuseau, fuseau horaire",
    "address": "address, ip, ip address, adresse, adresse ip",
    "gateway": "gateway, router, passerelle",
    "dns": "dns, dns server, serveur dns",
    "time_server": "time server, ntp, ntp server, serveur ntp, serveur de temps",
    "wifi": "wifi, wifi name, wifi network, ssid, réseau wifi",
    "wifi_password": "wifi password, wifi key, mot de passe wifi, clé wifi",
    "country": "country, pays",
    "hotspot": "hotspot, point d'accès",
    "panel": "panel, gpio, panneau",
    "settings": "settings, settings file, réglages",
}
_FIELD_OF = {heading(each): field for field, spellings in _HEADINGS.items() for each in spellings.split(",")}


class Row(NamedTuple):
    where: str  # as the start of a message
    cells: dict[str, str]


def read_units(path: Path, say: Callable[[str], None]) -> list[Row]:
    text = spreadsheet_text(path, LARGEST_FILE_BYTES, "a list of units")
    try:
        header_line, separator, titles = _header(text, path)
        columns = _columns(titles, f"{path}, line {header_line}: ", say)
        rows = [(line, cells) for line, cells in rows_of(text, separator) if line > header_line and cells != titles]
    except csv.Error as error:
        raise BoxError(f"{path} is not CSV ({error}). Check that each quotation mark is closed.") from error
    _check_comments(text, header_line, separator, {line for line, _ in rows}, path, say)
    if not 0 < len(rows) <= MOST_UNITS:
        raise BoxError(f"{path} lists {len(rows):,} units. A batch has from 1 to {MOST_UNITS:,}.")
    return [_row(f"{path}, line {line}: ", columns, cells, path.parent) for line, cells in rows]


def _header(text: str, path: Path) -> tuple[int, str, list[str]]:
    """The row that names the most columns. A title may stand above it."""
    found = [
        (len(fields - {None}), -line, -len(cells), separator, cells)
        for separator in SEPARATORS
        for line, cells in islice(rows_of(text, separator, strict=False), HEADER_WITHIN_ROWS)
        if "name" in (fields := {_FIELD_OF.get(heading(cell)) for cell in cells})
    ]
    if not found:
        raise BoxError(f"{path} has no column called 'name'. Add a header such as 'name,site,lang'.")
    _, line, _, separator, cells = max(found)
    return -line, separator, cells


def _check_comments(
    text: str, header_line: int, separator: str, taken: set[int], path: Path, say: Callable[[str], None]
) -> None:
    """No unit is left out in silence."""
    for number, line in enumerate(text.split("\n"), 1):
        if number > header_line and number not in taken and re.match(r' *"?#', line):
            if separator in line.rstrip(f"{separator} "):
                raise BoxError(f"{path}, line {number}: it may be a unit or a comment. Remove the '#', or the row.")
            say(f"Line {number} is taken for a comment: {line.strip()[:60]!r}.")


def _columns(titles: Sequence[str], where: str, say: Callable[[str], None]) -> list[str | None]:
    columns = [_FIELD_OF.get(heading(title)) for title in titles]
    for title, field in zip(titles, columns, strict=True):
        if field and columns.count(field) > 1:
            raise BoxError(f"{where}two columns are the '{field}'. Rename one.")
        close = [_FIELD_OF[each] for each in difflib.get_close_matches(heading(title), _FIELD_OF, 1, 0.8)]
        if not field and close and close[0] not in columns:
            raise BoxError(f"{where}there is no column '{title}'. Did you mean '{close[0]}'?")
        if not field and title.strip():
            say(f"The column {title.strip()!r} is not used.")
    return columns


def _row(where: str, columns: Sequence[str | None], cells: Sequence[str], folder: Path) -> Row:
    if any(map(str.strip, cells[len(columns) :])):
        raise BoxError(f"{where}it has more cells than there are columns. Quote any comma.")
    given = {field: typed(cell).strip() for field, cell in zip(columns, cells, strict=False) if field and cell.strip()}
    if "name" not in given:
        raise BoxError(f"{where}the unit has no name. Give it one, or delete the row.")
    return Row(where, given | ({"settings": str(folder / given["settings"])} if "settings" in given else {}))
