"""Joining, the shared dictionary, roll-out, uploads, and who may see what: on SQLite and on PostgreSQL."""

import csv
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import insert, select, update

from decoder_core.words.entry import Entry
from firmware.captions.items import Caption
from firmware.console import events
from firmware.errors import BoxError
from firmware.settings_file import load
from firmware.store import sets
from firmware.store.as_aired import AsAired
from firmware.store.console import console_store
from firmware.store.home import LOG, RECORDINGS
from firmware.store.recorder import Recorder
from firmware.supervision.clock import Clock
from firmware.sync.joining import join
from firmware.sync.membership import joined
from firmware.sync.sources import Server
from firmware.voices.forgetting import forget_everywhere
from firmware.voices.shelf import Shelf, names
from firmware.words.dictionary import opened
from firmware.words.merging import merged
from provisioning.night.context import Night
from provisioning.night.gathering import gather
from provisioning.night.voices import train_voices
from provisioning.server import aired, app, backup, revoking, tables  # noqa: F401 - it declares the routes
from provisioning.server.fleet import Fleet
from provisioning.server.people import add_organisation
from provisioning.server.routes import ROUTES
from provisioning.server.settings import FleetSettings
from provisioning.server.voices import received
from provisioning.server.watch import Watch
from tests.firmware.test_voices import profile
from tests.helpers import only_line, spoken
from tests.rig.box import Client
from tests.rig.fleet import RunningServer, sync
from tests.rig.webhook import Webhook
from tests.stored.pretence import fixed_secrets
from tests.stored.server import in_use
from tests.stored.server import opened as opened_fleet

PACK = "topics/sports.fr.npz"


def put(home, *entries):
    with opened(home, to_change=True) as dictionary:
        for entry in entries:
            dictionary.remove(entry) if isinstance(entry, str) else dictionary.put(entry)


def words(home):
    with opened(home) as dictionary:
        return {entry.written: entry for entry in dictionary.entries()}


def release_of(home):
    return sets.contents(sets.current(home)).release


def test_a_token_works_once_and_a_revoked_box_is_refused(ours, tmp_path):
    token, url = ours.token(), ours.server.url
    join(tmp_path / "a", url, token, "A")
    with pytest.raises(BoxError, match="has been used"):
        join(tmp_path / "b", url, token, "B")
    with pytest.raises(BoxError, match="not the server"):
        join(tmp_path / "b", url, ours.token()[:-20] + "a" * 20, "B")
    with pytest.raises(BoxError, match="another organisation"):
        join(tmp_path / "a", url, ours.server.organisation(f"{ours.name} b").token(), "A")
    sync(tmp_path / "a")
    ours.technician("DELETE", f"/api/boxes/{joined(tmp_path / 'a').box}")
    with pytest.raises(BoxError, match="revoked"):
        sync(tmp_path / "a")
    assert release_of(tmp_path / "a") == 1
    assert joined(tmp_path / "a").box == join(tmp_path / "a", url, ours.token(), "A").box
    sync(tmp_path / "a")


def test_nothing_is_open_to_strangers_or_to_another_organisation(ours):
    ours.release({PACK: b"private"})
    put(home := ours.box(), Entry("Secret"))
    sync(home)
    stranger, theirs, box = Client(ours.server), ours.server.organisation(f"{ours.name} b"), joined(home).box
    for method, path, who, _ in ROUTES:
        path = re.sub(r"\{name:\(.*", "timestamp.json", path)
        path = re.sub(r"\{\w+:\[0-9a-f\]\{(\d+)\}\}", lambda found: "a" * int(found[1]), path)
        path = re.sub(r"\{\w+(:.d\{1,9\})?\}", str(box), path)
        assert (stranger.attempt(method, path, {})[0] == 401) == (who != "anyone"), path
        if "/api/boxes/" in path:
            assert (
                theirs.technician.attempt(method, path, {"kind": "sync"} if method == "POST" else {"early": True})[0]
                == 404
            )
    sync(other := theirs.box())
    assert (
        words(other),
        sets.contents(sets.current(other)).files,
        len(theirs.technician("GET", "/api/fleet")["boxes"]),
    ) == ({}, {}, 1)
    with pytest.raises(BoxError, match="no such file"):
        list(Server(joined(other)).read(f"files/{sets.contents(sets.current(home)).files[PACK]}"))
    assert list(ours.server.fleet.public.iterdir()) == []


