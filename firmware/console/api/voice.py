"""A respeaker's own voice: adapting to it at the start of a shift, and deleting it."""

import asyncio
import json
import os
import sys
import tempfile
from pathlib import Path

from firmware.console.api.on_air import Attempt
from firmware.console.box import Json
from firmware.console.routes import Call, route
from firmware.errors import BoxError
from firmware.voices.forgetting import forget_everywhere
from firmware.voices.shelf import Shelf
from firmware.web import RefusalError

PATIENCE_S = 180


@route("GET", "/api/voice", "prepare")
async def read_voice(call: Call) -> Json:
    shelf = Shelf(call.console.home, call.caller.name)
    return await asyncio.to_thread(lambda: {"minutes": shelf.minutes(), "adapted_today": shelf.shift() is not None})


@route("POST", "/api/voice/shift", "prepare")
async def adapt_to_today(call: Call) -> Json:
    """In a process of its own, which gives back the network's memory when it ends."""
    script, console = (await call.body(Attempt)).script, call.console
    if not console.live.is_speaking(call.caller) or not console.live.reading:
        raise RefusalError(403, "Take a microphone, and read the practice text first.")
    if console.box.status["on_air"] or console.adapting.locked():
        raise BoxError("The box is on air, or is adapting already. Try again when it is free.")
    language = next(
        (each.content.language for each in console.live.practice if hasattr(each.content, "language")), "fr"
    )
    model = ["--model", console.started_with.model] if console.started_with and console.started_with.model else []
    async with console.adapting:
        with tempfile.TemporaryDirectory() as folder:
            (text := Path(folder, "text")).write_text(script, errors="replace")
            command = ["-m", "firmware", "voice", "shift", "--json", "--lang", language, *model]
            process = await asyncio.create_subprocess_exec(
                sys.executable,
                *map(str, [*command, "--", call.caller.name, "-", text]),
                stdin=-1,
                stdout=-1,
                stderr=-1,
                env=os.environ | {"CAPTIONBOX_HOME": str(console.home)},
            )
            try:
                answer, fault = await asyncio.wait_for(process.communicate(bytes(console.live.reading)), PATIENCE_S)
            finally:
                if process.returncode is None:
                    process.kill()
    if process.returncode:
        raise BoxError(fault.decode().strip().rpartition("captionbox: ")[2] or "Adapting failed. Try again.")
    return dict(json.loads(answer))


@route("DELETE", "/api/voice", "prepare")
async def delete_voice(call: Call) -> None:
    await call.edit(lambda: forget_everywhere(call.console.home, call.caller.name))
