import os
import re
import subprocess
import threading
from unittest.mock import Mock

import numpy as np
import pytest

from firmware.captions.settings import CaptionSettings
from firmware.on_air.desk import Desk
from firmware.on_air.health import faults
from firmware.on_air.messages import queued_messages
from firmware.on_air.preview import Preview
from firmware.on_air.stop import Stop
from firmware.settings import Settings
from firmware.store import resume
from firmware.store.resume import Resume
from firmware.supervision import senders as module
from firmware.supervision.alarms import Alarms, Change
from firmware.supervision.monitors import Monitors
from firmware.supervision.senders import Sender, senders
from firmware.supervision.settings import AlarmSettings
from firmware.words.library import Stock
from tests.helpers import captions, free_port, spoken, wait_until
from tests.rig.webhook import Webhook
from tests.speech import RATE

HEAT = Change("heat", "The box is at 84 °C.", raised=True)


def test_a_fault_on_the_edge_is_announced_once_and_a_warning_is_no_fault():
    alarms = Alarms([(told := []).append])
    for step, hot in enumerate([1, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0]):
        alarms.update({"heat": "Hot." if hot else None, "rate": "Fast."}, step * 0.2)
    assert (list(map(str, told)), alarms.has_fault) == (["ALARM: Hot.", "Warning: Fast.", "Cleared: Hot."], False)


def test_an_alarm_from_before_a_start_is_cleared_unless_it_stands_and_is_owed_until_that_is_sent(tmp_path):
    resume.save(path := tmp_path / "resume.json", Resume(saved_at=1, alarms={"heat": "Hot.", "audio": "None."}))
    monitors = Monitors([sender := Mock(has_sent_all=False)], resume.load(path, 86_400).alarms)
    monitors.review(100)
    monitors(HEAT)
    monitors.review(104)
    sender.assert_called_once_with(HEAT)
    monitors.review(106)
    assert [call.args[0] for call in sender.call_args_list] == [HEAT, Change("audio", "None.", raised=False)]
    assert monitors.uncleared.keys() == {"heat", "audio"}
    sender.has_sent_all = True
    monitors.review(107)
    assert (monitors.uncleared, sender.call_count) == ({"heat": HEAT.message}, 2)


def test_a_webhook_is_tried_until_it_takes_each_alarm_in_order(monkeypatch, caplog):
    monkeypatch.setattr(module, "RETRY_S", [0.05])
    with Webhook() as webhook:
        webhook.status = 302
        (send,) = senders(AlarmSettings(webhook=webhook.url), "Gaspé")
        send(HEAT)
        send(Change("heat", "", raised=False))
        wait_until(lambda: len(webhook.posts) > 1)
        webhook.status = 204
        wait_until(lambda: webhook.posts[-1]["state"] == "cleared")
    taken = [(post["box"], post["state"]) for post in webhook.posts if post["answer"] == 204]
    assert taken == [("Gaspé", "raised"), ("Gaspé", "cleared")]
    assert caplog.messages == ["Cannot send alarms by webhook (302). The box keeps trying."]


def test_a_webhook_may_have_a_password():
    with Webhook() as webhook:
        (send,) = senders(AlarmSettings(webhook=webhook.url.replace("//", "//me:p%40ss@")), "box")
        send(HEAT)
        wait_until(lambda: webhook.posts, 5)
    assert webhook.posts[0]["login"] == "Basic bWU6cEBzcw=="


def test_a_name_that_cannot_be_looked_up_does_not_stop_the_box(caplog):
    with Stop() as stop:
        Sender("webhook", lambda *_: "a..b".encode("idna"))(HEAT)
        wait_until(lambda: caplog.messages or stop.is_set())
    assert "Cannot send alarms by webhook" in caplog.text


def test_net_snmp_reads_our_trap(tmp_path):
    port, log = free_port(), tmp_path / "log"
    (tmp_path / "conf").write_text("authCommunity log station\n")
    command = ["snmptrapd", "-f", "-C", "-c", tmp_path / "conf", "-m", "", "-On", "-Lf", log, f"udp:127.0.0.1:{port}"]
    (send,) = senders(AlarmSettings(snmp_host="127.0.0.1", snmp_port=port, snmp_community="station"), "box-7")
    with subprocess.Popen(command, env=os.environ | {"SNMP_PERSISTENT_DIR": str(tmp_path)}) as daemon:
        try:
            wait_until(lambda: log.exists() and "NET-SNMP" in log.read_text())
            send(HEAT)
            wait_until(lambda: "heat" in log.read_text())
        finally:
            daemon.kill()
    root = ".1.3.6.1.4.1.8072.9999.9999.21"
    assert f'OID: {root}.0.1\t{root}.1.1 = STRING: "box-7"\t{root}.1.2 = STRING: "heat"' in log.read_text()
    assert re.search(r"Timeticks: \([1-9]", log.read_text())


def healthy_box():
    desk = Desk(
        Settings(lang="fr", on_air=True),
        Resume(),
        outputs := Mock(can_air=True, links=[link := Mock(fault=None)]),
        print,
    )
    desk.advance([], 0, 0)
    link.name, link.lateness_s = "port", lambda _: 0
    well = {
        name: Mock(fault=None, backlog_s=0, stock=Stock())
        for name in ("decoder", "gamepad", "headset", "keeper", "network")
    }
    well["team"], outputs.in_use = Mock(fault=None, voice="own"), [link]
    surroundings = Mock(temperature_c=50, settings_fault=None, unit_fault=None)
    return Mock(desk=desk, outputs=outputs, surroundings=surroundings, clock=Mock(is_wrong=False), **well)


@pytest.mark.parametrize(
    ("spoil", "kinds"),
    [
        (lambda box: None, set()),
        (lambda box: setattr(box.desk.meter, "speech_s", 31), {"captions"}),
        (lambda box: setattr(box.decoder, "backlog_s", 5), {"delay"}),
        (lambda box: setattr(box.outputs.links[0], "lateness_s", lambda _: 5), {"delay"}),
        (lambda box: box.desk.hear(np.full(31 * RATE, 1e-4, np.float32), 31), {"audio"}),
        (lambda box: box.desk.hear(np.ones(RATE, np.float32), 1), {"clipping"}),
        (lambda box: box.desk.advance(spoken("mot " * 70 + "mot", word_s=0.2), 20, 20), {"rate"}),
    ],
)
def test_a_box_that_only_looks_healthy_says_so(spoil, kinds):
    spoil(box := healthy_box())
    assert {kind for kind, message in faults(box, 0, 0).items() if message} == kinds


@pytest.mark.parametrize("is_journal", [False, True])
def test_words_spoken_off_air_never_reach_the_journal(is_journal, capfd, monkeypatch):
    monkeypatch.setenv("JOURNAL_STREAM", f"{os.fstat(1).st_dev}:{os.fstat(1).st_ino + (not is_journal)}")
    with queued_messages():
        Preview(CaptionSettings()).show(*captions("secret"))
    assert capfd.readouterr().out == "secret" * (not is_journal)


def test_a_box_that_loses_a_thread_stops_to_be_restarted():
    def run():
        with Stop() as stop:
            threading.Thread(target=lambda: 1 / 0).start()
            stop.wait(60)

    with pytest.raises(ZeroDivisionError):
        run()
