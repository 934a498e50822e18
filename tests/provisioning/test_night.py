"""The crawler, the filters, and whole nights. `make test-night` runs the last test alone."""

import gzip
import json
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date, datetime, timedelta
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import select

from decoder_core.ngram.recipe import Text
from decoder_core.ngram.topic_model import TopicModel
from decoder_core.words.entry import Entry
from firmware.console import corrections
from firmware.errors import BoxError
from firmware.store import sets
from firmware.store.console import console_store
from firmware.store.database import open_for_writing
from firmware.store.home import LOG
from firmware.sync import agent
from firmware.sync.membership import save, sync_state
from firmware.sync.messages import Edit
from firmware.voices.shelf import Shelf
from provisioning.night import filters, nightly, packs, vocabulary, voices
from provisioning.night.classifier import fitted
from provisioning.night.context import Night
from provisioning.night.crawler import Crawl
from provisioning.night.extraction import Raw, extracted
from provisioning.night.gathering import gather
from provisioning.night.seeds import seed_words
from provisioning.night.web import Web
from provisioning.server import dictionary, tables
from provisioning.server.fleet import Fleet
from provisioning.server.settings import SourceSettings
from provisioning.voices import training
from tests.firmware.test_voices import profile
from tests.helpers import captionbox
from tests.provisioning.test_server import air, words
from tests.rig.fleet import RunningServer, Website, page_of, sync
from tests.speech import prompts

DAY = date(2027, 1, 4)
OPENINGS = ["Hier soir", "Samedi", "En finale", "Cette saison", "Au stade", "En deuxième période"]
ENDINGS = ["a marqué deux buts", "a remporté le match", "a battu le club local", "a donné la victoire à son équipe"]


def story(name, seed):
    rng = random.Random(seed)
    return "\n".join(
        f"{rng.choice(OPENINGS)}, le joueur {name} {rng.choice(ENDINGS)} devant {rng.randrange(9000)} personnes."
        for _ in range(8)
    )


def night_of(ours, sources, day=DAY):
    fleet = Fleet(ours.server.home)
    listed = [SourceSettings(**{"organisation": ours.name, "pause_s": 0} | each) for each in sources]
    fleet.settings = fleet.settings.model_copy(update={"sources": listed})
    return Night(fleet, fleet.organisation(ours.name), day, ThreadPoolExecutor(2))


def texts_of(night):
    with night.fleet.reading() as db:
        return db.execute(select(tables.texts).filter_by(organisation=night.id).order_by("id")).all()


def test_the_crawler_keeps_to_its_hosts_its_limits_and_robots_txt(station, tmp_path):
    with Website() as site, Website() as elsewhere, Website({"/robots.txt": (503, {}, b"")}) as troubled:
        links = [
            "/a",
            "/copy",
            "/private/b",
            "/away",
            "/huge",
            "/bomb",
            "/loop",
            "/latin",
            f"{elsewhere.url}/x",
            "file:///etc/hostname",
        ]
        site.pages |= {
            "/robots.txt": "User-agent: *\nDisallow: /private/*\n",
            "/": page_of("", "", links),
            "/a": page_of("Match", story("Alpha", 1), ["/deeper"]),
            "/copy": page_of("MATCH", story("Alpha", 1).upper()),
            "/away": (302, {"Location": f"{elsewhere.url}/y"}, b""),
            "/loop": (302, {"Location": "/loop"}, b""),
            "/huge": "mot " * 2_000_000,
            "/bomb": (200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 50_000_000)),
            "/latin": (
                200,
                {"Content-Type": "text/html; charset=iso-8859-1"},
                page_of("Été", story("Béta", 2)).encode("latin-1"),
            ),
            "/feed.xml": f"<rss version='2.0'><channel><item><title>Ailleurs</title><link>{elsewhere.url}/z</link>"
            f"<category>Sport</category><description>{story('Gamma', 3)}</description></item></channel></rss>",
        }
        (tmp_path / "Météo").mkdir()
        (tmp_path / "Météo/2026-12-25 soir.txt").write_text(story("Delta", 4))
        (tmp_path / "spoilt.docx").write_text("no")
        sources = [
            {"site": site.url, "pause_s": 0.03},
            {"feed": f"{site.url}/feed.xml"},
            {"feed": f"{site.url}/a"},
            {"site": troubled.url},
        ]
        night, started = (
            night_of(station, [*sources, {"folder": tmp_path}, {"folder": tmp_path / "lost"}]),
            time.monotonic(),
        )
        reports = gather(night)["sources"]
        assert time.monotonic() - started > 0.03 * 10
        assert (elsewhere.paths, troubled.paths, {"/private/b", "/deeper"} & set(site.paths)) == (
            [],
            ["/robots.txt"],
            set(),
        )
        found = sorted((row.text.split("joueur ")[1].split()[0], row.label, row.day) for row in texts_of(night))
        assert found == [
            ("Alpha", None, DAY),
            ("Béta", None, DAY),
            ("Delta", "weather", date(2026, 12, 25)),
            ("Gamma", "sports", DAY),
        ]
        assert not any(word in row.text for row in texts_of(night) for word in ("Rubrique", "zorglub", "Abonnez"))
        assert (sum(bool(each["fault"]) for each in reports), sum(each["duplicates"] for each in reports)) == (3, 1)
        site.asked.clear()
        gather(night)
        assert (len(texts_of(night)), {"/copy", "/latin"} & set(site.paths)) == (4, set())


