"""The console's API on a real box: who may do what, and that captions never depend on it."""

import asyncio
import inspect
import io
import re
import signal
import sqlite3
import time
import wave
import zipfile
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import aiohttp
import numpy as np
import pytest
from cryptography import x509
from prometheus_client.parser import text_string_to_metric_families

from firmware.certificate import own_certificate
from firmware.console import app
from firmware.console.accounts import RIGHTS, Accounts
from firmware.console.api.engineer import public_certificate
from firmware.console.api.people import RECHECK_S
from firmware.console.api.scripts import lines_of
from firmware.console.attempts import Attempts
from firmware.on_air import health
from firmware.passwords import digest
from firmware.repeats.jobs import Job
from firmware.store import database
from firmware.store.console import console_store
from firmware.store.home import REPEATS, made_home
from firmware.words.teaching import teaching
from tests.helpers import pcm, wait_until
from tests.rig.box import PASSWORD, Client, RunningBox
from tests.rig.site import SENTENCE
from tests.rig.sockets import LiveSocket, Watcher
from tests.speech import load

SECRETS = 'alarms.snmp_community = "hush-community"\nstyle.macros.x = "hush-macro"\nstyle.replace.dieze = "hush-word"'


@pytest.fixture(scope="module")
def box(model_folder):
    with RunningBox(SECRETS) as box:
        yield box


@pytest.fixture(scope="module")
def clients(box):
    tokens = {role: Client(box, token=Accounts(box.home).add_token(role, role)) for role in ("monitor", "automation")}
    return tokens | {"respeaker": Client(box, "Marie"), "engineer": Client(box, "Eve")}


def live(box, client):
    return LiveSocket(f"{box.url}/api/live", client.headers)


def around_now():
    return f"start={time.time() - 100}&end={time.time() + 10}"


def test_every_route_refuses_strangers_and_lesser_roles(box, clients):
    assert {path for _, path, right, _ in app.ROUTES if right == "open"} == {
        "/api/session",
        "/screen",
        "/watch/{secret}",
        "/watch/{secret}/live",
    }
    for method, path, right, _ in (each for each in app.ROUTES if each[2] != "open"):
        path = re.sub(r"{\w+}", "1", path)
        assert [each.attempt(method, path)[0] for each in (Client(box), Client(box, token="wrong"))] == [401, 401], path
        for role in (role for role in clients if right not in RIGHTS[role]):
            assert clients[role].attempt(method, path)[0] == 403, (role, path)


def test_every_route_is_documented():
    documented = (Path(__file__).parents[2] / "docs/api.md").read_text()
    assert [path for _, path, _, _ in app.ROUTES if not re.search(rf"{re.escape(path)}[`?]", documented)] == []


@pytest.mark.parametrize(
    "body",
    [b"", b"[", b"[]", b"\xff", b'{"name": 1, "id": 1e99, "action": "\\ud800", "written": "\\u0000"}', b"[" * 99_999],
)
def test_no_route_fails_on_a_strange_body(clients, body):
    for method, path, _, _ in app.ROUTES:
        if method != "DELETE" and path not in ("/api/restart", "/api/partners/search", "/api/seat", "/screen/live"):
            query = "?start=nan&end=1&name=..&text=%00&language=fr&topic=world"
            status, answer = clients["engineer"].attempt(
                method, re.sub(r"{\w+}", "9" * 30, path) + query, body if method != "GET" else None
            )
            assert status < 500, (path, answer)


@pytest.mark.parametrize("origin", ["http://evil.example", "null", ""])
def test_another_site_cannot_use_a_session(box, clients, origin):
    marie = clients["respeaker"]
    assert marie.attempt("POST", "/api/actions", {"action": "on-air"}, Origin=origin)[0] == 403
    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        LiveSocket(f"{box.url}/api/live", {"Cookie": marie.headers["Cookie"]} | ({"Origin": origin} if origin else {}))
    assert not box.ask()["on_air"]


def test_an_upload_past_the_limit_is_refused_unread(clients):
    status, answer = clients["respeaker"].attempt(
        "POST", "/api/scripts?name=a.txt", b"x", **{"Content-Length": "30000001"}
    )
    assert (status, "too large" in answer["error"]) == (413, True)


