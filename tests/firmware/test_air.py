"""On and off air: the rules, the schedule, and which words that lets through."""

from datetime import datetime
from unittest.mock import Mock
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from firmware.control.air import Air, AirState
from firmware.control.pad_map import GamepadSettings, PadMap
from firmware.control.schedule import ScheduleSettings
from firmware.errors import BoxError
from firmware.on_air.desk import Desk
from firmware.settings import Settings
from firmware.store import resume
from firmware.store.resume import Resume
from firmware.supervision.clock import Clock
from firmware.unit.firmware_name import Firmware
from tests.helpers import spoken
from tests.speech import RATE

ZONE = ZoneInfo("America/Montreal")
COUNCIL = ScheduleSettings(time_zone=ZONE, slots=[{"days": ["Lundi", "sat"], "start": "19h00", "end": "21:00"}])


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=ZONE).timestamp()


def on_at(air, clock_time, quiet_for_s=0):
    air.follow_schedule(COUNCIL, at(f"2027-01-04 {clock_time}"), quiet_for_s)
    return air.is_on


@pytest.mark.parametrize(
    ("day", "hours"), [("2027-01-09", 6), ("2027-03-13", 5), ("2027-11-06", 7)], ids=["winter", "spring", "autumn"]
)
def test_a_slot_keeps_local_time_past_midnight_and_a_change_of_clocks(day, hours):
    night = ScheduleSettings(time_zone="America/Montreal", slots=[{"days": ["sat"], "start": "22:00", "end": "4:00"}])
    start = at(f"{day} 22:00")
    found = [night.programme_at(start + offset_s) for offset_s in (-1, 0, hours * 3600 - 1, hours * 3600)]
    assert found == [None, *[(start, start + hours * 3600, start + (hours + 3) * 3600)] * 2, None]


def test_a_meeting_that_overruns_is_not_cut_off():
    air = Air(AirState())
    assert [on_at(air, "18:59"), on_at(air, "19:00"), on_at(air, "20:00", 999)] == [False, True, True]
    assert (on_at(air, "23:30", quiet_for_s=100), air.overrunning) == (True, True)
    assert not on_at(air, "23:31", quiet_for_s=120)


def test_a_feed_that_never_falls_quiet_gets_its_own_captions_back_even_across_a_restart():
    on_at(air := Air(AirState()), "19:00")
    restarted = Air(air.state)
    assert on_at(restarted, "23:59")
    restarted.follow_schedule(COUNCIL, at("2027-01-05 00:00"), 0)
    assert not restarted.is_on


@pytest.mark.parametrize(("ordered_at", "stays"), [(None, False), ("17:55", True), ("18:10", True)])
def test_a_slot_with_no_overrun_ends_on_time_unless_a_person_asked_for_captions(ordered_at, stays):
    news = ScheduleSettings(time_zone=ZONE, slots=[{"days": ["mon"], "start": "18h", "end": "18:30", "overrun_min": 0}])
    air = Air(AirState())
    for clock_time in ("17:55", "18:00", "18:10", "18:29", "18:30"):
        assert air.is_on or clock_time <= "18:00"
        if clock_time == ordered_at:
            air.order(True, "command")
        air.follow_schedule(news, at(f"2027-01-04 {clock_time}"), 0)
    assert air.is_on == stays


def test_a_recess_does_not_end_a_meeting_that_overruns():
    on_at(air := Air(AirState()), "19:00")
    air.follow_contacts({"break": True})
    on_at(air, "21:20", quiet_for_s=900)
    air.follow_contacts({"break": False})
    assert air.is_on


def test_a_slot_begun_by_a_clock_in_the_future_does_not_stop_the_schedule():
    assert on_at(Air(AirState(slot_start_s=at("2036-01-07 19:00"))), "19:00")


def test_the_next_slot_is_named_in_the_sites_time():
    assert [COUNCIL.next_slot(at(f"2027-01-04 {each}")) for each in ("20:00", "21:00")] == [
        "Mon 2027-01-04 19:00 to Mon 21:00 EST",
        "Sat 2027-01-09 19:00 to Sat 21:00 EST",
    ]


def test_a_contact_overrides_the_schedule_both_ways_and_a_break_overrides_all():
    air = Air(AirState())
    air.follow_contacts({"on_air": True})
    assert [on_at(air, "18:00", 999), on_at(air, "19:00"), on_at(air, "19:10")] == [True] * 3
    air.follow_contacts({"on_air": True, "break": True})
    assert not on_at(air, "19:20")
    air.follow_contacts({"on_air": True, "break": False})
    assert on_at(air, "19:25")
    air.follow_contacts({"on_air": False})
    assert not on_at(air, "19:30")
    assert not on_at(Air(air.state), "19:40")  # nor does a reboot undo that


@pytest.mark.parametrize(("now", "resumes"), [(1060, True), (5, True), (9000, False)], ids=["soon", "1970", "later"])
def test_a_reboot_resumes_a_programme_unless_it_is_long_over(now, resumes, tmp_path):
    resume.save(tmp_path / "state", Resume(saved_at=1000, air=AirState(wanted=True, reason="command"), muted=True))
    state = resume.load(tmp_path / "state", now)
    assert (bool(state.air and state.air.wanted), state.muted) == (resumes, resumes)


def test_a_contact_that_opened_while_the_box_was_down_ends_the_programme():
    air = Air(AirState(wanted=True, reason="contact", contact_closed=True))
    air.follow_contacts({"on_air": False})
    assert not air.is_on