def test_robots_txt_that_cannot_be_read_allows_nothing():
    with Website() as elsewhere:
        for robots in ((301, {"Location": f"{elsewhere.url}/robots.txt"}, b""), "#" * 6_000_000):
            with Website({"/robots.txt": robots, "/": "a"}) as site, pytest.raises(BoxError, match="cannot be read"):
                Web(SourceSettings(site=site.url, pause_s=0)).page(site.url)
            assert (site.paths, elsewhere.paths) == (["/robots.txt"], [])


def test_pages_and_feeds_are_read_as_a_browser_reads_them(tmp_path):
    def crawled(**source):
        return list(Crawl(SourceSettings(**source, pause_s=0), lambda _: False, tmp_path))

    item = "<title><![CDATA[L&#39;<em>eau</em> &amp; co]]></title><pubDate>0000-00-00 00:00:00</pubDate>"
    pages = {
        "/feed.xml": f"<rss version='2.0'><channel><item>{item}</item></channel></rss>",
        "/": "<base href='/news/'><a href='été'>a</a>",
        "/news/%C3%A9t%C3%A9": (200, {"Content-Type": "text/html; charset=ISO-8859-1"}, "cœur".encode("cp1252")),
    }
    with Website(pages) as site:
        assert [(raw.title, raw.day) for raw in crawled(feed=f"{site.url}/feed.xml")] == [("L'eau & co", None)]
        assert crawled(site=site.url)[-1].content == "cœur"


@given(
    st.sampled_from(["a.html", "a.jsonl", "a.txt", "a.srt", "a.pdf"]),
    st.binary(max_size=60) | st.text(max_size=200).map(str.encode),
)
def test_no_content_can_stop_a_batch(name, content):
    bad, good = extracted([Raw("", name, content), Raw("", "b.txt", story("Alpha", 0).encode())], None)
    assert (isinstance(bad, str | list), good[0].language) == (True, "fr")


def test_garbage_is_rejected_and_a_name_needs_more_than_one_mention():
    texts = [story("Slafkovsky", seed) for seed in range(3)] + [story("Slafkovsly", 3), story("Xhekaj", 4)]
    texts.append("On a vu Zorglub, le gouvernemnt, xqzt, aaaaah, www.bidon.com, Слафковский et un ornithorynque.")
    found = filters.sighted([(text, DAY, ["sports"]) for text in texts], "fr")
    verdicts = filters.name_verdicts(found.names)
    assert [verdicts[name] for name in ("slafkovsky", "slafkovsly", "xhekaj", "zorglub")] == [
        "accepted",
        "rejected",
        "proposed",
        "rejected",
    ]
    assert set(filters.accepted_words(found, "fr")) == {
        "slafkovsky",
        "slafkovsly",
        "xhekaj",
        "zorglub",
        "ornithorynque",
    }


def test_the_seeds_sort_texts_before_any_label():
    classifier = fitted([], [(text, topic) for topic, text in seed_words("fr").items()])
    found = classifier.topics_of([story("Alpha", 0), "De la neige et des rafales demain, par grand froid."])
    assert [each[0] for each in found] == ["sports", "weather"]