def test_guessing_is_limited_by_address_and_by_name_and_one_success_forgives_only_itself():
    attempts = Attempts()
    assert [attempts.admits("a", f"name {number}", 0) for number in range(4)] + [attempts.admits("a", "Eve", 0)] == [
        True
    ] * 5
    attempts.succeeded("a", "eve")
    assert [attempts.admits("a", "x", 1), attempts.admits("a", "x", 1), attempts.admits("a", "x", 301)] == [
        True,
        False,
        True,
    ]
    assert sum(attempts.admits(f"address {number}", "Marie", 302) for number in range(30)) == 20


def test_words_off_air_reach_only_their_speaker_and_only_she_hears_her_recording(box, clients):
    marie, eve = clients["respeaker"], clients["engineer"]
    marie("PUT", "/api/consent", {"may_record": True})
    with live(box, marie) as hers, live(box, eve) as engineers, live(box, clients["monitor"]) as monitors:
        marie("POST", "/api/seat")
        wait_until(lambda: hers.of_kind("own"))
        box.say(load(SENTENCE.path))
        wait_until(lambda: "conférence" in str(hers.of_kind("own")[-1]))
        assert hers.of_kind("guess")
        assert "participant" not in str(engineers.messages + monitors.messages)
        clients["automation"].act("on-air")
        box.say(load(SENTENCE.path))
        wait_until(
            lambda: (
                "conférence" in str(monitors.of_kind("captions"))
                and "conférence" in " ".join(engineers.of_kind("screen")[-1]["rows"])
            )
        )
        assert (box.ask()["recording"], monitors.of_kind("guess")) == (True, [])
    wait_until(lambda: not box.ask()["recording"])  # she has closed the console
    box.ask("off-air")
    wait_until(lambda: len(marie("GET", f"/api/transcript?{around_now()}")["words"]) == 9)
    word = next(each for each in marie("GET", f"/api/transcript?{around_now()}")["words"] if each[1] == "participant")
    path = f"/api/sound?start={word[2]}&end={word[3]}"
    assert eve.attempt("GET", path)[0] == 404
    with wave.open(io.BytesIO(marie("GET", path))) as clip:
        assert np.frombuffer(clip.readframes(10**6), "<i2").std() > 1000

    record = box.logged("SELECT id, kind, text FROM aired")
    for name in ("Xhekja", "Xhekaj"):
        assert marie("PUT", "/api/corrections", {"id": word[0], "text": name}) == {"proposed": [name]}
    assert [entry["written"] for entry in marie("GET", "/api/words?text=xh")["entries"]] == ["Xhekaj"]
    assert "le seul Xhekaj dans" in marie("GET", f"/api/transcript/export?{around_now()}&format=txt").decode()
    assert box.logged("SELECT id, kind, text FROM aired")[: len(record)] == record
    assert "le seul participant" in eve("GET", f"/api/log?{around_now()}").decode()


def test_a_browser_that_does_not_hold_the_air_is_neither_heard_nor_obeyed(box, clients):
    luc = Client(box, "Luc")
    with live(box, luc) as socket, live(box, clients["automation"]) as program:
        for each in (socket, program):
            each.send({"microphone": True})
        wait_until(lambda: [seat["id"] for seat in box.ask()["team"]["seats"]] == ["own", "browser:Luc"])
        box.ask("on-air")
        before = box.text()
        for block in np.array_split(load(SENTENCE.path)[:40000], 10):
            socket.send(pcm(block))
        assert "do not hold the air" in luc.attempt("POST", "/api/actions", {"action": "text:Non"})[1]["error"]
        time.sleep(2)
        assert box.text() == before
        box.ask("off-air")
        clients["engineer"]("DELETE", "/api/accounts/Luc")
        wait_until(lambda: socket.is_closed, 2)
    assert luc.attempt("GET", "/api/status")[0] == 401


def test_a_browser_that_goes_on_air_holds_it_with_its_own_mute_until_the_programme_ends(box, clients):
    marie = clients["respeaker"]
    with live(box, marie) as socket:
        socket.send({"microphone": True})
        wait_until(lambda: len(box.ask()["team"]["seats"]) == 2)
        marie("POST", "/api/seat")
        assert "Marie is at that" in clients["engineer"].attempt("POST", "/api/seat")[1]["error"]
        box.ask("mute:on")
        assert marie.act("on-air")["team"]["holder"] == "browser:Marie"
        wait_until(lambda: not box.ask()["muted"], 5)
        marie.act("off-air")
        wait_until(lambda: box.ask()["team"]["holder"] == "own" and box.ask()["muted"], 5)
        box.ask("mute:off")
        marie.act("practice:on")
        assert "practice" in marie.attempt("POST", "/api/actions", {"action": "on-air"})[1]["error"]
        assert clients["automation"].act("on-air")["practising"] is False
        box.ask("off-air")