def test_edits_made_offline_on_several_boxes_all_survive(ours):
    a, b, c = homes = [ours.box() for _ in range(3)]
    start = Entry("Xhekaj", ("jacaille",), topics=("sports",))
    put(a, start, Entry("Gone"), Entry("Kept"), Entry("Private", origin="event 1"))
    for home in homes:
        sync(home)
    put(a, start._replace(sounds_like=("jacaille", "jackeye"), pronunciation="ʒakaj"), "Gone", "Kept", Entry("Own"))
    put(b, start._replace(topics=("sports", "curling"), pronunciation="ʒekaj"), Entry("Kept", ("quepte",)))
    put(c, start._replace(sounds_like=("ixe et caille",), word_class="PLAYER"), Entry("Own", ("aune",)))
    for home in [*homes, a, b]:
        sync(home)
    assert words(b) == words(c) == {name: each for name, each in words(a).items() if name != "Private"}
    assert words(b) == {
        "Xhekaj": Entry("Xhekaj", ("jackeye", "ixe et caille"), "ʒekaj", None, ("sports", "curling"), "PLAYER"),
        "Kept": Entry("Kept", ("quepte",)),
        "Own": Entry("Own", ("aune",)),
    }
    put(b, Entry("Private", word_class="PLAYER"))
    for home in (b, a, c):
        sync(home)
    assert (words(a)["Private"].origin, words(c)["Private"].origin) == ("event 1", "user")
    assert [each["what"] for each in ours.technician("GET", "/api/words")["displaced"]] == ["pronunciation: ʒakaj"]


def test_boxes_that_sync_at_once_lose_nothing(ours):
    homes = [ours.box() for _ in range(6)]
    for letter, home in zip("abcdef", homes, strict=True):
        put(home, Entry("Shared", (letter,)), Entry(f"Own {letter}"))
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(sync, homes))
    sync(homes[0])
    assert (len(words(homes[0])), sorted(words(homes[0])["Shared"].sounds_like)) == (7, list("abcdef"))


SOME = st.lists(st.sampled_from("abcd"), unique=True, max_size=4).map(tuple)
ENTRIES = st.none() | st.builds(Entry, st.just("A"), SOME, st.sampled_from(["", "a", "o"]), st.none(), SOME)


@given(ENTRIES, ENTRIES, ENTRIES)
def test_a_merge_keeps_every_addition_or_says_what_it_displaced(was, theirs, mine):
    (result, displaced), before = merged(was, theirs, mine), was or Entry("A")
    for side in (each for each in (theirs, mine) if each and each != was):
        assert set(side.sounds_like) - set(before.sounds_like) <= set(result.sounds_like)
        assert not result.topics or set(side.topics) - set(before.topics) <= set(result.topics)
        if side.pronunciation not in ("", before.pronunciation):
            assert side.pronunciation == result.pronunciation or f"pronunciation: {side.pronunciation}" in displaced


def test_staged_roll_out_pin_and_roll_back(ours):
    early, pinned, _ = homes = [ours.box() for _ in range(3)]

    def releases():
        for home in homes:
            sync(home)
        return [release_of(home) for home in homes]

    ours.release({PACK: b"two"})
    ours.technician("PATCH", f"/api/boxes/{joined(early).box}", {"early": True})
    ours.technician("PATCH", f"/api/boxes/{joined(pinned).box}", {"pin": 2})
    ours.release({PACK: b"three"})
    assert (ours.publisher.promote_if_proven(), releases()) == (None, [3, 2, 2])
    assert (ours.publisher.promote_if_proven(), releases()) == (3, [3, 2, 3])
    ours.technician("POST", "/api/stable", {"number": 1})
    assert releases() == [1, 2, 1]
    for number in range(12):
        ours.release({PACK: b"%d" % number})
    assert (releases(), (sets.current(pinned) / PACK).read_bytes()) == ([15, 2, 1], b"two")


def air(home, text, at, *, recorded_as=None):
    """As the box logs it."""
    clock = Clock(has_battery=True, monotonic=lambda: 0, unix=lambda: at)
    log = AsAired(home / LOG, clock)
    for word in spoken(text):
        log.sent("/dev/a", [Caption(word, origin_s=word.end, respeaker="Marie")], word.end + 1)
    if recorded_as:
        (recorder := Recorder(home / RECORDINGS, log)).add(recorded_as, np.full(64_000, 0.1, np.float32), 4)
        recorder.save()
        recorder.close()
    log.save()
    log.close()


