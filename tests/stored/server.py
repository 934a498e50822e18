"""The server's folder, and what it gives out: a backup, a stick, and the set that a box makes of that."""

import shutil
import tempfile
import tomllib
from contextlib import contextmanager
from datetime import date
from pathlib import Path

import numpy as np
from firmware.settings_file import load
from firmware.store import sets
from firmware.store.home import made_home
from firmware.sync import assembly, membership, messages
from firmware.sync.signed import Signed, fetched
from firmware.sync.sources import Stick as StickSource
from firmware.voices.shelf import Shelf
from provisioning.server import aired, backup, boxes, dictionary, people, revoking, tables, voices
from provisioning.server.fleet import Fleet
from provisioning.server.releases import Publisher
from provisioning.server.settings import FleetSettings
from provisioning.server.stick import write_stick
from sqlalchemy import insert, select

from tests.helpers import write_wav
from tests.stored import typed
from tests.stored.box import ENTRIES
from tests.stored.format import Format
from tests.stored.pretence import KEY, NOW, PASSWORD, SECRET

DAY = date(2026, 3, 2)
FILES = {"adapter.npz": b"an adapter", "topics/weather.fr.npz": b"a pack"}
# Only a night or the fleet page writes these.
ROWS = {
    "displaced": {"written": "Xhekaj", "what": "its class"},
    "seen": {"digest": "ab"},
    "sightings": {"language": "fr", "word": "gaspé", "topic": "weather", "day": DAY, "texts": 3},
    "nights": {"day": DAY, "steps": {"gather": {"texts": 1}}, "ended": NOW},
    "texts": {"digest": "ab", "source": "news.invalid", "language": "fr", "day": DAY, "baseline": True}
    | {"label": "weather", "topics": ["weather"], "night": DAY, "text": "Il neige\nà Gaspé."},
}
ON_A_STICK = FILES, {"xhekaj": ENTRIES[0], "côte-nord": ENTRIES[1]}, {"ab" * 16: NOW}
ON_A_SERVER = {
    "organisations": [("main", 1, 2)],
    "box": ("Gaspé 1", "Gaspé", NOW, "0.1.0", 1),
    "orders": [("restart", "Done.")],
    "aired": [(7, "Gaspé", NOW, NOW + 0.5, 1, "fr", "Zoé", False, "Percé")],
    "recordings": [(1, NOW, b"\0\0\0\x20\0\xc0")],
    "saved settings": 'lang = "fr"\n',
    "address": "127.0.0.1:8040",
    "signs in": True,
    "rows": ROWS,
    "signs": ON_A_STICK,
}


@contextmanager
def opened(folder):
    fleet = Fleet(folder)
    try:
        yield fleet
    finally:
        fleet.engine.dispose()


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@contextmanager
def in_use(folder, home):
    """A server with a row in each table, whose keys have been rotated once. `home` is that of its one box."""
    folder.mkdir(exist_ok=True)
    (folder / "fleet.toml").write_text('address = "127.0.0.1:8040"\n')
    with opened(folder) as fleet:
        publisher = Publisher(fleet, people.add_organisation(fleet, "main"))
        people.set_user(fleet, 1, "Zoé", PASSWORD)
        people.sign_in(fleet, "Zoé", PASSWORD)
        _, fingerprint = membership.parts_of(boxes.new_token(fleet, 1, "Gaspé"))
        welcome = boxes.welcome(fleet, messages.Joining(token=SECRET, key=KEY, name="Gaspé 1")).model_dump()
        membership.save(home, membership.Membership(url="", fingerprint=fingerprint, key=KEY, **welcome))
        boxes.hear(fleet, 1, 1, messages.Report(version="0.1.0", release=1))
        boxes.order(fleet, 1, 1, "restart")
        boxes.answer(fleet, 1, 1, "Done.")
        boxes.saved_settings(fleet, 1, 1).write_text('lang = "fr"\n')
        with scratch() as other:
            sound = write_wav(other / "a.wav", np.array([0, 0.25, -0.5])).read_bytes()
        voices.receive(fleet, 1, 1, "Zoé", NOW, sound)
        with fleet.writing() as db:
            dictionary.put(db, 1, ON_A_STICK[1])
            said = {"output": "/dev/ttyS0", "text": "Gaspé", "language": "fr", "respeaker": "Zoé"}
            aired.add(db, 1, [messages.AiredWord(number=7, start=NOW, end=NOW + 0.5, **said)])
            aired.correct(db, 1, messages.Corrections(since=0, texts={7: "Percé"}))
            for name, row in ROWS.items():
                db.execute(insert(tables.schema.tables[name]).values(organisation=1, **row))
        publisher.repository.rotate()
        publisher.release({path: publisher.store(content) for path, content in FILES.items()}, "A night")
        voices.forget(fleet, 1, "ab" * 16)
        yield fleet