def test_an_erasure_takes_one_word_from_the_screens_and_the_transcript_alike(box, clients):
    marie, started = clients["respeaker"], time.time()

    def give(*actions):
        for action in actions:
            marie.act(action)
            time.sleep(0.3)

    def transcript():
        query = f"start={started}&end={time.time() + 10}&name=S%C3%A9ance%22"
        return marie("GET", f"/api/transcript/export?{query}").decode().split()

    with Watcher(f"{box.url}/screen/live", marie.headers) as projector:
        give("on-air", "clear", "text:Oui, très bien.", "text:Merci", "erase", "erase")
        wait_until(lambda: projector.of_kind("text")[-1]["lines"] == ["Oui, très"], 5)
        wait_until(lambda: transcript()[-1:] == ["très"], 5)  # or the clear would overtake the erasure on the wire
        give("clear", "erase", "text:Fin.", "off-air")
        wait_until(lambda: transcript()[-1:] == ["Fin."], 5)
        last = projector.of_kind("text")[-1]
    assert (last["lines"], last["cleared"]) == (["Fin."], last["first"])
    assert transcript() == ["Oui,", "très", "Fin."]
    assert marie.reply_headers["Content-Disposition"].endswith("''S%C3%A9ance%22.txt")


def test_an_open_page_keeps_its_session_and_a_projector_outlasts_a_sign_out_but_not_its_account(box, clients):
    Accounts(box.home).set_user("Zoé", "respeaker", PASSWORD)
    zoe, marie, closed = Client(box, "Zoé"), Client(box, "Marie"), Client(box, "Marie")
    marie("DELETE", "/api/seat")  # where another test may have left her
    with Watcher(f"{box.url}/screen/live", zoe.headers) as projector, live(box, marie) as socket:
        zoe("POST", "/api/seat")
        marie("POST", "/api/seat")  # a projector keeps nobody at the microphone
        marie("DELETE", "/api/seat")
        wait_until(lambda: box.ask()["respeaker"] is None, 5)
        zoe("DELETE", "/api/session")
        secrets = [digest(each.headers["Cookie"].partition("=")[2]) for each in (marie, closed)]
        with console_store(box.home) as store:
            store.execute("UPDATE sessions SET made = 0 WHERE digest IN (?, ?)", secrets)
        time.sleep(RECHECK_S + 0.5)
        assert [each.attempt("GET", "/api/status")[0] for each in (marie, closed)] == [200, 401]
        assert (socket.is_closed, projector.is_closed) == (False, False)
        assert len(projector.messages) > 1  # the text is said again during a pause
        Accounts(box.home).remove("Zoé")
        wait_until(lambda: projector.is_closed, 10)


def test_the_french_console_knows_every_alarm_and_only_messages_that_the_box_gives():
    firmware = Path(app.__file__).parents[1]
    french = (firmware / "console/static/french.js").read_text()
    found = inspect.getsource(health.faults)
    kinds = set(re.findall(r'^ {8}(?:\*\*{f)?"(\w+)', found, re.MULTILINE))
    assert {"audio", "inserter"} <= kinds <= set(re.findall(r"^  (\w+):", french, re.MULTILINE))
    source = "".join(path.read_text() for path in firmware.rglob("*.py"))
    messages = re.findall(r'^  \["(.*?)", ', french, re.MULTILINE)
    assert messages
    assert [each for each in messages if not re.search(re.escape(each).replace(r"\{\}", "{.*}"), source)] == []


