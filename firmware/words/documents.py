"""The text of a script, an agenda or a roster, with a line for each paragraph, cell or caption sentence."""

import csv
import io
import logging
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

from decoder_core.adapter.adapter import LANGUAGES
from decoder_core.words.general import RARE, general_score
from decoder_core.words.scores import DECADE
from decoder_core.words.spelling import tidy
from firmware.errors import BoxError
from firmware.text_files import decoded, json_rows, read_bytes
from firmware.transcripts.reading import parse_track
from firmware.transcripts.screens import said_once
from firmware.transcripts.sense import ends_sentence

LARGEST_TEXT_BYTES = 100_000_000
LARGEST_DOCUMENT_BYTES = 30_000_000  # and as much again once unpacked
LARGEST_CAPTIONS_BYTES = 2_000_000
MOST_PAGES = 1000
_BLOCKS = "p div li tr td th br h1 h2 h3 h4 h5 h6 title dt dd section article blockquote pre caption option"
_WORD_MARGINS = re.compile(r"word/(?:header|footer|footnotes|endnotes)\d*\.xml")
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"


def text_of(path: Path) -> str:
    return text_in(content_of(path), path)


def text_with_margins(path: Path) -> str:
    """With a Word file's headers, footers and notes. They are not read out, but may name the guests."""
    content = content_of(path)
    return text_in(content, path, _word_with_margins if path.suffix.lower() == ".docx" else None)


def is_readable(path: Path) -> bool:
    return path.suffix.lower() in _FORMATS


def content_of(path: Path) -> bytes:
    suffix = path.suffix.lower()
    if suffix not in _FORMATS:
        raise BoxError(f"Cannot tell how to read {path}. Save it as one of {', '.join(filter(None, _FORMATS))}.")
    name, most, _ = _FORMATS[suffix]
    return read_bytes(path, most, name)


def text_in(content: bytes, path: Path, reader: Callable[[bytes, Path], str] | None = None) -> str:
    name, _, usual_reader = _FORMATS[suffix := path.suffix.lower()]
    logging.getLogger("pypdf").setLevel(logging.CRITICAL + 1)
    try:
        text = tidy((reader or usual_reader)(content, path)).encode(errors="replace").decode()
    except BoxError:
        raise
    except Exception as error:  # these libraries let any kind of error out of a damaged file
        raise BoxError(f"{path} is damaged, locked, or not {name}. Save it again, or as plain text.") from error
    if not re.search(r"[^\W\d_]", text):
        raise BoxError(f"{path} has no text{' (it may be a scan)' * (suffix == '.pdf')}. Give a file with words in it.")
    return text


def day_in(text: object) -> date | None:
    with suppress(ValueError):
        if found := re.search(r"((?:19|20)\d\d)[-_./]?([01]\d)[-_./]?([0-3]\d)", str(text)):
            return date(*map(int, found.groups()))
    return None


def _table(content: bytes, path: Path) -> str:
    text = decoded(content, path)
    rows = csv.reader(io.StringIO(text), delimiter=max("\t;,", key=text.count))
    return "\n".join(cell for row in rows for cell in row)


def _json_lines(content: bytes, path: Path) -> str:
    """Our own transcripts have a word to a line, and an archive an article."""
    rows = json_rows(decoded(content, path), path, "text")
    return "".join(row["text"] + (" " if "start" in row else "\n") for row in rows)


def _word(content: bytes, path: Path) -> str:
    import docx

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > 2 * LARGEST_DOCUMENT_BYTES:
            raise BoxError(f"{path} unpacks to over {2 * LARGEST_DOCUMENT_BYTES // 10**6} MB. Save it as plain text.")
    return "\n".join(_paragraphs(docx.Document(io.BytesIO(content)).element.body))


