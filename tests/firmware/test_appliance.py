"""The real process, with the real model, as its three users work it."""

import csv
import json
import signal
import time
import wave
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from evdev import ecodes

from firmware.control.socket import ask
from tests.helpers import only_line, pairs_of, wait_until
from tests.oracles import zvbi_screen
from tests.rig.box import RunningBox
from tests.rig.site import Site
from tests.rig.webhook import Webhook

pytestmark = pytest.mark.usefixtures("model_folder")
SAID = "Vous êtes présentement le seul participant dans cette conférence"


def is_released(site):
    return not site.inserter.encoder.blocked_fields


def test_a_respeaker_works_with_the_pad_alone(tmp_path):
    with Site('respeaker = "Marie"\nagreed_to_recording = ["Marie"]\nstyle.macros.fin = "À demain."') as site:
        site.start()
        wait_until(lambda: site.ask()["gamepads"] and site.ask()["level_dbfs"] > -70)
        site.speak().wait()  # a rehearsal
        site.pad.press(ecodes.BTN_START)
        site.pad.press(ecodes.BTN_Y)
        wait_until(lambda: site.text == ">>")
        site.speak().wait()
        site.pad.press(ecodes.BTN_TL, ecodes.BTN_SOUTH)
        wait_until(lambda: "conférence" in site.text and site.text[-1] in ".!")
        assert site.text[:-1].strip() == f">> {SAID}"

        site.ask("mute:on")
        site.speak().wait()
        site.pad.send(ecodes.EV_ABS, ecodes.ABS_RZ, 1023)
        site.pad.press(ecodes.BTN_SOUTH)
        wait_until(lambda: site.text.endswith("À demain."))
        site.pad.send(ecodes.EV_ABS, ecodes.ABS_RZ, 0)
        site.pad.send(ecodes.EV_ABS, ecodes.ABS_HAT0X, -1)
        wait_until(lambda: site.text.endswith("À"))
        site.pad.press(ecodes.BTN_SELECT)
        wait_until(lambda: is_released(site))
        assert (site.text.count("participant"), site.inserter.encoder.faults) == (1, [])
        assert site.pad.rumbles == [0] * 6
        assert site.stop() == 0
        assert site.process.stdout.read().count("participant") == 1  # the rehearsal, and nothing that was muted

        assert site.command("log", "--out", tmp_path / "log.csv").returncode == 0
        rows = list(csv.DictReader((tmp_path / "log.csv").read_text("utf-8-sig").splitlines()))
        spoken = [row for row in rows if row["source"] == "speech"]
        assert " ".join(row["text"] for row in spoken if row["kind"] == "word").rstrip(".") == SAID
        assert {(row["respeaker"], row["outcome"]) for row in spoken} == {("Marie", "answered")}
        assert all(0 < float(row["delay_s"]) < 60 for row in spoken)
        assert "<erased>" in site.command("log").stdout
        recorded_s = 0
        for row in (row for row in rows if row["kind"] == "recording"):
            with wave.open(str(site.home / "recordings" / row["text"])) as file:
                recorded_s += file.getnframes() / file.getframerate()
        on_air, muted = (
            next(datetime.fromisoformat(r["at"]) for r in rows if r["text"].startswith(start))
            for start in ("On air", "Muted")
        )
        assert recorded_s == pytest.approx((muted - on_air).total_seconds(), abs=1)


def test_a_remote_site_is_worked_by_its_contacts_and_takes_new_style_on_air():
    with Site('respeaker = "Marie"') as site:
        site.start()
        wait_until(lambda: site.level("fault"))
        assert (site.inserter.encoder.obeyed, site.is_beating(), site.notices) == ([], False, ["READY=1", "WATCHDOG=1"])
        site.contact("on_air", True)
        site.contact("lift", True)
        wait_until(lambda: site.level("tally"))
        assert site.is_beating()
        site.configure('respeaker = "Marie"\nstyle.replace."cette conférence" = "ce conseil"')
        wait_until(lambda: "Settings reloaded: style." in site.lines)
        site.speak()
        wait_until(lambda: "dans ce conseil" in site.text and site.level("captions"))
        assert max(zvbi_screen(pairs_of(site.inserter))) == 12

        site.contact("break", True)
        wait_until(lambda: is_released(site) and not site.level("tally"))
        site.contact("break", False)
        wait_until(lambda: not is_released(site))
        site.process.send_signal(signal.SIGSTOP)
        wait_until(lambda: not site.is_beating())
        site.process.send_signal(signal.SIGCONT)

        status = json.loads(site.command("status", "--json").stdout)
        assert (status["on_air"], status["by"], status["recording"]) == (True, "contact", False)
        assert "The box is running" in only_line(site.command("selftest"))
        assert "already running" in only_line(site.command("run", "--config", site.config))
        assert "there is no action 'dance'" in only_line(site.command("do", "dance"))
        assert "one line of UTF-8" in only_line(site.command("do", "text:\udce0"))
        assert (site.stop(), is_released(site), site.level("fault"), site.notices[-1]) == (0, True, 0, "WATCHDOG=1")
        assert "STOPPING=1" in site.notices
        assert list((site.home / "recordings").iterdir()) == []
        events = [text for (text,) in site.logged("SELECT text FROM events")]
        assert (events[0], "Captions moved: lifted." in events, events[-1]) == (
            "The box started.",
            True,
            "The box stopped.",
        )


