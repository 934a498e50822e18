"""Captions for a recording: by the best passes, or from one of the scripts."""

import asyncio
import json
import os
import shutil
import sys
from pathlib import Path

from aiohttp import web
from pydantic import BaseModel, Field

from decoder_core.live.language_choice import Spoken
from firmware.console import events
from firmware.console.box import Json
from firmware.console.routes import Call, Which, route
from firmware.errors import BoxError
from firmware.repeats import jobs
from firmware.repeats.jobs import CAPTIONS, SCRIPT, Job
from firmware.store.console import console_store
from firmware.store.home import REPEATS
from firmware.transcripts.output import FORMATS
from firmware.web import BODY_PATIENCE_S, RefusalError, download

MOST_KEPT = 20
LARGEST_RECORDING_BYTES = 4_000_000_000
SPARE_BYTES = 1_000_000_000  # the as-aired log must never find the disk full
ON_AIR = "The box is on air, and this would slow it. Try again when it is off air."


class Recording(BaseModel):
    name: str = Field(pattern=r"^[^/\x00-\x1f]{1,100}$")
    language: Spoken
    programme: bool = False
    script: int | None = Field(default=None, ge=0, lt=1 << 62)
    rate: int | None = Field(default=None, ge=60, le=400)


class Wanted(Which):
    format: str


@route("GET", "/api/recordings", "prepare")
async def list_recordings(call: Call) -> list[Json]:
    def listed() -> list[Json]:
        return [
            {"id": int(folder.name), "formats": _formats(folder)}
            | job.model_dump(include={"name", "script", "state", "share", "message"})
            for folder, job in jobs.jobs(call.console.home)
        ]

    return await asyncio.to_thread(listed)


@route("POST", "/api/recordings", "prepare")
async def add_recording(call: Call) -> Json:
    given, console, size = call.query(Recording), call.console, call.request.content_length
    if not size:
        raise BoxError(f"{given.name} is empty, or its size was not sent. Choose it again.")
    if size > LARGEST_RECORDING_BYTES:
        raise RefusalError(413, f"That is over {LARGEST_RECORDING_BYTES // 10**9} GB. Give its sound track alone.")
    if size + SPARE_BYTES > shutil.disk_usage(console.home).free:
        raise BoxError("The box's disk has no room for that. Give its sound track alone.")
    if console.box.status.get("on_air"):
        raise BoxError(ON_AIR)
    if any(map(jobs.is_alive, (console.home / REPEATS).glob("*"))):
        raise BoxError("Another recording is being captioned. Wait for it, or remove it.")
    if len(list(jobs.jobs(console.home))) >= MOST_KEPT:
        raise BoxError(f"The box keeps {MOST_KEPT} repeats. Download the captions of one, then remove it.")
    if given.rate and given.script is None:
        raise BoxError("Only a script can be shortened. Choose one, or no reading rate.")
    script, event = _script(console.home, given.script), events.at(console.home)
    job = Job(
        name=given.name,
        language=given.language,
        topic=console.box.status.get("topic"),
        is_programme=given.programme,
        script=script[0] if script else None,
        words_a_minute=given.rate,
        event=event.id if event else None,
    )
    lock = jobs.lock(folder := jobs.new_folder(console.home))
    try:
        job.save(folder)
        if script:
            (folder / SCRIPT).write_text(script[1])
        await _receive(call, job.recording(folder))
        await _start(call, folder, lock)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    finally:
        os.close(lock)
    return {"id": int(folder.name)}


@route("GET", "/api/recordings/{id}", "prepare")
async def read_captions(call: Call) -> web.Response:
    given = call.query(Wanted)
    if given.format not in _formats(folder := call.console.home / REPEATS / str(given.id)):
        raise RefusalError(404, "There are no such captions.")
    content = await asyncio.to_thread((folder / f"{CAPTIONS}.{given.format}").read_bytes)
    return download(content, f"{Path(dict(jobs.jobs(call.console.home))[folder].name).stem}.{given.format}")


@route("DELETE", "/api/recordings/{id}", "prepare")
async def remove_recording(call: Call) -> None:
    folder = call.console.home / REPEATS / str(call.query(Which).id)
    await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)


def _formats(folder: Path) -> list[str]:
    return [suffix[1:] for suffix in FORMATS if (folder / f"{CAPTIONS}{suffix}").exists()]


def _script(home: Path, number: int | None) -> tuple[str, str] | None:
    if number is None:
        return None
    with console_store(home) as store:
        if not (row := store.execute("SELECT name, text FROM scripts WHERE id = ?", [number]).fetchone()):
            raise RefusalError(404, "There is no such script.")
    return row["name"], row["text"]


async def _receive(call: Call, path: Path) -> None:
    path.parent.mkdir()
    with path.open("wb") as file:
        while part := await asyncio.wait_for(call.request.content.readany(), BODY_PATIENCE_S):
            if call.console.box.status.get("on_air"):
                raise BoxError(ON_AIR)
            await asyncio.to_thread(file.write, part)


async def _start(call: Call, folder: Path, lock: int) -> None:
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "firmware.repeats", str(folder)),
        stdin=asyncio.subprocess.PIPE,
        pass_fds=[lock],
        env=os.environ | {"CAPTIONBOX_HOME": str(call.console.home), "OPENBLAS_NUM_THREADS": "1"},
    )
    if process.stdin:
        process.stdin.write(json.dumps({"config": str(call.console.config), "flags": call.console.flags}).encode())
        process.stdin.close()
