"""Word lists as files: one entry a line, or a spreadsheet's CSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from decoder_core.words.entry import Entry
from decoder_core.words.spelling import unaccented
from firmware.errors import BoxError
from firmware.spreadsheet import csv_lines, never_run, typed
from firmware.text_files import decoded, read_bytes
from firmware.words.fields import entry_of, fields_of

LARGEST_FILE_BYTES = 10_000_000
MOST_ENTRIES = 50_000
HEADER_WITHIN_ROWS = 20
SEPARATORS = "\t;,|"
# The first of each is the one that we write.
_HEADINGS = {
    "written": "word, written, written form, phrase, entry, term, text, spelling, name, full name, player, mot, "
    "forme écrite, expression, terme, texte, graphie, nom, nom complet, joueur, last name, surname, family name, "
    "nom de famille, word or phrase",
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
    "first_name": "first name, given name, prénom",
}
_WITHOUT_HEADER = ("written", "sounds_like", "topics", "word_class")
Row = tuple[int, list[str]]  # with its line


def _heading(cell: str) -> str:
    return re.sub(r"s\b|[^a-z]", "", re.sub(r"\(.*\)|_", " ", unaccented(cell[:80]).lower()))


_FIELD_OF = {_heading(heading): field for field, each in _HEADINGS.items() for heading in each.split(",")}


def read_list(path: Path) -> list[Entry]:
    content = read_bytes(path, LARGEST_FILE_BYTES, "a word list")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF", b"{\\rtf")):
        raise BoxError(f"{path} is not text. Save it as 'CSV UTF-8', or give a document to 'captionbox prepare'.")
    return parse_list(decoded(content, path), str(path))


def parse_list(text: str, name: str) -> list[Entry]:
    try:
        columns, rows = _table(text, name)
        entries = list(islice(_entries(columns, rows, name), MOST_ENTRIES + 1))
    except csv.Error as error:
        raise BoxError(f"{name} is not CSV ({error}). Check that each quotation mark is closed.") from error
    if len(entries) > MOST_ENTRIES:
        raise BoxError(f"{name} has over {MOST_ENTRIES:,} entries. Keep those that may be spoken.")
    return entries


def spreadsheet(entries: Iterable[Entry]) -> Iterator[str]:
    return csv_lines([_HEADINGS[field].split(",")[0] for field in Entry._fields], map(fields_of, entries))


def plain_lines(entries: Iterable[Entry]) -> Iterator[str]:
    """With nothing to say so, a rejected entry would come back as active."""
    written = [entry.written for entry in entries if entry.status != "rejected"]
    if any(_heading(text) in _FIELD_OF or re.search(r'[,;|"]', text) for text in written):
        yield "word\n"
    for text in map(never_run, written):
        yield '"' + text.replace('"', '""') + '"\n' if '"' in text else f"{text}\n"


def _table(text: str, name: str) -> tuple[Sequence[str | None], Iterator[Row]]:
    """The field of each column, and the rows under the header."""
    headers = [header for separator in SEPARATORS if (header := _header(text, separator))]
    if headers:
        _, line, separator, columns = max(headers, key=lambda header: (header[0], -header[1], len(header[3])))
        separator = separator if len(columns) > 1 else "\0"
        if twice := [field for field in filter(None, columns) if columns.count(field) > 1 and field != "sounds_like"]:
            raise BoxError(
                f"{name}, line {line}: two columns are the '{_HEADINGS[twice[0]].split(',')[0]}'. Rename one."
            )
        return columns, (row for row in _rows(text, separator) if row[0] > line)
    for separator in (each for each in SEPARATORS if each in text):
        parted = [line for line, cells in _rows(text, separator, strict=False) if len(cells) > 1]
        lines = text.split("\n") if separator == "," else []
        # "Roy, Patrick" may be one name, two names, or a name and its sound.
        if unclear := next((line for line in parted if lines and re.match(r'[^,"]*, +[^\s,]', lines[line - 1])), None):
            raise BoxError(
                f"{name}, line {unclear}: that comma may part two entries or two columns. Put one entry on each "
                "line, add a header such as 'word,sounds like', or put the entry in quotation marks."
            )
        if parted:
            return _WITHOUT_HEADER, _rows(text, separator)
    return _WITHOUT_HEADER[:1], _rows(text, "\0")


def _header(text: str, separator: str) -> tuple[int, int, str, list[str | None]] | None:
    """A title may stand above it. A lone heading counts only first or after an empty row, since it may be an entry."""
    found, previous = [], 0
    for number, (line, cells) in enumerate(islice(_rows(text, separator, strict=False), HEADER_WITHIN_ROWS)):
        columns = [_FIELD_OF.get(_heading(cell)) for cell in cells]
        known, before, previous = len(set(columns) - {None}), previous, line
        is_class = "written" in columns[3:4]  # PLAYER, in a list with no header
        is_first = (number == 0 or line > before + 1) and not is_class
        if "written" in columns and (known > 1 or is_first):
            found.append((known, line, separator, columns))
    return max(found, key=lambda header: header[0], default=None)


def _rows(text: str, separator: str, *, strict: bool = True) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, strict=strict, skipinitialspace=True)
    for cells in reader:
        if any(map(str.strip, cells)) and not cells[0].lstrip().startswith(("# ", "sep=")):
            yield reader.line_num, cells


def _entries(columns: Sequence[str | None], rows: Iterable[Row], name: str) -> Iterator[Entry]:
    for line, cells in rows:
        fields = dict.fromkeys(filter(None, columns), "")
        for field, cell in zip(columns, cells, strict=False):
            if field:
                fields[field] = f"{fields[field]}|{typed(cell)}" if fields[field] else typed(cell)
        if "first_name" in fields:
            fields["written"] = f"{fields.pop('first_name')} {fields['written']}"
        try:
            if any(map(str.strip, cells[len(columns) :])):
                raise ValueError("it has more cells than there are columns; name the columns, and quote any comma")
            yield entry_of(fields)
        except ValueError as error:
            raise BoxError(f"{name}, line {line}: {error}.") from error
