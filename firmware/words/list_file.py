"""Word lists as files: one entry a line, or a spreadsheet's CSV."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from decoder_core.words.entry import Entry
from decoder_core.words.spelling import LONGEST_ACRONYM, as_a_name
from firmware.errors import BoxError
from firmware.spreadsheet import (
    HEADER_WITHIN_ROWS,
    SEPARATORS,
    Row,
    csv_lines,
    heading,
    never_run,
    rows_of,
    spreadsheet_text,
    typed,
)
from firmware.words.fields import entry_of, fields_of

LARGEST_FILE_BYTES = 10_000_000
MOST_ENTRIES = 50_000
# The first of each is the one that we write.
_HEADINGS = {
    "written": "word, written, written form, phrase, entry, term, text, spelling, name, full name, player, mot, "
    "forme écrite, expression, terme, texte, graphie, nom, nom complet, joueur, last name, surname, family name, "
    "nom de famille, word or phrase, player name, nom du joueur, last, député, member, guest, invité",
    "sounds_like": "sounds like, sounds like form, sound alike, spoken, spoken form, said as, se prononce, se dit, "
    "sonne comme, forme parlée, forme orale",
    "pronunciation": "pronunciation, ipa, phonemes, prononciation, api",
    "language": "language, lang, langue",
    "topics": "topics, sujet, thème",
    "word_class": "class, word class, classe",
    "origin": "origin, origine",
    "status": "status, statut, état",
    "added": "added, date added, ajouté",
    "seen": "seen, last seen, vu",
    "first_name": "first, first name, given name, prénom",
}
_FIELD_OF = {heading(title): field for field, each in _HEADINGS.items() for title in each.split(",")}
_TOTALS = {heading(title) for title in ("total", "totaux", "subtotal", "sous-total", "grand total", "total général")}
_EMPHASISED = re.compile(r"^ *\*+([^*]+)\*+ *$")
_Header = tuple[int, int, str, list[str | None]]  # how many headings are known, its line, its separator, its fields


def read_list(path: Path) -> list[Entry]:
    advice = ", or give a document to 'captionbox prepare'"
    return parse_list(spreadsheet_text(path, LARGEST_FILE_BYTES, "a word list", advice), str(path))


def parse_list(text: str, name: str) -> list[Entry]:
    try:
        columns, rows = _table(text, name)
        entries = list(islice(_entries(columns, rows, name), MOST_ENTRIES + 1))
    except csv.Error as error:
        raise BoxError(f"{name} is not CSV ({error}). Check that each quotation mark is closed.") from error
    if len(entries) > MOST_ENTRIES:
        raise BoxError(f"{name} has over {MOST_ENTRIES:,} entries. Keep those that may be spoken.")
    return entries if "status" in columns else _recased(entries)


def _recased(entries: list[Entry]) -> list[Entry]:
    """A roster in capitals says nothing of how its names are written. One entry in capitals does."""
    shouted = [
        entry
        for entry in entries
        if any(word.isupper() and len(word) > LONGEST_ACRONYM for word in entry.written.split())
    ]
    if 2 * len(shouted) < len(entries) or not any(" " in entry.written for entry in shouted):
        return entries

    def recased(written: str) -> str:
        is_name = " " in written or len(written) > LONGEST_ACRONYM
        return " ".join(as_a_name(word) if is_name and word.isupper() else word for word in written.split())

    return [entry._replace(written=recased(entry.written)) for entry in entries]


def spreadsheet(entries: Iterable[Entry]) -> Iterator[str]:
    return csv_lines(
        [_HEADINGS[field].split(",")[0] for field in Entry._fields],
        (
            fields_of(entry._replace(pronunciation=entry.pronunciation and f"/{entry.pronunciation}/"))
            for entry in entries
        ),
    )


def plain_lines(entries: Iterable[Entry]) -> Iterator[str]:
    """With nothing to say so, a rejected entry would come back as active."""
    written = [entry.written for entry in entries if entry.status != "rejected"]
    if any(heading(text) in _FIELD_OF or re.search(r'[,;|"]', text) for text in written):
        yield "word\n"
    for text in map(never_run, written):
        yield '"' + text.replace('"', '""') + '"\n' if '"' in text else f"{text}\n"


def _table(text: str, name: str) -> tuple[Sequence[str | None], Iterator[Row]]:
    """The field of each column, and the rows under the header."""
    if header := _best_header(text, name):
        _, line, separator, columns = header
        separator = separator if len(columns) > 1 else "\0"
        if twice := [field for field in filter(None, columns) if columns.count(field) > 1 and field != "sounds_like"]:
            raise BoxError(
                f"{name}, line {line}: two columns are the '{_HEADINGS[twice[0]].split(',')[0]}'. Rename one."
            )
        return columns, (row for row in rows_of(text, separator) if row[0] > line)
    # "Cole,Caufield" may be one name, two names, or a name and its sound.
    for separator in (each for each in SEPARATORS if each in text):
        parted = [(line, cells) for line, cells in rows_of(text, separator, strict=False) if len(cells) > 1]
        if unclear := next((line for line, cells in parted if any(map(str.strip, cells[1:]))), None):
            raise BoxError(
                f"{name}, line {unclear}: it has several cells, and no header names a 'word' column. Put one entry on "
                "each line, add a header such as 'word,sounds like', or put the entry in quotation marks."
            )
        if parted:
            return ["written"], rows_of(text, separator)
    return ["written"], rows_of(text, "\0")


def cells_under_header(text: str) -> list[str] | None:
    """Without a table's title, headings and totals. None if it has no header that we know."""
    with suppress(BoxError, csv.Error):
        if header := _best_header(text, ""):
            _, first, separator, columns = header
            rows = (cells for line, cells in rows_of(text, separator, strict=False) if line > first)
            return [cell for cells in rows if not (_repeats_header(columns, cells) or _is_sum(cells)) for cell in cells]
    return None


