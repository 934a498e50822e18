"""A bench test's result, as a file."""

from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from decoder_core.files import replacing
from firmware.store.home import BENCH_REPORTS
from firmware.text_files import read_bytes
from firmware.unit.boot_file import host_name
from firmware.unit.stored import Version, parsed

LARGEST_REPORT_BYTES = 100_000


class SkippedError(Exception):
    """There is nothing here to check."""


class Check(BaseModel):
    check: str
    result: Literal["passed", "failed", "skipped"]
    detail: str

    def __str__(self) -> str:
        return f"{self.result.upper() if self.result == 'failed' else self.result:9}{self.check}: {self.detail}"


class BenchReport(BaseModel):
    version: Version = 1
    serial: str
    name: str
    firmware: str
    number: int  # of this unit's tests, since its clock may be wrong
    at: datetime
    checks: list[Check]

    @property
    def failures(self) -> list[Check]:
        return [each for each in self.checks if each.result == "failed"]

    def as_text(self) -> str:
        verdict = "FAILED" if self.failures else "passed"
        title = f"{self.serial} ({self.name}, {self.firmware}) {verdict} on {self.at:%Y-%m-%d %H:%M}."
        return "\n".join([title, *map(str, self.checks)])


def read_report(path: Path) -> BenchReport:
    content = read_bytes(path, LARGEST_REPORT_BYTES, "a bench report")
    return parsed(BenchReport, content, path, "is not a bench report, or is damaged. Copy it from its unit again.")


def last_report(home: Path) -> BenchReport | None:
    return max(map(read_report, (home / BENCH_REPORTS).glob("*.json")), key=lambda each: each.number, default=None)


def save_report(home: Path, report: BenchReport) -> Path:
    (home / BENCH_REPORTS).mkdir(exist_ok=True)
    with replacing(path := home / BENCH_REPORTS / f"{host_name(report.serial)}-{report.number}.json") as made:
        made.write_text(report.model_dump_json(indent=1), "utf-8")
    return path
