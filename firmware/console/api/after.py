"""Transcripts, their sound, corrections and export."""

import asyncio
import time
from collections.abc import Iterator
from typing import Self

from aiohttp import web
from pydantic import BaseModel, Field, model_validator

from decoder_core.live.words import Word
from firmware.console import corrections, events, transcript
from firmware.console.box import Json
from firmware.console.routes import Call, Which, route
from firmware.console.transcript import Spoken
from firmware.errors import BoxError
from firmware.transcripts.output import FORMATS, encoded
from firmware.web import RefusalError, download

LONGEST_SPAN_S = 24 * 3600
LONGEST_SOUND_S = 120


class Span(BaseModel, allow_inf_nan=False):
    start: float
    end: float
    format: str = "txt"
    name: str = Field(default="transcript", max_length=200)  # of the file, without its suffix

    @model_validator(mode="after")
    def _is_short(self) -> Self:
        if not 0 < self.end - self.start <= LONGEST_SPAN_S:
            raise ValueError("give a span of up to 24 hours")
        return self


class Correction(Which):
    text: str | None = Field(max_length=200, pattern=r"^[^\x00-\x1f]*$")  # None takes the correction back


@route("GET", "/api/programmes", "prepare")
async def list_programmes(call: Call) -> list[Json]:
    home, now = call.console.home, time.time()
    named = [{"name": each.name, "start": each.started, "end": min(each.ends, now)} for each in events.recent(home)]
    spans = [
        {"name": "", "start": start, "end": end}
        for start, end in await asyncio.to_thread(transcript.programmes, home, now)
    ]
    return sorted([*named, *spans], key=lambda each: -each["start"])


@route("GET", "/api/transcript", "prepare")
async def read_transcript(call: Call) -> Json:
    span = call.query(Span)
    return {
        "columns": Spoken._fields,
        "words": await asyncio.to_thread(transcript.words_between, call.console.home, span.start, span.end),
    }


@route("GET", "/api/transcript/export", "prepare")
async def export_transcript(call: Call) -> web.Response:
    span, console = call.query(Span), call.console
    if not (write := FORMATS.get(f".{span.format}")):
        raise BoxError(f"The formats are {', '.join(FORMATS)}.")

    def content() -> bytes:
        words = _corrected(transcript.words_between(console.home, span.start, span.end), span.start)
        return b"".join(encoded(write(words, console.captions)))

    return download(await asyncio.to_thread(content), f"{span.name}.{span.format}")


@route("GET", "/api/sound", "prepare")
async def read_sound(call: Call) -> web.Response:
    """Only the speaker's own: they agreed to be learnt from, not to be listened to."""
    if (span := call.query(Span)).end - span.start > LONGEST_SOUND_S:
        raise BoxError(f"Ask for up to {LONGEST_SOUND_S} s of sound.")
    if sound := await asyncio.to_thread(
        transcript.sound_between, call.console.home, span.start, span.end, call.caller.name
    ):
        return web.Response(body=sound, content_type="audio/wav")
    raise RefusalError(404, "There is no recording of your voice then.")


@route("PUT", "/api/corrections", "prepare")
async def correct(call: Call) -> Json:
    given = await call.body(Correction)
    names = await call.edit(lambda: corrections.save(call.console.home, given.id, given.text, call.caller.name))
    return {"proposed": names}


def _corrected(words: list[Spoken], from_s: float) -> Iterator[Word]:
    last_end = 0.0
    for word in words:
        texts = (word.text if word.corrected is None else word.corrected).split(" ")
        start, step_s = max(word.start - from_s, last_end), (word.end - word.start) / len(texts)
        for text in filter(None, texts):
            last_end, confidence = start + step_s, word.confidence if word.corrected is None else 1
            yield Word(text, start, last_end, confidence, last_end, "en" if word.language == "en" else "fr")
            start = last_end
