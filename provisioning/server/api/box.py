"""What a box may ask of the server."""

from asyncio import to_thread

from aiohttp import web
from pydantic import Field

from decoder_core.files import replacing
from firmware.settings_file import LARGEST_FILE_BYTES
from firmware.sync.messages import (
    LARGEST_MESSAGE_BYTES,
    Aired,
    Answer,
    Changes,
    Corrections,
    Edits,
    Joining,
    Message,
    Reply,
    Report,
    Revocations,
    Short,
    Welcome,
)
from provisioning.server import aired, boxes, dictionary, revoking, voices
from provisioning.server.releases import Publisher
from provisioning.server.routes import Call, file_response, route

LARGEST_BUNDLE_BYTES = 5_000_000


class Recording(Message):
    respeaker: Short
    started: float = Field(ge=0, lt=1e11)


@route("POST", "/box/join", "anyone")
async def join(call: Call) -> Welcome:
    return await to_thread(boxes.welcome, call.fleet, await call.body(Joining))


@route("POST", "/box/report", "held box")
async def report(call: Call) -> Reply:
    return await to_thread(boxes.hear, call.fleet, call.organisation, call.box, await call.body(Report))


@route("POST", "/box/revocations", "held box")
async def take_back(call: Call) -> Revocations:
    given = await call.body(Revocations, LARGEST_MESSAGE_BYTES)
    return await call.write(lambda db: revoking.take_back(db, call.organisation, given))


@route("POST", r"/box/orders/{number:\d{1,9}}", "box")
async def answer(call: Call) -> None:
    outcome = (await call.body(Answer)).outcome
    await to_thread(boxes.answer, call.fleet, call.box, int(call.request.match_info["number"]), outcome)


@route("POST", "/box/bundle", "box")
async def bundle(call: Call) -> None:
    content = await call.content(LARGEST_BUNDLE_BYTES)
    with replacing(call.fleet.folder_of(call.organisation, "bundles") / f"{call.box}.zip") as made:
        made.write_bytes(content)


@route("POST", "/box/settings", "box")
async def save_settings(call: Call) -> None:
    content = await call.content(2 * LARGEST_FILE_BYTES)
    if (
        not (path := boxes.saved_settings(call.fleet, call.organisation, call.box)).exists()
        or content != path.read_bytes()
    ):
        with replacing(path) as made:
            made.write_bytes(content)


@route("GET", r"/box/metadata/{name:(\d+\.)?[a-z]+\.json}", "box")
async def metadata(call: Call) -> web.FileResponse:
    return file_response(Publisher(call.fleet, call.organisation).repository.metadata / call.request.match_info["name"])


@route("GET", "/box/files/{name:[0-9a-f]{64}}", "box")
async def signed_file(call: Call) -> web.FileResponse:
    return file_response(Publisher(call.fleet, call.organisation).path_of(call.request.match_info["name"]))


@route("POST", "/box/words", "box")
async def words(call: Call) -> Changes:
    given = await call.body(Edits, LARGEST_MESSAGE_BYTES)
    keys = await call.write(lambda db: dictionary.edit(db, call.organisation, given.edits)) if given.edits else []
    return await call.read(lambda db: dictionary.changes_since(db, call.organisation, given.since, keys))


@route("POST", "/box/aired", "box")
async def add_aired(call: Call) -> None:
    given = await call.body(Aired, LARGEST_MESSAGE_BYTES)
    await call.write(lambda db: aired.add(db, call.box, given.words))


@route("POST", "/box/corrections", "box")
async def correct(call: Call) -> None:
    given = await call.body(Corrections, LARGEST_MESSAGE_BYTES)
    await call.write(lambda db: aired.correct(db, call.box, given))


@route("POST", "/box/recordings", "box")
async def recording(call: Call) -> None:
    given = call.query(Recording)
    await to_thread(
        voices.receive, call.fleet, call.organisation, call.box, given.respeaker, given.started, await call.content()
    )


@route("DELETE", "/box/voices/{digest:[0-9a-f]{32}}", "box")
async def forget_voice(call: Call) -> None:
    await to_thread(voices.forget, call.fleet, call.organisation, call.request.match_info["digest"])
