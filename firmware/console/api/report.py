"""The compliance report."""

import asyncio
from pathlib import Path
from typing import Literal, Self

from aiohttp import web
from pydantic import BaseModel, Field, model_validator

from firmware.console.routes import Call, route
from firmware.errors import BoxError
from firmware.report.markup import Wording
from firmware.report.page import page
from firmware.report.report import gathered
from firmware.store.export import zone_named
from firmware.web import RefusalError, download
from firmware.words import documents

LONGEST_REPORT_DAYS = 31
_reporting = asyncio.Lock()  # one at a time, for the box may be on air


class ReportAsked(BaseModel, allow_inf_nan=False):
    start: float = Field(ge=0)
    end: float
    language: Literal["fr", "en"] | None = None
    zone: str | None = Field(default=None, max_length=64)
    output: str | None = Field(default=None, max_length=300)
    name: str | None = Field(default=None, max_length=300)  # of the verbatim transcript, which is the body

    @model_validator(mode="after")
    def _is_short(self) -> Self:
        if not 0 < self.end - self.start <= LONGEST_REPORT_DAYS * 86_400 + 3600:
            raise ValueError(f"give a span of up to {LONGEST_REPORT_DAYS} days, or use 'captionbox report'")
        return self


@route("POST", "/api/report", "prepare")
async def make_report(call: Call) -> web.Response:
    asked, console = call.query(ReportAsked), call.console
    zone, content = zone_named(asked.zone), await call.content()

    def made() -> bytes:
        verbatim = documents.text_in(content, Path(asked.name)) if asked.name else None
        report = gathered(console.home, (asked.start, asked.end), asked.output, verbatim, console.settings())
        return page(report, Wording(asked.language or report.language, zone)).encode()

    if asked.name and not documents.is_readable(Path(asked.name)):
        raise BoxError("Cannot tell how to read that transcript. Save it as text, Word or PDF.")
    if _reporting.locked():
        raise RefusalError(429, "Another report is being made. Try again in a moment.")
    async with _reporting:
        return download(await asyncio.to_thread(made), "report.html")