def test_a_style_edit_keeps_the_files_comments_and_a_wrong_or_stale_one_changes_nothing(box, clients):
    marie, before = clients["respeaker"], box.config.read_text()
    edit = marie("GET", "/api/style")
    assert "Settings, line" in marie.attempt("PUT", "/api/style", edit | {"pad": {"south": "explode"}})[1]["error"]
    assert box.config.read_text() == before
    edit["style"]["macros"]["fin"] = 'À "demain"\\'
    marie("PUT", "/api/style", edit | {"pad": {"l1+down": "macro:fin"}})
    assert marie.attempt("PUT", "/api/style", edit)[0] == 409
    assert "# on its label" in box.config.read_text()
    assert marie("GET", "/api/style")["style"] == edit["style"]
    wait_until(lambda: marie.attempt("POST", "/api/actions", {"action": "macro:fin"})[0] == 200, 3)


def test_metrics_parse_and_the_bundle_holds_no_secret_or_caption(box, clients):
    families = text_string_to_metric_families(clients["monitor"]("GET", "/metrics").decode())
    samples = {sample.name: sample.value for family in families for sample in family.samples}
    assert (samples["captionbox_on_air"], samples["captionbox_output"]) == (0, 1)
    good = box.config.read_text()
    box.config.write_text('topic = "hush-topic"\n' + good)
    wait_until(lambda: "settings" in box.ask()["alarms"])
    box.config.write_text(good)
    with zipfile.ZipFile(io.BytesIO(clients["engineer"]("GET", "/api/support.zip"))) as bundle:
        content = b"".join(map(bundle.read, bundle.namelist())).decode()
    assert [word for word in ("hush", "participant", "argon2id", "PRIVATE KEY") if word in content] == []
    assert all(word in content for word in ("Studio", "evertz", "line 1"))


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP])
def test_captions_go_on_while_the_console_is_dead_or_frozen_and_it_comes_back(box, clients, fate):
    count = box.text().count("participant")
    box.console_process.send_signal(fate)
    box.ask("on-air")
    box.say(load(SENTENCE.path))
    wait_until(lambda: box.text().count("participant") > count, 8)
    assert clients["monitor"]("GET", "/api/status")["on_air"]
    box.ask("off-air")


@pytest.mark.usefixtures("model_folder")
def test_a_new_box_on_a_network_has_tls_no_password_and_a_limit_on_guesses():
    with RunningBox(console="0.0.0.0:0", users=False) as box:
        assert box.url.startswith("https:")
        stranger, first = Client(box), {"name": "Eve", "password": PASSWORD, "code": box.link.partition("=")[2]}
        assert stranger.attempt("POST", "/api/session", first | {"code": ""})[0] == 401
        assert "10 to 200" in stranger.attempt("POST", "/api/session", first | {"password": "short"})[1]["error"]
        stranger("POST", "/api/session", first)
        assert all(flag in stranger.reply_headers["Set-Cookie"] for flag in ("HttpOnly", "Secure", "SameSite=Strict"))
        stored = (box.home / "console.sqlite3").read_bytes()
        assert (b"$argon2id$" in stored, PASSWORD.encode() in stored) == (True, False)
        eve = Client(box, "Eve")
        assert [stranger.attempt("POST", "/api/session", first | {"name": "Mallory"})[0] for _ in range(6)] == [
            401
        ] * 5 + [429]

        settings = eve("GET", "/api/settings")
        assert eve("PUT", "/api/settings", settings | {"text": settings["text"].replace("Studio", "Régie")})[
            "needs_restart"
        ] == ["name"]
        eve("POST", "/api/restart")
        wait_until(lambda: "".join(box.lines).count("console is at") == 2)
        assert box.ask()["name"] == "Régie"


