"""The fleet page's nights, words and voices."""

from asyncio import to_thread
from typing import Literal

from sqlalchemy import Connection, delete, select

from decoder_core.adapter.adapter import Language
from firmware.sync.messages import Edit, Json, Message, Short, voice_digest
from firmware.voices.shelf import Shelf, names
from provisioning.night.summary import lines_of
from provisioning.server import dictionary, tables, voices
from provisioning.server.routes import Call, route

PLOTTED_NIGHTS = 365
MOST_SHOWN = 300


class Voice(Message):
    name: Short
    language: Language = "fr"


class Verdict(Message):
    written: Short
    status: Literal["active", "rejected"]


@route("GET", "/api/nights", "user")
async def nights(call: Call) -> Json:
    query = select(tables.nights).filter_by(organisation=call.organisation).order_by(tables.nights.c.id.desc())
    plotted = query.with_only_columns(tables.nights.c.day, tables.nights.c.steps["vocabulary"]).limit(PLOTTED_NIGHTS)
    # The newest night may not have reached its last step.
    rows, counts = await call.read(lambda db: (db.execute(query.limit(2)).all(), db.execute(plotted).all()))
    return {
        "last": rows and {"day": str(rows[0].day), "ended": rows[0].ended},
        "lines": [line for each in rows[:1] for step in each.steps.items() for line in lines_of(*step)],
        "errors": next((each.steps["errors"].get("respeakers", {}) for each in rows if "errors" in each.steps), {}),
        "unknown": [{"day": str(day), **step.get("unknown", {})} for day, step in counts[::-1] if step],
    }


@route("GET", "/api/words", "user")
async def proposed_words(call: Call) -> Json:
    def read(db: Connection) -> Json:
        proposed = dictionary.listed(db, call.organisation, tables.words.c.status == "proposed").values()
        newest = sorted(proposed, key=lambda entry: str(entry.added), reverse=True)[:MOST_SHOWN]
        lost = db.execute(select(tables.displaced).filter_by(organisation=call.organisation).limit(MOST_SHOWN))
        return {
            "count": len(proposed),
            "proposed": [
                {"written": each.written, "topics": each.topics, "origin": each.origin, "added": str(each.added or "")}
                for each in newest
            ],
            "displaced": [{"number": each.id, "written": each.written, "what": each.what} for each in lost],
        }

    return await call.read(read)


@route("POST", "/api/words", "user")
async def judge_word(call: Call) -> None:
    given = await call.body(Verdict)

    def write(db: Connection) -> None:
        for entry in dictionary.listed(db, call.organisation, tables.words.c.key == given.written.lower()).values():
            dictionary.edit(db, call.organisation, [Edit(was=entry, now=entry._replace(status=given.status))])

    await call.write(write)


@route("DELETE", r"/api/displaced/{number:\d{1,9}}", "user")
async def dismiss(call: Call) -> None:
    number = int(call.request.match_info["number"])
    await call.write(
        lambda db: db.execute(delete(tables.displaced).filter_by(organisation=call.organisation, id=number))
    )


@route("GET", "/api/voices", "user")
async def list_voices(call: Call) -> list[Json]:
    home = call.fleet.folder_of(call.organisation)
    return await to_thread(lambda: [{"name": name, "minutes": Shelf(home, name).minutes()} for name in names(home)])


@route("POST", "/api/voices/rollback", "user")
async def roll_back_voice(call: Call) -> None:
    given = await call.body(Voice)
    await to_thread(voices.roll_back, call.fleet, call.organisation, given.name, given.language)


@route("DELETE", "/api/voices", "user")
async def delete_voice(call: Call) -> None:
    await to_thread(voices.forget, call.fleet, call.organisation, voice_digest(call.query(Voice).name))
