"""Status, actions, the live WebSocket, and practice."""

import asyncio
import base64
import time
from contextlib import suppress

from aiohttp import WSMsgType, web
from pydantic import BaseModel, Field, ValidationError
from rapidfuzz.distance import Levenshtein

from decoder_core.network.sizes import SAMPLE_RATE_HZ
from firmware.console.accounts import PEOPLE
from firmware.console.api.people import RECHECK_S, lasting_caller
from firmware.console.box import Json
from firmware.console.listener import Listener
from firmware.console.live import Visit
from firmware.console.routes import Call, route
from firmware.console.running_text import plain_text_of
from firmware.control import actions
from firmware.errors import BoxError
from firmware.house_style.matching import keys_of
from firmware.team.turn import is_new_word, start_of
from firmware.web import RefusalError

MOST_VISITS = 50
LARGEST_MESSAGE_BYTES = 2 * SAMPLE_RATE_HZ
HEARTBEAT_S = 3.0
MOST_AUDIO_AHEAD_S = 3.0


class Order(BaseModel):
    action: actions.Action


class Wishes(BaseModel):
    microphone: bool = False
    programme: bool = False


class Attempt(BaseModel):
    script: str = Field(max_length=50_000)


@route("GET", "/api/status", "watch")
async def status(call: Call) -> Json:
    return await call.console.box.ask() | {"delay_s": call.console.live.delay_s}


@route("POST", "/api/actions", "operate")
async def act(call: Call) -> Json:
    action = (await call.body(Order)).action
    if action == "practice:on":
        call.console.live.start_practice()
    return await call.console.box.ask(
        action, call.console.seat_of(call.caller), "console" if call.caller.role in PEOPLE else "command"
    )


@route("POST", "/api/seat", "prepare")
async def sit_at_the_box(call: Call) -> None:
    present = {visit.caller.name for visit in call.console.live.visits.values()} - {call.caller.name}
    if call.console.seated and call.console.seated.name in present:
        raise BoxError(f"{call.console.seated.name} is at that microphone, and must leave it first.")
    call.console.seated = call.caller
    call.console.tell_seats()


@route("DELETE", "/api/seat", "prepare")
async def leave_the_box(call: Call) -> None:
    call.console.unseat(call.caller)


@route("POST", "/api/practice", "prepare")
async def score_practice(call: Call) -> Json:
    script, live = keys_of((await call.body(Attempt)).script), call.console.live
    if not live.is_speaking(call.caller):
        raise RefusalError(403, "That practice is not yours. Take a microphone first.")
    heard, words = keys_of(plain_text_of(live.practice)), [each for each in live.practice if is_new_word(each)]
    if not script or not words:
        raise BoxError("Nothing was heard." if script else "Give the text that you read, to score against.")
    runs = [
        {
            "tag": run.tag,
            "script": " ".join(script[run.src_start : run.src_end]),
            "heard": " ".join(heard[run.dest_start : run.dest_end]),
        }
        for run in Levenshtein.opcodes(script, heard)
    ]
    return {
        "accuracy": round(max(100 - 100 * Levenshtein.distance(script, heard) / len(script), 0), 1),
        "words_a_minute": round(60 * len(words) / max(words[-1].origin_s - start_of(words[0]), 1)),
        "runs": runs,
    }


@route("GET", "/api/live", "watch")
async def live_socket(call: Call) -> web.WebSocketResponse:
    console, socket = (
        call.console,
        web.WebSocketResponse(heartbeat=HEARTBEAT_S, max_msg_size=LARGEST_MESSAGE_BYTES, compress=False),
    )
    if len(console.live.visits) >= MOST_VISITS or not socket.can_prepare(call.request).ok:
        raise RefusalError(429, f"This is a WebSocket, for up to {MOST_VISITS} at once.")
    await socket.prepare(call.request)
    listener = Listener(
        call.request, lambda data: socket.send_str(data) if isinstance(data, str) else socket.send_bytes(data)
    )
    visit = Visit(call.caller)
    console.live.visits[listener] = visit
    console.live.greet(listener)
    console.tell_seats()
    watcher, heard_to_s = asyncio.create_task(_keep_checking(call, listener, visit)), 0.0
    try:
        async for message in socket:
            if message.type == WSMsgType.BINARY and visit.has_microphone:
                # Faster than speech, it would bury the decoder.
                if (heard_to_s := max(heard_to_s, time.monotonic())) < time.monotonic() + MOST_AUDIO_AHEAD_S:
                    heard_to_s += 0.9 * len(message.data) / 2 / SAMPLE_RATE_HZ
                    console.box.tell("voice", seat=visit.seat, data=base64.b64encode(message.data).decode())
            elif message.type == WSMsgType.TEXT and visit.caller.role in PEOPLE:
                with suppress(ValidationError):
                    _grant(call, visit, Wishes.model_validate_json(message.data))
    finally:
        watcher.cancel()
        listener.close()
        del console.live.visits[listener]
        console.tell_seats()
    return socket


def _grant(call: Call, visit: Visit, wishes: Wishes) -> None:
    for other in call.console.live.visits.values():  # a person has one microphone, in their latest tab
        other.has_microphone &= not (wishes.microphone and other.caller.name == visit.caller.name)
    visit.has_microphone, visit.hears_programme = wishes.microphone, wishes.programme
    call.console.tell_seats()


async def _keep_checking(call: Call, listener: Listener, visit: Visit) -> None:
    with suppress(BoxError):
        while caller := lasting_caller(call.console, call.request):
            if caller != visit.caller:
                visit.caller = caller
                call.console.tell_seats()
            with suppress(TimeoutError):
                await asyncio.wait_for(visit.recheck.wait(), RECHECK_S)
            visit.recheck.clear()
    listener.close()
