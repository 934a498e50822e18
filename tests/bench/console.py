"""The console's speed, what an audience costs the air, and a hundred handovers."""

import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace

import numpy as np
from playwright.sync_api import sync_playwright

from firmware.store.database import open_for_writing
from tests.bench.report import table, target
from tests.bench.streams import sources
from tests.bench.systems import ours
from tests.helpers import wait_until
from tests.rig.box import PASSWORD, Client, RunningBox
from tests.rig.pair import aired_words, faults_at_joins, hand_over, paired
from tests.rig.sockets import LiveSocket
from tests.scoring import score
from tests.speech import silence

PHONES = 300
SPEECH_S = 30
HANDOVERS = 100
WORDS_IN_THREE_HOURS = 180 * 160
AUDIENCE = """
import asyncio, sys, aiohttp
async def watch(session):
    async for _ in (await session.get(sys.argv[1])).content:
        pass
async def main():
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0, ssl=False)) as session:
        await asyncio.gather(*(watch(session) for _ in range(int(sys.argv[2]))))
asyncio.run(main())
"""
NOTE_CHANGES = """() => {
  window.changes = [];
  const note = () => requestAnimationFrame(() => changes.push(performance.timeOrigin + performance.now()));
  new MutationObserver(note).observe(document.querySelector("[role=log]"), { subtree: true, childList: true });
}"""


@contextmanager
def signed_in(box):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(locale="en-CA")
        Client(box, "Marie")("PUT", "/api/consent", {"may_record": False})
        page.goto(box.url)
        page.locator("[name=name]").fill("Marie")
        page.locator("[name=password]").fill(PASSWORD)
        page.keyboard.press("Enter")
        page.locator(".desk").wait_for()
        yield page


def settled(box):
    """Once it has loaded its other topics."""
    time.sleep(6)
    box.ask("on-air")


def speak(box, stream, wait=time.sleep):
    box.say(np.concatenate([stream.samples, silence(2.5)]))
    wait(stream.seconds + 3)


def to_the_browser(box, page, stream):
    """From the box's taking a word from the decoder to the frame that shows it."""
    page.evaluate(NOTE_CHANGES)
    with LiveSocket(f"{box.url}/api/live", Client(box, "Luc").headers) as live:
        speak(box, stream, lambda seconds: page.wait_for_timeout(1000 * seconds))
    shown = np.array(page.evaluate("changes")) / 1000 - (time.time() - time.monotonic())
    final = [message["at_s"] for message in live.of_kind("captions")]
    return 1000 * (shown[np.searchsorted(shown, final)] - final)


def opening_s(box, page):
    now, words = time.time() + 5, " ".join(sources()["fr moteu"].texts).split()
    with closing(open_for_writing(box.home / "as-aired.sqlite3")) as log, log:
        log.execute("UPDATE aired SET kind = 'erased'")
        log.execute("DELETE FROM events")
        log.execute("INSERT INTO events VALUES (NULL, ?, 1, 'On air, by the schedule.')", [now - 3 * 3600])
        rows = [
            (now - 10 - 3 * 3600 * (1 - at / WORDS_IN_THREE_HOURS) + 10, words[at % len(words)])
            for at in range(WORDS_IN_THREE_HOURS)
        ]
        log.executemany(
            "INSERT INTO aired VALUES (NULL, ?, 1, 'port', 'word', ?, 'fr', 'speech', 'Marie', 1, 'sent', 0.9, 0.3)",
            rows,
        )
    started = time.monotonic()
    page.get_by_role("link", name="After").click()
    page.locator(".word").first.wait_for()
    page.evaluate("new Promise(requestAnimationFrame)")
    seconds = time.monotonic() - started
    assert page.locator(".paragraph").count() > 300
    return seconds


@contextmanager
def watching(client, phones):
    """One of them stops reading."""
    address = client("GET", "/api/events")["current"]["address"] + "/live"
    with ExitStack() as stack:
        for count in (phones - 1, 1) if phones else ():
            command = ["nice", sys.executable, "-c", AUDIENCE, address, str(count)]
            audience = stack.enter_context(subprocess.Popen(command))
            stack.callback(audience.kill)
        wait_until(lambda: client("GET", "/api/events")["current"]["phones"] == phones)
        if phones:
            audience.send_signal(signal.SIGSTOP)
        yield
        assert client("GET", "/api/events")["current"]["phones"] >= phones - 1


def delays_on_air(stream):
    """Each word's, from its end as the recogniser timed it to its last byte: alone and watched, in turn."""
    delays, seen = {0: [], PHONES: []}, 0
    with RunningBox(console="0.0.0.0:0") as box:
        marie = Client(box, "Marie")
        marie("POST", "/api/events", {"name": "Bench"})
        marie("PATCH", "/api/events/current", {"audience": True})
        settled(box)
        for phones in (0, PHONES, PHONES, 0):
            with watching(marie, phones):
                speak(box, stream)
            new = box.logged("SELECT delay_s FROM aired WHERE kind = 'word' ORDER BY id")[seen:]
            delays[phones] += [delay for (delay,) in new]
            seen += len(new)
    return map(np.array, delays.values())


def report(_options):
    stream = sources()["fr Canadian voice"].first(SPEECH_S)
    with RunningBox() as box, signed_in(box) as page:
        settled(box)
        shown_ms = to_the_browser(box, page, stream)
        box.ask("off-air")
        time.sleep(3)
        opened_s = opening_s(box, page)
    alone, watched = delays_on_air(stream)
    table(
        "Delay on air, s",
        ["Phones", "Words", "Mean"],
        [[count, len(each), f"{each.mean():.3f}"] for count, each in [(0, alone), (PHONES, watched)]],
    )
    target(
        f"From a final word to the browser, worst of {len(shown_ms)} (median {np.median(shown_ms):.0f}), ms",
        shown_ms.max(),
        100,
        0,
    )
    target("Delay on air added by 300 phones, one stalled, ms", 1000 * (watched.mean() - alone.mean()), 50, 0)
    target("Opening a three-hour transcript, s", opened_s, 1, 2)


def report_handovers(options):
    stream, lag_s = sources()["fr Canadian voice"].first(3.1 * HANDOVERS), 0.13
    with paired() as (host, guest, _):
        during_speech = hand_over(host, guest, stream, HANDOVERS, lag_s)
        aired = aired_words(host)
    alone = [
        ours(replace(stream, samples=np.concatenate([silence(lead_s), stream.samples])), options.delay).text
        for lead_s in (0, lag_s)
    ]
    lost, added = faults_at_joins(aired, stream.texts, alone)
    percents = [
        f"{score(stream.texts, text, 'fr').percent:.1f}" for text in (" ".join(word for word, _ in aired), *alone)
    ]
    header = [
        "Handovers in speech",
        "Words",
        "Lost at a join",
        "Added at a join",
        "Word errors, %",
        "Each box alone, %",
    ]
    table(
        "Handovers",
        header,
        [[during_speech, len(aired), len(lost), len(added), percents[0], " and ".join(percents[1:])]],
    )
    print(*lost, *added, sep="\n", file=sys.stderr)
    target("Words lost or added in 100 handovers", len(lost) + len(added), 0, 0)