def test_devices_that_arrive_late_join_a_scheduled_programme():
    now = datetime.now(ZoneInfo("America/Montreal"))
    start, end = now - timedelta(minutes=2), now + timedelta(minutes=30)
    slot = f'{{ days = ["{start:%a}"], start = "{start:%H:%M}", end = "{end:%H:%M}" }}'
    with Site(f'[schedule]\ntime_zone = "America/Montreal"\ntrust_clock = "battery"\nslots = [{slot}]', "eeg") as site:
        site.pull_inserter()
        site.pulse.pull("microphone")
        site.start()
        wait_until(lambda: {kind.split()[0] for kind in site.ask()["alarms"]} == {"audio", "inserter"})
        assert site.command("status").returncode == 1
        site.plug_inserter()
        site.plug_microphone()
        site.speak(times=100)
        wait_until(lambda: "participant" in site.text)
        assert (site.ask()["by"], f"{start:%H:%M} to" in site.ask()["next_slot"]) == ("schedule", True)
        site.ask("off-air")
        site.ask("restart")  # systemd has been told that it is stopping, and would kill it if it went on
        assert (site.process.wait(30), (site.home / "control.socket").exists()) == (0, False)


def test_after_a_power_cut_the_inserter_is_released():
    with Site() as site:
        for releaser in ("the command", "the next start"):
            started = time.time()
            site.start("--on-air")
            wait_until(lambda: list((site.home / "taken").glob("*.json")) and site.level("tally"))
            assert ask(site.home)["team"]["turn_s"] <= time.time() - started  # and not the machine's uptime
            site.process.send_signal(signal.SIGSTOP)
            for process in [*site.children, site.process]:
                process.kill()
            time.sleep(0.5)
            assert not is_released(site)
            if releaser == "the command":
                assert site.command("release").stdout.startswith("Released")
            else:
                site.start()
            wait_until(lambda: is_released(site) and not list((site.home / "taken").glob("*.json")))
        site.alarm_at("restart", "raised", 0)


def test_an_alarm_that_a_restart_ends_is_cleared_at_the_webhook_and_a_restart_on_air_is_refused(home):
    def told():
        return [post["state"] for post in webhook.posts if post["alarm"] == "voice"]

    with Webhook() as webhook:
        settings = f'alarms.webhook = "{webhook.url}"'
        with RunningBox(f'voice = "Nobody"\n{settings}', console="off", users=False, home=home) as box:
            box.ask("on-air")
            assert "Go off air to restart" in only_line(box.command("do", "restart"))
            wait_until(told)
        with RunningBox(settings, console="off", users=False, home=home):
            wait_until(lambda: told() == ["raised", "cleared"], 15)


def test_selftest_checks_each_device_and_airs_nothing_unless_asked():
    def results(*flags):
        ended = site.command("selftest", "--json", *flags)
        return ended.returncode, {
            each["check"].split()[0]: each["result"] for each in json.loads(ended.stdout)["checks"]
        }

    with Site('headset.output = "pulse:microphone"', "eeg") as site:
        (site.home / "settings.toml").symlink_to(site.config)
        site.speak(times=100)
        passed = dict.fromkeys(["storage", "clock", "audio", "headset", "gamepad", "panel", "inserter"], "passed")
        assert results()[1].items() >= (passed | {"heat": "skipped", "webhook": "skipped"}).items()
        assert (site.inserter.encoder.pairs, site.webhook.posts, site.pad.rumbles) == ([], [], [1])
        assert results("--test-caption")[1].items() >= (passed | {"webhook": "passed"}).items()
        assert (site.text, is_released(site)) == ("Test captionbox : à Noël, où êtes-vous ?", True)
        site.inserter.encoder.has_video = False
        site.pulse.pull("microphone")
        status, found = results()
        assert (status, found["inserter"], found["audio"], found["headset"]) == (1, "failed", "failed", "failed")
