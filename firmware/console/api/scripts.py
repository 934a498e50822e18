"""Topics, and the scripts that adapt them."""

import asyncio
import re
from collections.abc import Iterable

from pydantic import BaseModel

from firmware.console import events
from firmware.console.box import Json
from firmware.console.routes import Call, Which, route
from firmware.console.state import Console
from firmware.console.uploads import Upload, as_file
from firmware.control.actions import LONGEST_TEXT
from firmware.errors import BoxError
from firmware.store.console import console_store
from firmware.web import RefusalError
from firmware.words.dictionary import opened
from firmware.words.documents import text_of
from firmware.words.fields import details
from firmware.words.teaching import forget_script, teaching
from firmware.words.topic_models import MOST_SCRIPT_CHARACTERS

MOST_SCRIPTS = 50
ROSTERS = (".csv", ".tsv")  # whose columns matter


class Topic(BaseModel):
    name: str


@route("POST", "/api/topics", "prepare")
async def add_topic(call: Call) -> Json:
    names = details(topics=(await call.body(Topic)).name).topics
    if len(names) != 1:
        raise BoxError("Give the topic one name.")

    def save() -> None:
        with opened(call.console.home, to_change=True) as dictionary:
            dictionary.add_topic(names[0])
            dictionary.topics()

    await call.edit(save)
    return {"name": names[0]}


@route("POST", "/api/scripts", "prepare")
async def add_script(call: Call) -> Json:
    given, content, home = call.query(Upload), await call.content(), call.console.home
    word_class = details(word_class=given.word_class).word_class
    if not given.topic:
        raise BoxError("Choose a topic first: a script adapts it.")

    def save() -> Json:
        with console_store(home) as store:
            (number,) = store.execute("SELECT coalesce(max(id), 0) + 1 FROM scripts").fetchone()
        with as_file(given.name, content) as path:
            text = text_of(path)
            path = path.rename(path.with_name(_mark(number) + path.name))
            if not (word_class and path.suffix.lower() in ROSTERS):  # a long PDF is slow to read, so once is enough
                (path := path.with_name(f"{path.name}.txt")).write_text(text, "utf-8")
            with teaching(home, given.topic, given.language) as teacher:
                new, event = teacher.prepare([path], word_class, events.origin_at(home, "script")), events.at(home)
        with console_store(home) as store:
            row = [number, event and event.id, given.name, text[:MOST_SCRIPT_CHARACTERS]]
            store.execute("INSERT INTO scripts VALUES (?, ?, ?, ?)", row)
            store.execute("DELETE FROM scripts WHERE id <= ? - ?", [number, MOST_SCRIPTS])
        return {"id": number, "proposed": [entry.written for entry in new]}

    return await call.edit(save)


@route("GET", "/api/scripts", "prepare")
async def list_scripts(call: Call) -> list[Json]:
    with console_store(call.console.home) as store:
        return [dict(row) for row in store.execute("SELECT id, name FROM scripts ORDER BY id DESC")]


@route("GET", "/api/scripts/{id}", "prepare")
async def script_lines(call: Call) -> list[str]:
    with console_store(call.console.home) as store:
        if not (row := store.execute("SELECT text FROM scripts WHERE id = ?", [call.query(Which).id]).fetchone()):
            raise RefusalError(404, "There is no such script.")
    return await asyncio.to_thread(lines_of, row["text"])


@route("DELETE", "/api/scripts/{id}", "prepare")
async def remove_script(call: Call) -> None:
    number = call.query(Which).id
    await call.edit(lambda: forget_script(call.console.home, _mark(number)))
    with console_store(call.console.home) as store:
        store.execute("DELETE FROM scripts WHERE id = ?", [number])
    await stop_following(call.console, [number])


def _mark(number: int) -> str:
    """What begins a script's name in the dictionary. Two scripts may have the same name."""
    return f"#{number} "


async def stop_following(console: Console, removed: Iterable[int]) -> None:
    if console.box.status.get("script") in [str(number) for number in removed]:
        await console.box.ask("script")


def lines_of(text: str) -> list[str]:
    """A sentence each, short enough to send as one action."""
    sentences = re.split(r"\n|(?<=[^A-Z][.?!])\s++(?![a-zà-ÿ»])", re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text))
    line = rf"\S.{{0,{LONGEST_TEXT // 2}}}(?:\s|$)|\S{{1,80}}"
    return [part.strip() for each in sentences for part in re.findall(line, each)]
