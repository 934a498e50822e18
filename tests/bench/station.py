"""A box and a server as a month of use leaves them, or `size` times that. All is drawn, by seed, from the news."""

import random
import time
from contextlib import closing, contextmanager
from datetime import date, timedelta
from functools import cache

from sqlalchemy import insert

from decoder_core.adapter.adapter import Adapter
from decoder_core.voices.profile import Profile
from decoder_core.words.entry import Entry
from firmware.console.accounts import Accounts
from firmware.repeats import jobs
from firmware.store.console import console_store
from firmware.store.database import open_for_writing
from firmware.store.home import LOG, RECORDINGS, made_home
from firmware.sync.messages import AiredWord, Report
from firmware.voices.shelf import Shelf
from firmware.words.dictionary import Material, opened
from provisioning.server import aired, dictionary, tables
from tests.bench.name_lists import news, news_names
from tests.helpers import write_wav
from tests.rig.fleet import RunningServer
from tests.speech import silence

SIZES = (1, 10)
DAYS, ENTRIES, SCRIPTS, SCRIPT_WORDS, VOICES, BOXES = 30, 2000, 20, 1000, 2, 50
DAY_S, PROGRAMME_S, PROGRAMME_WORDS = 86_400, 2 * 3600, 120 * 160
WORDS_FROM_A_BOX = 1000
YESTERDAY = (time.time() // DAY_S - 1) * DAY_S  # when the last programme began


@cache
def _news_words():
    return " ".join(row["text"] for row in news("fr")).split()


def text(words, seed):
    first = random.Random(seed).randrange(len(_news_words()) - words)
    return " ".join(_news_words()[first : first + words])


def names(count, seed):
    """First names and surnames, paired at random."""
    rng, real, made = random.Random(seed), [name.split() for name in news_names() if name.count(" ") == 1], {}
    while len(made) < count:
        name = f"{rng.choice(real)[0]} {rng.choice(real)[1]}"
        made[name.lower()] = name
    return list(made.values())


def give_a_voice(home, name):
    Shelf(home, name).add_profile("fr", Profile(Adapter.load().weights("fr"), frozenset(), 40))


def _entries(size):
    return [
        Entry(name, status="active" if number % 10 else "proposed", added=date.today())
        for number, name in enumerate(names(ENTRIES * size, "dictionary"))
    ]


def _fill_log(home, days):
    """A programme a day. Only the last five minutes of sound are there."""
    words = list(enumerate(text(PROGRAMME_WORDS, "aired").split()))
    with closing(open_for_writing(home / LOG)) as log, log:
        log.execute("CREATE TEMP TABLE programme (at, text)")
        log.executemany("INSERT INTO programme VALUES (?, ?)", [(at * PROGRAMME_S / len(words), w) for at, w in words])
        for start in (YESTERDAY - DAY_S * ago for ago in reversed(range(days))):
            row = "NULL, ? + at, 1, '/dev/ttyUSB0', 'word', text, 'fr', 'speech', 'Marie', 1.2, 'sent', 0.9, 0.3"
            log.execute(f"INSERT INTO aired SELECT {row} FROM programme", [start + 2])
            changes = [(start, "On air, by the schedule."), (start + PROGRAMME_S + 5, "Off air, by the schedule.")]
            log.executemany("INSERT INTO events VALUES (NULL, ?, 1, ?)", changes)
            recordings = [(start + at, f"{start + at:.0f}.wav") for at in range(0, PROGRAMME_S, 300)]
            log.executemany("INSERT INTO recordings VALUES (NULL, ?, 1, 'Marie', ?)", recordings)
    write_wav(home / RECORDINGS / recordings[-1][1], silence(300))


def fill_home(home, size):
    _fill_log(made_home(home), DAYS * size)
    scripts = [(f"{number}.txt", text(SCRIPT_WORDS, number)) for number in range(SCRIPTS * size)]
    with opened(home, to_change=True) as own, console_store(home) as store:
        own.add(_entries(size))
        for name, script in scripts:
            own.add_material(Material("world", "fr", "script", "script", name, str(date.today()), script))
        store.executemany("INSERT INTO scripts VALUES (NULL, NULL, ?, ?)", scripts)
    for number in range(VOICES * size):
        give_a_voice(home, f"Voice {number}" if number else "Marie")
        Accounts(home).add_token(f"Monitor {number}", "monitor")
    for number in range(VOICES * size - 1):  # the box keeps 20, and one more is uploaded
        jobs.Job(name="a.wav", language="fr", state="done").save(folder := jobs.new_folder(home))
        (folder / f"{jobs.CAPTIONS}.txt").write_text(text(PROGRAMME_WORDS, number))


@contextmanager
def used_server(size):
    """Yields its organisation, `Ours`."""
    report = Report(version="0.1.0", release=1).model_dump()
    words = [
        AiredWord(number=at, output="a", text=word, start=YESTERDAY + at, end=0, language="fr", respeaker="Marie")
        for at, word in enumerate(text(WORDS_FROM_A_BOX, "aired").split())
    ]
    curve = [{"day": str(date.today() - timedelta(ago)), "percent": 2.0} for ago in range(DAYS)]
    steps = {"errors": {"respeakers": {f"Voice {number}": curve for number in range(VOICES * size)}}}
    with RunningServer('night_at = "off"') as server:
        ours = server.organisation("Ours")
        ours.token()
        for number in range(VOICES * size):
            give_a_voice(ours.publisher.home, f"Anne{number}")
        with server.fleet.writing() as db:
            dictionary.put(db, ours.id, {entry.written.lower(): entry for entry in _entries(size)})
            for number in range(1, BOXES * size + 1):
                box = {"site": 1, "name": f"Box {number}", "key": str(number), "heard": time.time(), "report": report}
                db.execute(insert(tables.boxes).values(organisation=ours.id, **box))
                aired.add(db, number, words)
            nights = [{"day": date.today() - timedelta(ago), "steps": steps, "ended": 0} for ago in range(DAYS * size)]
            db.execute(insert(tables.nights).values(organisation=ours.id), nights[::-1])
        yield ours
