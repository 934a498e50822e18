"""CSV that a spreadsheet opens as text, and never runs."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

_FORMULA_STARTS = tuple("=+-@\t\r")


def csv_lines(header: Sequence[str], rows: Iterable[Iterable[object]]) -> Iterator[str]:
    yield "\ufeff" + ",".join(header) + "\r\n"  # the mark tells Excel that it is UTF-8
    for row in rows:
        line = io.StringIO()
        csv.writer(line).writerow(never_run(cell) if isinstance(cell, str) else cell for cell in row)
        yield line.getvalue()


def never_run(cell: str) -> str:
    return f"'{cell}" if _would_run(cell) else cell


def typed(cell: str) -> str:
    """A cell as it was before it was made safe."""
    return cell[1:] if cell.startswith("'") and _would_run(cell) else cell


def _would_run(cell: str) -> bool:
    return cell.lstrip("'").startswith(_FORMULA_STARTS)
