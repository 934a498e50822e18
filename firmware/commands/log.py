"""`captionbox log`."""

import math
import sqlite3
import sys
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from firmware.errors import BoxError
from firmware.store import export
from firmware.store.database import open_for_reading
from firmware.store.home import LOG, home
from firmware.transcripts.output import check_destination, write_text


def export_log(start: str | None, end: str | None, zone_name: str | None, out: Path | None) -> None:
    try:
        zone = ZoneInfo(zone_name) if zone_name else None
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise BoxError(f"There is no time zone '{zone_name}'. Write it as America/Montreal.") from error
    first, last = _unix_s(start, zone) if start else -math.inf, _unix_s(end, zone, is_end=True) if end else math.inf
    if first >= last:
        raise BoxError("--to is not after --from. Check them.")
    if out:
        check_destination(out, export.FORMATS)
    try:
        with closing(open_for_reading(home() / LOG)) as connection:
            rows = export.rows_between(connection, first, last, zone)
            if out:
                write_text(out, export.FORMATS[out.suffix.lower()](rows))
            else:
                sys.stdout.writelines(export.plain_text(rows))
                sys.stdout.flush()
    except sqlite3.Error as error:
        raise BoxError(f"Cannot read {home() / LOG} ({error}). Check who owns it, and the disk.") from error


def _unix_s(text: str, zone: ZoneInfo | None, *, is_end: bool = False) -> float:
    """In the hour that autumn repeats, the span is taken at its widest."""
    try:
        moment = datetime.fromisoformat(text.strip())
        if is_end and len(text.strip()) <= len("2027-01-31"):
            moment += timedelta(days=1)
        return moment.replace(tzinfo=moment.tzinfo or zone, fold=is_end).timestamp()
    except (ValueError, OverflowError) as error:
        raise BoxError(f"Cannot read the time '{text}'. Write it year first, as 2027-01-31 18:00.") from error