def _best_header(text: str, name: str) -> _Header | None:
    headers = [header for separator in SEPARATORS if (header := _header(text, separator, name))]
    return max(headers, key=lambda header: (header[0], -header[1], len(header[3])), default=None)


def _header(text: str, separator: str, name: str) -> _Header | None:
    """A title may stand above it."""
    found, previous, widest = [], 0, 0
    for number, (line, cells) in enumerate(islice(rows_of(text, separator, strict=False), HEADER_WITHIN_ROWS)):
        columns = [_FIELD_OF.get(heading(cell)) for cell in cells]
        known, width = len(set(columns) - {None}), sum(bool(cell.strip()) for cell in cells)
        is_class = "written" in columns[3:4] and cells[3].isupper() and not cells[0].isupper()  # PLAYER
        if "written" in columns and (known > 1 or ((number == 0 or width > max(widest, 1)) and not is_class)):
            found.append((known, line, separator, columns))
        elif columns == ["written"] and line > previous + 1 and not found:
            raise BoxError(f"{name}, line {line}: that may be a heading or an entry. Delete it, or what is above it.")
        previous, widest = line, max(widest, width)
    return max(found, key=lambda header: header[0], default=None)


def _repeats_header(columns: Sequence[str | None], cells: Sequence[str]) -> bool:
    return len(cells) == len(columns) > 1 and all(
        _FIELD_OF.get(heading(cell)) == field for cell, field in zip(cells, columns, strict=True)
    )


def is_total(cell: str) -> bool:
    return heading(cell) in _TOTALS


def _is_sum(cells: Sequence[str]) -> bool:
    """Total is also a company, so the rest of its row must be figures."""
    filled = [cell for cell in cells if cell.strip()]
    return len(filled) > 1 and is_total(filled[0]) and not any(map(heading, filled[1:]))


def _entries(columns: Sequence[str | None], rows: Iterable[Row], name: str) -> Iterator[Entry]:
    for line, cells in rows:
        fields = dict.fromkeys(filter(None, columns), "")
        for field, cell in zip(columns, cells, strict=False):
            if field:
                text = _EMPHASISED.sub(r"\1", typed(cell))
                fields[field] = f"{fields[field]}|{text}" if fields[field] else text
        is_section = not any(map(str.strip, fields.values())) and sum(bool(cell.strip()) for cell in cells) == 1
        if is_section or _repeats_header(columns, cells) or _is_sum(cells):
            continue
        if "first_name" in fields:
            fields["written"] = f"{fields.pop('first_name')} {fields['written']}"
        try:
            if any(map(str.strip, cells[len(columns) :])):
                raise ValueError("it has more cells than there are columns; name the columns, and quote any comma")
            yield entry_of(fields)
        except ValueError as error:
            raise BoxError(f"{name}, line {line}: {error}.") from error