def test_uploads_leave_out_private_events_and_a_deleted_voice_goes_everywhere(ours):
    a, b, now = ours.box(), ours.box(), time.time()
    air(
        a,
        "Le but est marqué par Jacaille ce soir à Montréal. Un autre mot mal compris.",
        now - 500,
        recorded_as="Marie",
    )
    air(b, "Elle a dit non depuis.", now - 900, recorded_as="Marie")
    events.start(a, "Conseil", 1)
    with console_store(a) as store:
        store.execute("UPDATE events SET started = ?", [now - 100])
    air(a, "Ceci est tout à fait secret et doit le rester toujours.", now - 50, recorded_as="Marie")
    with console_store(a) as store:
        store.executemany(
            "INSERT INTO corrections VALUES (?, ?, ?, '', 0)", [(6, now - 498, "Xhekaj"), (17, now - 49, "x")]
        )
    shelf, fleet = Shelf(ours.publisher.home, "Marie"), ours.server.fleet
    sync(a)
    assert received(shelf) == []
    sync(a, sync={"send_audio": True}, agreed_to_recording=["Marie"])
    sync(b, sync={"send_audio": True})
    events.erase(a, events.recent(a)[0])
    (a / "sync/state.json").unlink()
    sync(a, sync={"send_audio": True}, agreed_to_recording=["Marie"])
    night = Night(fleet, fleet.organisation(ours.name), date.today(), None)
    gather(night)
    gather(night)
    with fleet.reading() as db:
        assert len(aired.spoken(db, joined(a).box)) == 15
        assert db.scalars(select(tables.texts.c.text).filter_by(organisation=ours.id)).all() == [
            "Le but est marqué par Xhekaj ce soir à Montréal."
        ]
        assert [each["percent"] for each in aired.errors_by_day(db, ours.id, date.today())["Marie"]] == [6.67]
    assert (len(received(shelf)), train_voices(night)) == (
        1,
        {"marie (fr)": {"minutes": 0, "outcome": "It waits for 40 minutes."}},
    )

    shelf.add_profile("fr", profile(50))
    ours.publisher.publish()
    for home in (a, b):
        sync(home)
        assert Shelf(home, "MARIE").minutes() == {"fr": 50}
    forget_everywhere(b, "Marie")
    for home in (b, a):
        sync(home)
    for folder in (a, b, ours.publisher.home):
        assert (
            names(folder),
            [path for path in folder.rglob("*") if path.stat().st_size > 120_000 and "sqlite" not in path.name],
        ) == ([], [])


def test_silence_raises_an_alarm_and_a_report_clears_it(station):
    sync(home := station.box(name="Gaspé 1"))
    with Webhook() as webhook:
        fleet = Fleet(station.server.home)
        fleet.settings = fleet.settings.model_copy(update={"webhooks": {station.name: webhook.url}, "night_at": "off"})
        watch = Watch(fleet)
        for later_s in (100, 300, 400):
            watch.turn(time.time() + later_s)
        watch._started -= 1000
        sync(home)
        watch.turn(time.time())
    assert [(each["box"], each["state"]) for each in webhook.posts] == [("Gaspé 1", "raised"), ("Gaspé 1", "cleared")]


def test_a_backup_moves_to_postgresql_and_boxes_give_back_what_it_missed(new_database, tmp_path):
    with RunningServer() as server:
        ours = server.organisation("Ours")
        put(a := ours.box(tmp_path / "a"), Entry("Before"), Entry("Removed"), Entry("Removed later"))
        ours.release({PACK: b"two"})
        sync(a)
        sync(stale := ours.box(tmp_path / "stale"))
        put(a, "Removed")
        Shelf(ours.publisher.home, "Ann").add_profile("fr", profile())
        sync(a)
        assert server.command("backup", tmp_path / "all.zip").returncode == 0
        assert (tmp_path / "all.zip").stat().st_mode & 0o77 == 0
        put(a, Entry("After"), "Removed later", Entry("Before", ("biffor",)))
        forget_everywhere(a, "Ann")
        ours.release({PACK: b"three"})
        sync(a)
        assert "is not empty" in only_line(server.command("restore", tmp_path / "all.zip"))
        server.stop()
        shutil.rmtree(server.home)
        server.home.mkdir()
        server.configure(f'database = "{new_database()}"')
        assert "not a backup" in only_line(server.command("restore", Path(__file__)))
        assert server.command("restore", tmp_path / "all.zip").stderr == ""
        server.start()
        revoking.admit(server.fleet, ours.id)
        b = ours.box(tmp_path / "b")
        for home in (stale, a, b):
            sync(home)
        assert (words(b)["Before"].sounds_like, names(b), names(ours.publisher.home)) == (("biffor",), [], [])
        assert (sorted(words(b)), release_of(a), (sets.current(b) / PACK).read_bytes()) == (
            ["After", "Before"],
            2,
            b"two",
        )