def held_by(fleet, home):
    box = boxes.box_with(fleet, KEY, even_if_held=False)
    with fleet.reading() as db:
        orders = db.execute(select(tables.orders.c.kind, tables.orders.c.outcome)).all()
        rows = {
            name: db.execute(select(tables.schema.tables[name].c[*row])).one()._asdict() for name, row in ROWS.items()
        }
        said = aired.spoken(db, box.id)
    with scratch() as stick:
        write_stick(fleet, fleet.organisation("main"), stick)
        signed = on_stick(stick, home)
    received = voices.received(Shelf(fleet.folder_of(1), "Zoé"))
    return {
        "organisations": [(each.name, each.revision, each.stable) for each in fleet.organisations()],
        "box": (*boxes.name_and_site(fleet, 1, box.id), box.heard, box.report["version"], box.report["release"]),
        "orders": orders,
        "aired": said,
        "recordings": [(each.box, each.started, each.path.read_bytes()[44:]) for each in received],
        "saved settings": boxes.saved_settings(fleet, 1, box.id).read_text(),
        "address": fleet.settings.address,
        "signs in": bool(people.sign_in(fleet, "Zoé", PASSWORD)),
        "rows": rows,
        "signs": signed,
    }


def on_stick(folder, home):
    """As the box takes it: checked from its first root, and laid out as its current set."""
    member = membership.joined(made_home(home))
    source = StickSource(folder, member)
    signed = Signed(home / "sync/metadata", member.root, source, NOW)
    plan, words = (
        kind.model_validate_json(fetched(signed.target(name), assembly.files_folder(home), [source]).read_bytes())
        for kind, name in ((messages.Plan, messages.PLAN), (messages.Changes, messages.DICTIONARY))
    )
    sets.swap_to(home, assembly.assembled(home, *assembly.wanted(signed, plan, member.box), [source]))
    return in_set(home), words.entries, plan.forgotten


def in_set(home):
    found = sets.contents(sets.current(home))
    return {path: (sets.current(home) / path).read_bytes() for path in found.files} if found else {}


class Server(Format):
    """Its database, its keys and its signed repository."""

    defined_by, marked, holds = tables, "fleet/fleet.sqlite3", ON_A_SERVER
    version = 1 + len(tables.MIGRATIONS)

    def write(self, folder):
        with in_use(folder / "fleet", folder / "box"):
            pass

    def read(self, folder):
        with opened(folder / "fleet") as fleet, scratch() as home:
            membership.save(home, membership.joined(folder / "box"))
            return held_by(fleet, home)


class Backup(Format):
    defined_by, marked, holds, version = tables, "backup.zip", ON_A_SERVER, Server.version

    def write(self, folder):
        with scratch() as place, in_use(place, folder / "box") as fleet:
            backup.back_up(fleet, folder / self.marked)

    def read(self, folder):
        with scratch() as place, opened(place) as empty:
            backup.restore(empty, folder / self.marked)
            revoking.admit(empty, 1)
            with opened(place) as fleet:
                return held_by(fleet, folder / "box")


class Stick(Format):
    holds = ON_A_STICK

    def write(self, folder):
        with scratch() as place, in_use(place, folder / "box") as fleet:
            write_stick(fleet, fleet.organisation("main"), folder)

    def read(self, folder):
        return on_stick(folder, folder / "box")


class SetOfFiles(Format):
    defined_by, marked, holds, is_dispensable = sets.Contents, "sets/current/set.json", (FILES, 2), True

    def write(self, folder):
        with scratch() as place, scratch() as stick, in_use(place, folder) as fleet:
            write_stick(fleet, fleet.organisation("main"), stick)
            on_stick(stick, folder)
        shutil.rmtree(folder / "sync")  # python-tuf's own

    def read(self, folder):
        found = sets.contents(sets.current(folder))
        return in_set(folder), found and found.release


class ServerSettings(Format):
    holds = tomllib.loads(typed.FLEET_SETTINGS)

    def write(self, folder):
        (folder / "fleet.toml").write_text(typed.FLEET_SETTINGS, "utf-8")

    def read(self, folder):
        return load(FleetSettings, folder / "fleet.toml", {})
