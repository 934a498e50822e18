"""`captionbox log` and `captionbox report`."""

import math
import sys
from datetime import datetime, timedelta
from itertools import chain, islice
from pathlib import Path
from zoneinfo import ZoneInfo

from firmware.errors import BoxError
from firmware.report.markup import Wording
from firmware.report.page import page
from firmware.report.report import gathered
from firmware.settings import Settings
from firmware.store import export
from firmware.store.home import home
from firmware.transcripts.output import check_destination, write_text
from firmware.words.documents import text_of


def export_log(start: str | None, end: str | None, zone_name: str | None, out: Path | None) -> None:
    zone = export.zone_named(zone_name)
    first, last = _span(start, end, zone)
    if out:
        check_destination(out, export.FORMATS)
    with export.reading_log(home()) as connection:
        rows = export.rows_between(connection, first, last, zone)
        if first_row := next(rows, None):
            rows = chain([first_row], rows)
        else:  # a wrong date must not pass for time off air
            before = connection.execute("SELECT max(at) FROM events WHERE at < ?", [first]).fetchone()[0]
            event = islice(export.rows_between(connection, before, first, zone), 1) if before else ()
            said = "".join(f" The last event before it: {line}" for line in export.plain_text(event))
            print(f"Nothing was logged then.{said.rstrip()}", file=sys.stderr)
        if out:
            write_text(out, export.FORMATS[out.suffix.lower()](rows))
        else:
            sys.stdout.writelines(export.plain_text(rows))
            sys.stdout.flush()


def write_report(
    times: tuple[str, str],
    zone_name: str | None,
    out: Path,
    output: str | None,
    verbatim: Path | None,
    language: str | None,
    settings: Settings,
) -> None:
    zone = export.zone_named(zone_name)
    span = _span(*times, zone)
    if span[0] < 0:
        raise BoxError("--from is before 1970. Check it.")
    check_destination(out, [".html"], source=verbatim)
    report = gathered(home(), span, output, text_of(verbatim) if verbatim else None, settings)
    write_text(out, [page(report, Wording(language or report.language, zone))])


def _span(start: str | None, end: str | None, zone: ZoneInfo | None) -> tuple[float, float]:
    first, last = _unix_s(start, zone) if start else -math.inf, _unix_s(end, zone, is_end=True) if end else math.inf
    if first >= last:
        raise BoxError("--to is not after --from. Check them.")
    return first, last


def _unix_s(text: str, zone: ZoneInfo | None, *, is_end: bool = False) -> float:
    """In the hour that autumn repeats, the span is taken at its widest."""
    try:
        moment = datetime.fromisoformat(text.strip())
        if is_end and len(text.strip()) <= len("2027-01-31"):
            moment += timedelta(days=1)
        return moment.replace(tzinfo=moment.tzinfo or zone, fold=is_end).timestamp()
    except (ValueError, OverflowError) as error:
        raise BoxError(f"Cannot read the time '{text}'. Write it year first, as 2027-01-31 18:00.") from error