def test_every_table_goes_to_postgresql_and_back_in_batches(new_database, tmp_path, monkeypatch):
    def rows(fleet):
        kept = [table for table in tables.schema.sorted_tables if table.name not in ("server", "sessions")]
        with fleet.reading() as db:
            return {table.name: db.execute(select(table).order_by(*table.primary_key)).all() for table in kept}

    monkeypatch.setattr(backup, "ROWS_AT_ONCE", 2)
    texts = ["", "\\N", "a\tb\r\n\\.", 'l\'"été" 🏒', "007"]
    (tmp_path / "b").mkdir()
    (tmp_path / "b/fleet.toml").write_text(f'database = "{new_database()}"')
    with (
        fixed_secrets(),
        in_use(tmp_path / "a", tmp_path / "box") as a,
        opened_fleet(tmp_path / "b") as b,
        opened_fleet(tmp_path / "c") as c,
    ):
        with a.writing() as db:
            db.execute(
                insert(tables.texts).values(organisation=1), [{"text": each, "topics": [each]} for each in texts]
            )
        for source, target in ((a, b), (b, c)):
            backup.back_up(source, tmp_path / "all.zip")
            backup.restore(target, tmp_path / "all.zip")
            revoking.admit(target, 1)
            assert rows(target) | {"organisations": None} == rows(a) | {"organisations": None}


def test_the_manuals_example_loads(tmp_path):
    (example,) = re.findall(
        r"```toml fleet\n(.*?)```", (Path(__file__).parents[2] / "docs/fleet.md").read_text(), re.DOTALL
    )
    (tmp_path / "a.toml").write_text(example)
    assert [each.name for each in load(FleetSettings, tmp_path / "a.toml", {}).sources] == [
        "news.example/sports.xml",
        "/srv/archive",
    ]


def test_the_server_starts_each_night_once_and_takes_up_one_that_was_cut_off(tmp_path):
    add_organisation(fleet := Fleet(tmp_path), "main")
    watch, now = Watch(fleet), time.time()
    assert (watch._is_night_due(now), watch._is_night_due(now + 86_400)) == (False, True)
    with fleet.writing() as db:
        db.execute(insert(tables.nights).values(organisation=1, day=date.today(), steps={}))
    with fleet.alone():
        assert not watch._is_night_due(now)
    assert watch._is_night_due(now)
    with fleet.writing() as db:
        db.execute(update(tables.nights).values(ended=now))
    assert not watch._is_night_due(now)


def test_what_a_dead_box_aired_can_be_read_for_two_years(ours):
    air(home := ours.box(), "=Bonsoir Gaspé.", datetime(2027, 1, 2, 18).timestamp())
    sync(home)
    revoking.revoke_box(fleet := ours.server.fleet, ours.id, box := joined(home).box)
    printed = ours.server.command("log", box, "2027-01-02", "--organisation", ours.name).stdout
    assert [(row["\ufefftime"][:16], row["text"]) for row in csv.DictReader(printed.splitlines())] == [
        ("2027-01-02T18:00", "'=Bonsoir"),
        ("2027-01-02T18:00", "Gaspé."),
    ]
    for today, left in ((date(2029, 1, 1), 2), (date(2029, 1, 2), 0)):
        with fleet.writing() as db:
            aired.drop_old(db, ours.id, today)
            assert len(aired.spoken(db, box)) == left


def test_the_page_plots_each_night_that_counted_its_words(ours):
    steps = [{"vocabulary": {"unknown": {"fr": {"static": 6}}}, "errors": {"respeakers": {"Marie": []}}}, {}]
    with ours.server.fleet.writing() as db:
        db.execute(
            insert(tables.nights).values(organisation=ours.id, day=date(2027, 1, 2)), [{"steps": s} for s in steps]
        )
    shown = ours.technician("GET", "/api/nights")
    assert (shown["unknown"], shown["errors"]) == ([{"day": "2027-01-02", "fr": {"static": 6}}], {"Marie": []})
