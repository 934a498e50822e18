"""The dictionary."""

import asyncio
import re
import subprocess
from typing import Literal

from aiohttp import web
from pydantic import BaseModel, Field

from decoder_core.adapter.adapter import Language
from decoder_core.words.entry import Entry, Status
from decoder_core.words.espeak import VOICES
from decoder_core.words.spelling import unaccented
from firmware.console import events
from firmware.console.box import Json
from firmware.console.routes import Call, route
from firmware.console.uploads import Upload, as_file
from firmware.web import download
from firmware.words.dictionary import opened
from firmware.words.fields import checked, details, fields_of, with_defaults
from firmware.words.list_file import read_list, spreadsheet
from firmware.words.sound_cache import forget_sounds

MOST_SHOWN = 200


class Search(BaseModel):
    text: str = ""


class Fields(BaseModel):
    written: str
    sounds_like: str = ""
    pronunciation: str = ""
    language: str = ""
    topics: str = ""
    word_class: str = ""
    replaces: str = ""  # the written form before this edit


class Decision(BaseModel):
    words: list[str] = Field(max_length=5000)
    status: Status | Literal["removed"]


class Saying(BaseModel):
    text: str = Field(min_length=1, max_length=200)
    language: Language


@route("GET", "/api/words", "prepare")
async def list_words(call: Call) -> Json:
    wanted, entries = unaccented(call.query(Search).text).lower(), await asyncio.to_thread(_entries, call)
    found = [
        entry for entry in reversed(entries) if wanted in unaccented(" ".join([entry.written, *entry.topics])).lower()
    ]
    shown = sorted(found, key=lambda entry: entry.status != "proposed")[:MOST_SHOWN]
    return {
        "count": len(found),
        "entries": [dict(zip(Entry._fields, fields_of(entry), strict=True)) for entry in shown],
    }


@route("PUT", "/api/words", "prepare")
async def save_word(call: Call) -> None:
    given, home = await call.body(Fields), call.console.home
    fields = given.model_dump(exclude={"replaces"}) | {
        "pronunciation": given.pronunciation.strip("/ ") and f"/{given.pronunciation}/"
    }
    entry = checked(fields | {"origin": events.origin_at(home, "user")})

    def save() -> None:
        with opened(home, to_change=True) as dictionary:
            dictionary.check_topics(entry.topics)
            if old := dictionary.find(given.replaces):
                dictionary.remove(old.written)
            dictionary.add([entry._replace(origin=old.origin, added=old.added, seen=old.seen) if old else entry])
            dictionary.activate(entry.written)

    await call.edit(save)


@route("POST", "/api/words/status", "prepare")
async def decide(call: Call) -> None:
    given = await call.body(Decision)

    def save() -> None:
        with opened(call.console.home, to_change=True) as dictionary:
            for entry in filter(None, map(dictionary.find, given.words)):
                if given.status == "removed":
                    dictionary.remove(entry.written)
                    forget_sounds(call.console.home)
                else:
                    dictionary.put(entry._replace(status=given.status))

    await call.edit(save)


@route("GET", "/api/words/sound", "prepare")
async def pronounce(call: Call) -> web.Response:
    given = call.query(Saying)
    command = ["espeak-ng", "-b1", "-s", "140", "-v", VOICES[given.language], "--stdin", "--stdout"]
    said = await call.edit(
        lambda: subprocess.run(
            command, input=re.sub(r"[^\w' -]", " ", given.text).encode(), capture_output=True, timeout=5, check=False
        )
    )
    return web.Response(body=said.stdout, content_type="audio/wav")


@route("GET", "/api/words.csv", "prepare")
async def export_words(call: Call) -> web.Response:
    return download(await asyncio.to_thread(lambda: "".join(spreadsheet(_entries(call))).encode()), "words.csv")


@route("POST", "/api/words/import", "prepare")
async def import_words(call: Call) -> Json:
    given, content, home = call.query(Upload), await call.content(), call.console.home
    defaults = details(topics=given.topic, word_class=given.word_class)

    def save() -> Json:
        with as_file(given.name, content) as path, opened(home, to_change=True) as dictionary:
            origin = events.origin_at(home, "")
            entries = [
                with_defaults(entry, defaults)._replace(origin=origin or entry.origin) for entry in read_list(path)
            ]
            return {"read": len(entries), "new": dictionary.add(entries)}

    return await call.edit(save)


def _entries(call: Call) -> list[Entry]:
    with opened(call.console.home) as dictionary:
        return dictionary.entries()
