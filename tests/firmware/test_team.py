"""Turns, handovers and dropped links: on a simulated clock, and then between real boxes."""

import asyncio
import time
from collections import deque
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from decoder_core.live.words import Word, whole_words
from firmware.captions.items import Caption
from firmware.console import corrections
from firmware.errors import BoxError
from firmware.sync.membership import SyncState
from firmware.sync.uploads import send_audio, send_text
from firmware.team import discovery
from firmware.team.floor import OWN, Floor
from firmware.team.guest import Guest
from firmware.team.host import Host
from firmware.team.messages import MESSAGES, FloorState, HostState
from firmware.team.turn import Said, Tail, Turn
from firmware.team.voices import Voices
from firmware.words.dictionary import opened
from hw.sound.monitor_mix import MonitorMix
from tests.helpers import captionbox, captions, only_line, wait_until
from tests.rig.box import Client, RunningBox
from tests.rig.pair import aired_words, faults_at_joins, hand_over, paired
from tests.rig.sockets import LiveSocket
from tests.speech import RATE, join, long_prompts, silence

SEAT = "partner:booth"
TICK_S = 0.04


class Simulation:
    """Two decoders that time the same words a little differently, and give them late, in steps."""

    def __init__(self, seed, *, lag_s=0.0, latency_s=0.04, is_programme=False, vocabulary=10**6):
        rng, self.aired, self.notes, self.now_s, self.is_up = np.random.default_rng(seed), [], [], 0.0, True
        starts = 1 + np.cumsum(rng.uniform(0.25, 0.6, 100))
        self.said = [f"w{word}" for word in (rng.permutation(100) % vocabulary)]
        self._words = [
            deque(zip(starts + lag + rng.uniform(-0.08, 0.08, 100), self.said, strict=True)) for lag in (0, lag_s)
        ]
        self._phases, self._latency_s, self._on_the_way = rng.uniform(0, 0.72, 2), latency_s, deque()
        self.host = Host(
            self.aired.extend,
            lambda _, message: self._post(True, message),
            self.notes.append,
            own_is_programme=is_programme,
        )
        self._meet()

    def _meet(self):
        state = HostState(you=SEAT, on_air=True, floor=FloorState())
        self.guest = Guest("site", state, lambda message: self._post(False, message), lambda _: None)
        self.host.join(SEAT, "Benoît", self.now_s)

    def _post(self, to_guest, message):
        line = message.model_copy(update={"now_s": self.now_s}).model_dump_json()
        self._on_the_way += [(self.now_s + self._latency_s, to_guest, line)] * self.is_up

    def drop(self):
        self.is_up = False
        self.run(2)
        self.host.leave(SEAT, self.now_s)

    def restore(self):
        self.is_up = True
        self._meet()

    def run(self, seconds):
        for _ in range(round(seconds / TICK_S)):
            now_s = self.now_s = self.now_s + TICK_S
            while self._on_the_way and self._on_the_way[0][0] <= now_s:
                _, to_guest, line = self._on_the_way.popleft()
                message = MESSAGES.validate_json(line)
                self.guest.receive(message, self._latency_s, now_s) if to_guest else self.host.receive(
                    SEAT, message, self._latency_s, now_s
                )
            given_to = [(now_s - phase) // 0.72 * 0.72 + phase - 0.6 for phase in self._phases]
            for box, words, to_s in zip((self.host, self.guest), self._words, given_to, strict=True):
                while words and words[0][0] < to_s:
                    start, text = words.popleft()
                    box.add_own(
                        [Caption(Word(text, start, start + 0.2, 1, now_s, "fr"), origin_s=start + 0.2)],
                        start - 0.01,
                        now_s,
                    )
            self.guest.advance(given_to[1], now_s)
            self.host.advance(given_to[0], now_s, is_on_air=True)

    @property
    def text(self):
        return [caption.content.text for caption in self.aired]


@given(
    st.integers(0, 10**6),
    st.sampled_from([0, 0.1, -0.1]),
    st.sampled_from([0.0, 0.04, 0.12]),
    st.sampled_from([10**6, 7]),
)
def test_no_word_is_lost_or_doubled_whenever_the_air_changes_hands(seed, lag_s, latency_s, vocabulary):
    simulation = Simulation(seed, lag_s=lag_s, latency_s=latency_s, vocabulary=vocabulary)
    for wait_s in np.random.default_rng(seed).uniform(2.5, 4, 11):
        simulation.run(wait_s)
        simulation.host.order("handover", simulation.host.floor.holder, "", simulation.now_s)
    simulation.run(40)
    assert simulation.text == simulation.said


@given(st.integers(0, 10**6), st.floats(0, 2), st.floats(0.1, 8))
def test_the_programme_stands_in_for_a_lost_respeaker_and_no_word_is_doubled(seed, lag_s, gap_s):
    simulation = Simulation(seed, lag_s=lag_s, is_programme=True)
    simulation.host.order("request", SEAT, "", 0)
    simulation.run(10)
    simulation.drop()
    simulation.run(gap_s)
    assert "captions the programme itself" in simulation.host.fault
    simulation.restore()
    simulation.run(55)
    assert simulation.text == [word for word in simulation.said if word in simulation.text]
    assert len(simulation.text) >= 97
    assert [simulation.aired[0].source, simulation.aired[-1].source] == ["speech", "speech"]
    assert "fallback" in {caption.source for caption in simulation.aired}
    assert ["Gap: lost" in simulation.notes[1], "after a gap of" in simulation.notes[3], simulation.host.fault] == [
        True,
        True,
        None,
    ]


@pytest.mark.parametrize(("is_programme", "is_muted"), [(True, True), (False, False)])
def test_nothing_stands_in_for_a_muted_respeaker_or_from_a_partners_microphone(is_programme, is_muted):
    simulation = Simulation(0, is_programme=is_programme)
    simulation.host.order("take", SEAT, "", 0)
    simulation.run(10)
    simulation.host.muted = {SEAT} if is_muted else set()
    simulation.drop()
    count = len(simulation.aired)
    simulation.run(10)
    assert (len(simulation.aired), "Nothing is captioned" in simulation.host.fault) == (count, True)


def test_what_is_said_on_standby_after_the_holder_has_stopped_does_not_air():
    turn, words = Turn(is_open=False), captions("le seul participant ceci est privé bonsoir")
    timed = [replace(word, origin_s=at) for word, at in zip(words, [1, 1.4, 1.8, 7, 8, 9, 10.5], strict=True)]
    turn.offer(timed[:6], 9.5, 10)
    turn.open(Tail(10, [Said("seul", 1.1), Said("participant", 1.5)]), 10)
    assert turn.offer(timed[6:], 11, 12) == timed[6:]


def test_a_host_that_restarts_waits_for_its_respeaker_and_does_not_air_its_own_microphone():
    simulation = Simulation(0)
    simulation.host.leave(SEAT, 0)
    simulation.host.wait_for(SEAT, 0)
    simulation.run(10)
    assert (simulation.aired, "Lost the link to booth" in simulation.host.fault) == ([], True)
    simulation.restore()
    simulation.run(10)
    assert {caption.respeaker for caption in simulation.aired} == {"Benoît"}


def test_the_air_goes_to_whoever_was_cued_or_else_asked_first():
    floor = Floor(own_is_programme=False)
    for seat in ("a", "b", "c"):
        floor.join(seat, seat.upper())
    assert [floor.order("request", seat, "") for seat in "cb"] == [None, None]
    assert floor.order("handover", OWN, "") == "c"
    floor.order("cue", OWN, "A")
    assert floor.order("handover", OWN, "") == "a"
    for name, seat, to in [("handover", "b", ""), ("cue", "b", ""), ("take", "stranger", ""), ("handover", OWN, "Z")]:
        with pytest.raises(BoxError):
            floor.order(name, seat, to)


def test_one_decoder_changes_voice_at_a_pause_and_hears_all_of_the_next():
    voices, first, second = Voices(), np.repeat([0.5, 0.5, 0.5, 0, 0, 0.4, 0.4], 1280), np.arange(7 * 1280) / 1e5 + 0.1
    heard = np.concatenate([
        voices.choose({OWN: first[at : at + 1280], "b": second[at : at + 1280]}, "b" if at else OWN, at / RATE)
        for at in range(0, len(first), 1280)
    ])  # fmt: skip
    assert heard[heard != 0] == pytest.approx(np.concatenate([first[: 3 * 1280], second[1280:]]))


def test_a_remote_programme_plays_unbroken_in_the_headset_however_it_arrives():
    mix, sound, played = MonitorMix(RATE, 1), np.linspace(0.1, 0.9, RATE * 2, dtype=np.float32), []
    for tick in range(130):
        if tick % 5 == 0:
            mix.hear_remote(sound[tick * 320 :][:1600])
        played.append(mix.over(np.zeros(320, np.float32)))
    assert np.trim_zeros(np.concatenate(played)) == pytest.approx(sound)


@given(
    st.binary()
    | st.dictionaries(
        st.sampled_from(["kind", "items", "now_s", "data", "action"]),
        st.sampled_from(["captions", "order", "stop", "pairs", 1e999, [{}], None]),
    ).map(lambda each: str(each).replace("'", '"'))
)
def test_a_strange_message_is_refused_or_has_a_finite_time(line):
    try:
        assert abs(MESSAGES.validate_json(line).now_s) < 1e999
    except ValidationError as error:
        assert error.errors()  # noqa: PT017


def test_two_real_boxes_hand_over_and_each_word_is_logged_to_its_respeaker(make_recogniser):
    stream = join("fr", long_prompts("fr")[:5])
    with paired() as (host, guest, _):
        assert hand_over(host, guest, stream, 8) == 8
        aired = aired_words(host)
        assert host.inserters[0].encoder.faults == []
    recogniser = make_recogniser("fr")
    words = [
        word
        for block in np.split(stream.samples, range(1280, len(stream.samples), 1280))
        for word in recogniser.push(block)
    ]
    assert faults_at_joins(
        aired, stream.texts, [" ".join(word.text for word in whole_words(words + recogniser.finish()))]
    ) == ([], [])
    assert {who for _, who in aired} == {"Anne", "Benoît"}


@pytest.mark.usefixtures("model_folder")
def test_a_site_behind_nat_sends_its_programme_and_captions_it_while_the_link_is_down():
    stream = join("fr", long_prompts("fr")[:6])
    with paired('source = "programme"', host_dials=True, console="127.0.0.1:0") as (site, booth, cable):
        with LiveSocket(f"{booth.url}/api/live", Client(booth, "Marie").headers) as console:
            console.send({"programme": True})
            wait_until(lambda: len(site.ask()["team"]["seats"]) == 2)
            booth.ask("on-air")
            wait_until(lambda: booth.ask()["on_air"] and booth.ask()["holds_the_air"])
            site.say(stream.samples)
            booth.say(np.concatenate([silence(1), stream.samples]))
            wait_until(
                lambda: (
                    "agent" in site.text()
                    and any("agent" in " ".join(each["rows"]) for each in console.of_kind("screen"))
                )
            )
            assert np.frombuffer(b"".join(each["data"] for each in console.of_kind("sound")), "<i2").max() > 3000
        cable.is_pulled = True
        wait_until(
            lambda: (
                "programme itself" in site.ask()["alarms"].get("partner", "") and "partner" in booth.ask()["alarms"]
            ),
            5,
        )
        time.sleep(4)
        cable.is_pulled = False
        wait_until(lambda: not booth.is_speaking and "partner" not in site.ask()["alarms"])
        time.sleep(3)
        aired, events = aired_words(site), " ".join(text for (text,) in site.logged("SELECT text FROM events"))
    speakers = [who for at, (_, who) in enumerate(aired) if not at or who != aired[at - 1][1]]
    assert speakers == ["Benoît", "fallback", "Benoît"]
    assert faults_at_joins(aired, stream.texts, [])[1] == []
    assert all(said in events for said in ("Gap: lost the link to Benoît", "is back, after a gap of"))


@pytest.mark.usefixtures("model_folder")
def test_what_a_guest_gives_to_its_hosts_event_is_not_sent_to_the_server():
    with paired(console="127.0.0.1:0") as (host, guest, _):
        marie, luc = Client(host, "Marie"), Client(guest, "Luc")
        with LiveSocket(f"{guest.url}/api/live", luc.headers):
            luc("PUT", "/api/consent", {"may_record": True})
            luc("POST", "/api/seat")

            def give(word):
                guest.ask("on-air")
                wait_until(lambda: (status := guest.ask())["on_air"] and status["holds_the_air"])
                guest.say(silence(1))
                guest.ask(f"text:{word}")
                query = f"SELECT id FROM aired WHERE text = '{word}'"
                wait_until(lambda: guest.logged(query) and not guest.is_speaking, 15)
                host.ask("off-air")
                wait_until(lambda: not guest.ask()["on_air"])
                return guest.logged(query)[0][0]

            marie("POST", "/api/events", {"name": "Huis clos"})
            corrections.save(guest.home, give("Secret"), "Zorglub", "Luc")
            marie("DELETE", "/api/events/current")
            time.sleep(1)
            give("Public")
            wait_until(lambda: len(guest.logged("SELECT id FROM recordings")) > 1, 15)
        server, recordings = Mock(), guest.logged("SELECT at FROM recordings ORDER BY id")
        send_text(guest.home, server, SyncState(), Mock())
        (_, aired), (_, corrected) = (call.args for call in server.send.call_args_list)
        assert ([word.text for word in aired.words], corrected.texts) == (["Public"], {})
        assert 0 < send_audio(guest.home, server, SyncState(), Mock(), []) < len(recordings)
        assert str(recordings[0][0]) not in str([call.args[0] for call in server.send.call_args_list])
        with opened(guest.home) as dictionary:
            assert dictionary.find("Zorglub").origin.startswith("event ")


@pytest.mark.usefixtures("model_folder")
def test_two_boxes_feed_cc1_and_cc3_until_one_is_removed():
    with paired("", "--channel", "CC3", inserters=2) as (host, guest, _):
        host.ask("on-air")
        wait_until(lambda: guest.ask()["on_air"] and guest.ask()["holds_the_air"])
        host.ask("text:Bonsoir")
        guest.ask("text:Good evening")
        wait_until(lambda: [host.text(0), host.text(1)] == ["Bonsoir", "Good evening"], 10)
        assert host.command("partner", "remove", "booth").returncode == 0
        wait_until(lambda: not guest.ask()["on_air"])
        time.sleep(1.5)
        assert host.ask()["team"]["linked"] == []


@pytest.mark.usefixtures("model_folder")
def test_a_box_is_found_by_mdns_and_pairs_only_with_its_code_and_only_once(home):
    with RunningBox(console="off", name="Régie") as box:
        assert "No box answers" in only_line(captionbox("partner", "pair", box.partner_address, "AAAA"))
        code = box.command("partner", "invite").stdout.strip()
        wait_until(
            lambda: f"'Régie'\t{box.partner_address}" in captionbox("partner", "find", "--interface=127.0.0.1").stdout
        )
        assert "refused the code" in only_line(
            captionbox("partner", "pair", box.partner_address, "AAAA-AAAA-AAAA-AAAA")
        )
        assert "this box's host" in captionbox("partner", "pair", box.partner_address, code.lower()).stdout
        assert "refused the code" in only_line(captionbox("partner", "pair", box.partner_address, code))
        assert (home / "partners.json").stat().st_mode & 0o077 == 0


def test_a_box_is_announced_at_the_addresses_that_it_has_now(monkeypatch):
    addresses = ["127.0.0.2"]
    monkeypatch.setattr(discovery, "own_addresses", lambda _: list(addresses))
    monkeypatch.setattr(discovery, "LOOK_EVERY_S", 0.05)

    async def after_a_change():
        announcing = asyncio.create_task(discovery.announce("é" * 200, "127.0.0.1", 8022, "f" * 64))
        await asyncio.sleep(0.2)
        addresses[:] = ["127.0.0.3", "127.0.0.4"]
        await asyncio.sleep(1.2)
        found = await discovery.look_around("127.0.0.1")
        announcing.cancel()
        return {each.address for each in found if each.fingerprint == "f" * 64}

    assert asyncio.run(after_a_change()) == {"127.0.0.3:8022", "127.0.0.4:8022"}