def _word_with_margins(content: bytes, path: Path) -> str:
    from docx.oxml import parse_xml

    body = _word(content, path)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = [parse_xml(archive.read(name)) for name in archive.namelist() if _WORD_MARGINS.fullmatch(name)]
    return "\n".join([body, *(text for part in parts for text in _paragraphs(part))])


def _paragraphs(part: Any) -> Iterator[str]:
    """At any depth, for tables and boxes, and with tracked changes as if they were accepted."""
    for paragraph in part.iter("{*}p"):
        # Word saves each box twice. Drawings have paragraphs of another kind.
        if "wordprocessingml" in paragraph.tag and next(paragraph.iterancestors(_FALLBACK), None) is None:
            runs = paragraph.xpath("(./w:r | ./*/w:r | ./*/*/w:r)[not(ancestor::w:moveFrom or ancestor::w:del)]")
            yield "".join(run.text for run in runs)


def _pdf(content: bytes, path: Path) -> str:
    import pypdf

    pages = pypdf.PdfReader(io.BytesIO(content)).pages
    if len(pages) > MOST_PAGES:
        raise BoxError(f"{path} has over {MOST_PAGES} pages. Give the part that will be spoken.")
    text = "\n".join(page.extract_text() for page in pages)
    text = re.sub("[\ufb00-\ufb06]", lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    text = re.sub(r"\b(\w{1,40})- ?\n(\w{1,40})", _rejoined, text)
    return re.sub(r"(?<=[^\n]{55}) ?\n", " ", text)  # long lines were wrapped


def _rejoined(broken: re.Match[str]) -> str:
    """A line may break in "gouver-nement", and in "peut-être". The hyphen stays if its parts are likelier words."""
    first, second = broken[1].lower(), broken[2]
    whole, *parts = (max(general_score(word, each) for each in LANGUAGES) for word in (first + second, first, second))
    is_one_word = second.islower() and (whole > sum(parts) + DECADE or min(parts) < RARE)
    return broken[1] + "-" * (not is_one_word) + second


def _html(content: bytes, path: Path) -> str:
    import lxml.html

    declares = re.search(rb"(?i)<meta[^>]{0,200}charset|<\?xml[^>]{0,99}encoding", content[:4096])
    page = lxml.html.document_fromstring(content if declares else decoded(content, path))
    for element in page.iter():
        element.text, element.tail = (re.sub(r"\s+", " ", text or "") for text in (element.text, element.tail))
    for element in page.xpath("//script | //style | //template | //noscript"):
        element.drop_tree()
    for element in page.iter(*_BLOCKS.split()):
        element.text, element.tail = f"\n{element.text}", f"\n{element.tail}"
    return str(page.text_content())


def _captions(content: bytes, path: Path) -> str:
    rows = (row for cue in said_once(parse_track(content, path).cues) for row in cue.text.split("\n"))
    return "".join(row + ("\n" if ends_sentence(row.rpartition(" ")[2]) or row.endswith("]") else " ") for row in rows)


_FORMATS: dict[str, tuple[str, int, Callable[[bytes, Path], str]]] = {
    **dict.fromkeys(["", ".txt", ".md"], ("text", LARGEST_TEXT_BYTES, decoded)),
    **dict.fromkeys([".csv", ".tsv"], ("a table", LARGEST_DOCUMENT_BYTES, _table)),
    ".jsonl": ("JSON Lines with a 'text' on each", LARGEST_TEXT_BYTES, _json_lines),
    ".docx": ("a Word document", LARGEST_DOCUMENT_BYTES, _word),
    ".pdf": ("a PDF", LARGEST_DOCUMENT_BYTES, _pdf),
    **dict.fromkeys([".html", ".htm"], ("a web page", LARGEST_DOCUMENT_BYTES, _html)),
    **dict.fromkeys([".srt", ".vtt", ".scc", ".stl", ".ttml"], ("captions", LARGEST_CAPTIONS_BYTES, _captions)),
    ".mcc": ("captions", LARGEST_DOCUMENT_BYTES, _captions),
}