@pytest.mark.usefixtures("model_folder")
def test_phones_watch_only_while_invited_and_erasing_an_event_leaves_no_trace():
    with RunningBox(inserters=0) as box, live(box, marie := Client(box, "Marie")):
        marie("PUT", "/api/consent", {"may_record": True})
        marie("POST", "/api/seat")
        marie("PUT", "/api/words", {"written": "Kamouraska"})
        marie("POST", "/api/events", {"name": "Noces Zantafio"})
        assert marie("GET", "/api/events")["current"]["address"] is None
        marie("PATCH", "/api/events/current", {"audience": True})
        event = marie("GET", "/api/events")["current"]
        marie("POST", "/api/scripts?name=vows.txt&topic=culture&language=fr", "Voici les vœux de Seccotine.".encode())
        marie("PUT", "/api/words", {"written": "Champignac"})
        with pytest.raises(aiohttp.ClientResponseError, match="404"):
            Watcher(f"{event['address']}x/live")
        marie.act("script:1")
        with Watcher(f"{event['address']}/live") as phone:
            marie.act("on-air")
            box.say(load(SENTENCE.path))
            wait_until(lambda: "conférence" in str(phone.messages) and list(box.home.glob("recordings/*")))
            assert {message["kind"] for _, message in phone.messages} == {"text"}
            marie(
                "PUT",
                "/api/corrections",
                {"id": marie("GET", f"/api/transcript?{around_now()}")["words"][0][0], "text": "Zorglub"},
            )
            assert "off air first" in marie.attempt("POST", erase := f"/api/events/{event['id']}/erase")[1]["error"]
            marie("PATCH", "/api/events/current", {"hours": 60 / 3600})
            wait_until(
                lambda: marie("GET", "/api/events")["current"]["phones_until"] > time.time() + 300
            )  # it overruns
            marie.act("off-air")
            marie("PATCH", "/api/events/current", {"hours": 1 / 3600})
            wait_until(lambda: phone.is_closed, 4)
        wait_until(lambda: Client(box).attempt("GET", event["address"].removeprefix(box.url))[0] == 404, 3)
        marie("PUT", "/api/words", {"written": "Palombie"})  # after a recess that outlasted its hours
        assert marie("GET", "/api/events")["current"]["id"] == event["id"]
        assert marie("POST", erase) == {"broadcast_words_kept": 0}
        assert box.ask()["script"] is None
        left = b"".join(path.read_bytes().lower() for path in box.home.rglob("*") if path.is_file())
        assert [
            word for word in ("zantafio", "seccotine", "champignac", "zorglub", "participant") if word.encode() in left
        ] == []
        assert list(box.home.glob("recordings/*")) == []
        assert [entry["written"] for entry in marie("GET", "/api/words")["entries"]] == ["Kamouraska"]


@pytest.mark.usefixtures("model_folder")
def test_a_removed_script_leaves_the_topic_and_a_repeat_too_many_is_refused():
    with RunningBox(inserters=0) as box:
        marie = Client(box, "Marie")
        for text in ("Le ouistiti mange une banane.", "Le tamanoir mange une fourmi."):
            added = marie("POST", "/api/scripts?name=notes.txt&topic=culture&language=fr", text.encode())
        marie("DELETE", f"/api/scripts/{added['id']}")
        with teaching(box.home, "culture", "fr", to_change=False) as teacher:
            model = "".join(teacher.arpa_lines())
        assert ("ouistiti" in model, "tamanoir" in model) == (True, False)

        for number in range(20):
            (folder := box.home / REPEATS / str(number)).mkdir(parents=True)
            Job(name="a.wav", language="fr", state="done").save(folder)
        answer = marie.attempt("POST", "/api/recordings?name=b.wav&language=fr", b"sound")[1]
        assert {each["id"] for each in marie("GET", "/api/recordings")} == set(range(20))
        assert "then remove it" in answer["error"]


def test_the_certificate_is_given_without_its_key(home):
    call = SimpleNamespace(console=SimpleNamespace(home=made_home(home)))
    given, kept = asyncio.run(public_certificate(call)).body, own_certificate(home).read_bytes()
    assert b"PRIVATE KEY" not in given
    assert x509.load_pem_x509_certificates(given) == x509.load_pem_x509_certificates(kept)


@pytest.mark.parametrize("space", [" ", "\u00a0", "  "])
def test_a_script_is_sent_a_sentence_at_a_time_whatever_its_spaces(space):
    sentences = [each.replace(" ", space) for each in ("Bonsoir, M. Roy.", "« Oui ! » dit-il.", "Fin.")]
    assert lines_of(space.join(sentences)) == sentences


def test_a_log_of_the_first_version_keeps_its_rows(tmp_path):
    with closing(database.open_for_writing(tmp_path / "log", database.MIGRATIONS[:1])) as old, old:
        old.execute("INSERT INTO aired VALUES (1, 5, 1, 'port', 'word', 'Bonsoir', 'fr', 'speech', NULL, 1, 'sent')")
    database.open_for_writing(tmp_path / "log").close()
    assert sqlite3.connect(tmp_path / "log").execute("SELECT text, confidence FROM aired").fetchall() == [
        ("Bonsoir", None)
    ]