def run(night, stop_at=None):
    reports = {}
    for step, report in nightly.run_night(night.fleet, night.organisation, night.day, night.workers):
        reports[step] = report
        if step == stop_at:
            break
    return reports


def test_a_night_resumes_and_what_is_not_the_news_own_never_expires(ours, tmp_path, monkeypatch):
    monkeypatch.setattr(vocabulary, "_is_harmless", lambda *_: True)
    for folder, names in {"news": ["Slafkovsky", "Xhekaj", "Dobesz"], "archive": ["Plekanec"]}.items():
        (tmp_path / folder).mkdir()
        rows = [{"text": story(name, seed), "date": "2027-01-04"} for name in names for seed in range(4)]
        (tmp_path / folder / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    sources = [{"folder": tmp_path / "news"}, {"folder": tmp_path / "archive", "baseline": True}]

    def state():
        with ours.server.fleet.reading() as db:
            entries = dictionary.listed(db, ours.id)
        pack = TopicModel.load(ours.publisher.path_of(ours.publisher.newest_files()["topics/sports.fr.npz"]), "")
        return sorted(entries), sorted({"slafkovsky", "xhekaj", "dobesz", "plekanec"} & set(pack.numbers))

    night = night_of(ours, sources)
    for step in ("sources", "vocabulary", "packs"):
        run(night, stop_at=step)
    reports = run(night)
    assert (reports["sources"]["sources"][0]["texts"] > 0, reports["release"]["number"], len(texts_of(night))) == (
        True,
        2,
        16,
    )
    everyone = ["dobesz", "plekanec", "slafkovsky", "xhekaj"]
    assert state() == (everyone, everyone)

    with ours.server.fleet.writing() as db:
        entry = dictionary.listed(db, ours.id)["xhekaj"]
        dictionary.edit(db, ours.id, [Edit(was=entry, now=entry._replace(sounds_like=("jacaille",)))])
    assert run(night_of(ours, sources, DAY + timedelta(60)))["release"]["number"] is None
    assert state() == (everyone, everyone)
    run(night_of(ours, sources, DAY + timedelta(61)))
    assert state() == (["plekanec", "xhekaj"], ["plekanec", "xhekaj"])


def test_mentions_add_up_over_nights_and_an_archive_can_be_made_the_baseline_later(station, tmp_path, monkeypatch):
    monkeypatch.setattr(vocabulary, "_is_harmless", lambda *_: True)
    (tmp_path / "2020-01-01.txt").write_text(story("Plekanec", 9))
    statuses = []
    for number in range(3):
        (tmp_path / f"{DAY + timedelta(number)}.txt").write_text(story("Xhekaj", number).partition("\n")[0])
        run(night := night_of(station, [{"folder": tmp_path, "baseline": number == 2}], DAY + timedelta(number)))
        with night.fleet.reading() as db:
            statuses.append({key: each.status for key, each in dictionary.listed(db, night.id).items()})
    assert statuses == [{}, {"xhekaj": "proposed"}, {"xhekaj": "active", "plekanec": "proposed"}]
    assert [row.baseline for row in texts_of(night)] == [True] * 4


def test_a_pack_that_is_no_better_is_not_published():
    def job(own, current):
        return packs.Job("sports", "fr", [Text("a", own)], story("Alpha", 9), ["alpha"], {}, current)

    good = packs.best_pack(job(story("Alpha", 1) + story("Alpha", 2), None))
    worse = packs.best_pack(job("Le conseil a voté le budget de la ville pour la nouvelle année.", good.pack))
    assert (good.after < good.before, worse.after > worse.before, worse.pack == good.pack) == (True, True, True)


def test_names_that_would_spoil_ordinary_speech_are_held_back(station, model_folder, monkeypatch):
    monkeypatch.setattr(vocabulary, "GATE_MINUTES", 0.6)
    harmful = [
        Entry(f"Zorglub{letter}", (form,))
        for letter, form in zip("abcd", ["veuillez", "votre", "appuyez", "pour"], strict=True)
    ]
    assert not vocabulary._is_harmless(night_of(station, []), "fr", [], harmful)


def test_a_name_in_a_feed_reaches_the_air_after_a_night_and_expires_61_days_later(home, model_folder):
    said, name = prompts("fr")["demo-nogo"], "Digium"

    def box_gets_it_right():
        return name in captionbox("caption", said.path, "--lang=fr").stdout

    with Website() as site, RunningServer() as server:
        server.configure(f'[[sources]]\nfeed = "{site.url}/feed.xml"\npause_s = 0')
        assert captionbox("join", server.url, server.command("token", "Gaspé").stdout).stdout == "Joined main.\n"
        assert not box_gets_it_right()
        site.publish([(f"Victoire {seed}", story(name, seed), datetime(2027, 1, 4), None) for seed in range(4)])
        for day, is_known in [(DAY, True), (DAY + timedelta(61), False)]:
            assert server.command("nightly", "--date", day).stderr == captionbox("sync").stderr == ""
            pack = TopicModel.load(sets.current(home) / "topics/sports.fr.npz", "")
            assert (name in words(home), name.lower() in pack.numbers, box_gets_it_right()) == (is_known,) * 3


def test_the_night_learns_from_that_evenings_correction_and_an_idle_box_writes_nothing(station, monkeypatch):
    sync(home := station.box())
    station.release({"topics/world.fr.npz": b"for the nightly sync"})
    (config := home / "settings.toml").write_text('lang = "fr"')
    save(home, before := sync_state(home).model_copy(update={"fault": "Last night's."}))
    clock = SimpleNamespace(now_s=0, monotonic=lambda: clock.now_s)
    monkeypatch.setattr(agent, "time", clock)
    monkeypatch.setattr(agent.schedule, "is_due", lambda *_: False)  # whatever the hour of this test
    box = agent.Agent(home, config, {})

    def sends_after(minutes):
        clock.now_s, box._sync = clock.now_s + 60 * minutes, None
        box.turn()
        return bool(box._sync) and box._sync.wait(60) == 0

    def on_the_card():
        return {path: path.stat().st_mtime_ns for path in [home, *home.rglob("*")]}

    said = "Le but est de {} ce soir, et toute la foule se lève pour applaudir le jeune joueur de la ville."
    air(home, said.format("Jacaille"), time.time() - 999)
    with closing(open_for_writing(home / LOG)) as log:  # as a running box holds it
        log.execute("SELECT * FROM aired").fetchall()
        corrections.save(home, 5, "Xhekaj", "Marie")
        corrections.save(home, 6, "un", "Marie")
        assert (sends_after(9), sends_after(1)) == (False, True)
        corrections.save(home, 6, None, "Marie")
        assert (sends_after(9), sends_after(1)) == (False, True)
        written = on_the_card()
        assert (sends_after(60), on_the_card()) == (False, written)
        air(home, "Bonsoir.", time.time() - 99)
        assert sends_after(1)
    state = sync_state(home)
    assert (state.synced_at, state.fault, sets.contents(sets.current(home)).files) == (
        before.synced_at,
        before.fault,
        {},
    )
    run(night := night_of(station, [], date.today()), stop_at="sources")
    assert [each.text for each in texts_of(night)] == [said.format("Xhekaj")]
    assert "Xhekaj" in str(station.technician("GET", "/api/words"))


def test_a_voice_is_trained_once_it_has_enough_and_its_recordings_are_then_deleted(station, monkeypatch):
    given = []

    def train_voice(shelf, language, sources, *_):
        given.extend(each.text for source in sources for each in source())
        shelf.add_profile(language, profile())
        return training.Outcome()

    monkeypatch.setattr(training, "train_voice", train_voice)
    monkeypatch.setattr(voices, "LEAST_MINUTES", 0.05)
    air(home := station.box(), "Le but est de Jacaille.", time.time() - 99, recorded_as="Marie")
    with console_store(home) as store:
        store.execute("INSERT INTO corrections VALUES (5, ?, 'Xhekaj.', '', 0)", [time.time() - 98])
    sync(home, sync={"send_audio": True}, agreed_to_recording=["Marie"])
    assert run(night_of(station, []))["voices"]["marie (fr)"]["outcome"].startswith("Published")
    sync(home)
    assert (given, Shelf(home, "Marie").minutes(), list(station.publisher.home.rglob("*.wav"))) == (
        ["Le but est de Xhekaj."],
        {"fr": 1},
        [],
    )