def test_the_clock_is_trusted_only_once_synchronised_and_then_carries_itself():
    now = {"unix": at("2026-06-01 00:00"), "monotonic": 5, "synchronised": False}
    clock = Clock(**{name: lambda name=name: now[name] for name in now})
    assert clock.trusted_unix_s() is None
    now |= {"unix": at("2027-01-04 19:00"), "synchronised": True}
    clock.check()
    now |= {"unix": 0, "monotonic": 65}
    clock.check()
    assert (clock.is_wrong, clock.trusted_unix_s()) == (True, at("2027-01-04 19:01"))


def test_a_date_from_before_the_image_was_built_is_wrong(monkeypatch):
    monkeypatch.setattr("firmware.supervision.clock.running", lambda: Firmware("pi", "1+20270104120000"))
    clocks = [Clock(has_battery=True, unix=lambda day=day: at(day)) for day in ("2027-01-03", "2027-01-05")]
    assert [clock.is_trusted for clock in clocks] == [False, True]


@pytest.fixture
def outputs():
    return Mock(can_air=True, holds_the_air=True)


def desk_of(outputs, **settings):
    return Desk(Settings(lang="fr", **settings), Resume(), outputs, lambda _: None)


def test_speech_airs_if_it_was_spoken_on_air_however_late_it_is_recognised(outputs):
    desk, words = desk_of(outputs), spoken("en privé bonsoir merci en privé", word_s=1)
    for second in range(8):
        if action := {2: "on-air", 4: "off-air"}.get(second):
            desk.act(action, "gamepad", second)
        desk.advance(words[max(second - 2, 0) : max(second - 1, 0)], second - 1, second)
        desk.hear(np.zeros(RATE, np.float32), second + 1)
    assert [call[0] for call in outputs.mock_calls] == ["take", "add", "add", "release"]
    aired = [caption for call in outputs.add.mock_calls for caption in call.args[0]]
    assert [(caption.content.text, caption.origin_s) for caption in aired] == [("bonsoir", 3), ("merci", 4)]


def test_a_short_break_loses_no_word_from_before_it_and_a_word_too_late_is_logged(outputs):
    desk, words = desk_of(outputs, on_air=True), spoken("le conseil vote vingt mille dollars", word_s=1)
    for second in range(12):
        if action := {2: "off-air", 3: "on-air", 4: "off-air"}.get(second):
            desk.act(action, "gamepad", second)
        desk.advance({3: words[:2], 11: words[2:]}.get(second, []), {11: 11}.get(second, 0), second)
        desk.hear(np.zeros(RATE, np.float32), second + 1)
    aired, late = ([each.content.text for each in calls.call_args.args[0]] for calls in (outputs.add, outputs.drop))
    assert (aired, late) == (["le", "conseil"], ["20"])


def test_a_slot_ends_a_programme_that_was_started_by_hand():
    (air := Air(AirState())).order(True, "command")
    assert [on_at(air, "18:55", 999), on_at(air, "19:00"), on_at(air, "21:05", 120)] == [True, True, False]


def test_an_order_to_go_off_air_outlives_a_restart_under_a_closed_contact():
    (air := Air(AirState())).follow_contacts({"on_air": True})
    air.order(False, "command")
    (restarted := Air(air.state)).follow_contacts({"on_air": True})
    assert not restarted.is_on


def test_choosing_no_topic_outlives_a_reload_and_a_restart(outputs):
    desk = desk_of(outputs, topic="hockey", style={"topics": {"hockey": {}}})
    desk.act("topic", "command", 0)
    desk.adopt(desk.settings)
    assert Desk(desk.settings, desk.state, outputs, print).topic is desk.topic is None


def test_muted_speech_goes_no_further(outputs):
    desk = desk_of(outputs)
    desk.act("mute", "gamepad", 0)
    assert not desk.hear(np.ones(RATE, np.float32), 1).any()


def test_language_topic_and_position_go_round(outputs):
    desk, seen = desk_of(outputs, topics=["curling", "météo"], style={"topics": {"curling": {}}}), []
    for _ in range(3):
        for name in ("language", "topic", "position"):
            desk.act(f"{name}:next", "gamepad", 0)
        desk.advance([], 0, 0)
        seen.append((desk.language, desk.topic, desk.position))
    assert seen == [("en", "curling", "lifted"), ("fr", "weather", "top"), ("en", "curling", "normal")]
    with pytest.raises(BoxError, match="choose from curling, culture"):
        desk.act("topic:golf", "command", 0)


def test_fast_speech_and_speech_without_words_are_measured(outputs):
    desk = desk_of(outputs)
    syllables = np.random.default_rng(0).normal(0, 0.1, 20 * RATE) * (np.arange(20 * RATE) % 5000 < 2400)
    desk.hear(syllables.astype(np.float32), 20)
    assert desk.uncaptioned_speech_s > 18
    desk.advance(spoken("mot " * 79 + "mot", word_s=0.25), 20, 20)
    assert (desk.words_a_minute, desk.uncaptioned_speech_s) == (240, 0)


def test_chords_and_a_map_of_the_users_own():
    pad = PadMap(GamepadSettings(map={"R1 + L1 + south": "text:§", "east": "none"}), ["bonsoir"])
    presses = [((), "south"), (("west",), "south"), (("l1",), "south"), (("r1", "l1"), "south"), (("r2",), "south")]
    actions = [pad.action(frozenset(held), button) for held, button in [*presses, ((), "east"), (("r2",), "north")]]
    assert actions == ["mark:.", "mark:.", "mark:!", "text:§", "macro:bonsoir", None, None]
