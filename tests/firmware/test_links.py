"""Links on their threads, against the simulated inserters."""

import os
import re
import socket
import subprocess
import threading
import time
import tty
from contextlib import closing, contextmanager

import pytest

from firmware.captions.items import Caption, Edit
from firmware.outputs import link as link_module
from firmware.outputs.devices import open_device
from firmware.outputs.link import Link
from firmware.outputs.release import release_noted
from firmware.outputs.settings import OutputSettings
from hw.inserter.errors import InserterError
from hw.inserter.simulated_encoder import SimulatedEncoder
from hw.inserter.simulator import SimulatedInserter
from hw.line21 import without_parity
from tests.helpers import captions, pairs_of, rows_shown, wait_until

ERASE = [b"\x14\x2c"] * 2
FRENCH = "À Noël, où êtes-vous? Très loin d'ici, près du lac gelé."
FRENCH_ROWS = ["À Noël, où êtes-vous ? Très", "loin d'ici, près du lac gelé."]


class Notes:
    def __init__(self):
        self.sent_at, self.lost, self.proofs = {}, [], {}

    def sent(self, _output, given, at_s):
        self.sent_at |= {getattr(each.content, "text", None): at_s for each in given}

    def dropped(self, _output, given):
        self.lost += [each.content.text for each in given]

    def proved(self, _output, proof, from_s, to_s):
        self.proofs |= {text: proof for text, at_s in self.sent_at.items() if from_s < at_s <= to_s}


@contextmanager
def on_air(address, protocol="eeg", notes=None, **link_settings):
    link = Link(
        OutputSettings(inserter=str(address), protocol=protocol, link=link_settings), notes or Notes(), lambda _: None
    )
    link.take()
    try:
        yield link
    finally:
        link.stop()
        link.join(20)


def say(link, text):
    link.add(captions(text, origin_s=time.monotonic()))


def finish(link):
    link.release(reading_s=0)
    wait_until(lambda: not link.is_busy)


def assert_released(encoder):
    assert (encoder.blocked_fields, encoder.faults) == (set(), [])


@pytest.mark.parametrize("make", ["eeg", "evertz", "ultech"])
def test_a_burst_is_paced_confirmed_and_cleared(make):
    with SimulatedInserter(make) as inserter, on_air(inserter.port, make, notes := Notes()) as link:
        say(link, FRENCH)
        finish(link)
    assert (rows_shown(pairs_of(inserter)), pairs_of(inserter)[-2:]) == (FRENCH_ROWS, ERASE)
    assert notes.proofs == dict.fromkeys(FRENCH.split(), "answered")
    assert_released(inserter.encoder)


def test_a_site_can_give_the_commands_of_another_make():
    commands = {"leave_command": "^C<cr>", "take_command": "^A3 2 O{output}<cr>", "restore_command": "^A7 O0 C1<cr>"}
    with SimulatedInserter("ultech") as inserter, on_air(inserter.port, "other", **commands) as link:
        say(link, "oui")
        finish(link)
    assert (inserter.encoder.obeyed, rows_shown(pairs_of(inserter))) == (["3 2 O0", "7 O0 C1"], ["oui"])


@pytest.mark.parametrize("make", ["eeg", "evertz", "ultech"])
def test_text_mode_airs_plain_letters_without_waiting_for_more(make):
    with SimulatedInserter(make) as inserter, on_air(inserter.port, make, mode="text") as link:
        say(link, FRENCH + " Faux")
        link.add([Caption(Edit.ERASE_WORD), *captions("Vrai")])
        wait_until(lambda: "Vrai" in "".join(inserter.encoder.rows))
        link.move("top")
        say(link, "Haut")
        wait_until(lambda: "Haut" in "".join(inserter.encoder.rows))
        finish(link)
    rows = [row.strip() for row in inserter.encoder.rows]
    assert list(filter(None, rows)) == ["A Noel, ou etes-vous ? Tres", "loin d'ici, pres du lac gele.", "Vrai", "Haut"]
    assert rows[-3:] == [""] * 3
    assert make == "ultech" or any(
        command.lower().startswith("2") and "b3" in command.lower() for command in inserter.encoder.obeyed
    )
    assert_released(inserter.encoder)


def test_an_inserter_that_comes_back_is_sent_recent_words_and_no_stale_ones(tmp_path):
    port, first = tmp_path / "by-id", SimulatedInserter().__enter__()
    port.symlink_to(first.port)
    with SimulatedInserter() as second, on_air(port, notes=(notes := Notes())) as link:
        wait_until(lambda: link.is_live)
        port.unlink()
        first.__exit__()
        wait_until(lambda: link.fault)
        link.add(
            captions("trop vieux", origin_s=time.monotonic() - 60) + captions("récent", origin_s=time.monotonic() + 60)
        )
        port.symlink_to(second.port)
        finish(link)
    assert (rows_shown(pairs_of(second)), notes.lost, link.fault) == (["récent"], ["trop", "vieux"], None)
    assert_released(second.encoder)


def test_a_stuck_inserter_holds_up_no_other():
    with (
        SimulatedInserter() as stuck,
        SimulatedInserter() as good,
        on_air(stuck.port) as slow,
        on_air(good.port) as quick,
    ):
        wait_until(lambda: slow.is_live)
        stuck.encoder.is_stuck = True
        for link in (slow, quick):
            say(link, FRENCH)
        finish(quick)
        assert (rows_shown(pairs_of(good)), slow.is_busy) == (FRENCH_ROWS, True)
        wait_until(lambda: "takes nothing" in (slow.fault or ""))


def test_a_refusal_is_explained_and_the_other_user_left_alone():
    with SimulatedInserter("evertz") as inserter:
        inserter.encoder.held_by_another_port = True
        with on_air(inserter.port, "evertz") as link:
            wait_until(lambda: "E9, another port holds the captions" in (link.fault or ""))
    assert "7 F1" not in inserter.encoder.obeyed


def test_with_its_return_wire_broken_an_inserter_gets_its_captions_and_is_released(monkeypatch):
    with SimulatedInserter("evertz") as inserter, on_air(inserter.port, "evertz") as link:
        wait_until(lambda: link.is_live)
        with monkeypatch.context() as broken:
            broken.setattr(inserter, "say", lambda _: None)
            wait_until(lambda: "no longer answers" in (link.fault or ""))
            say(link, "oui")
            link.release(reading_s=0)
            wait_until(lambda: not link.is_live and not inserter.encoder.blocked_fields)
            taken = inserter.encoder.obeyed.count("3 2 F1")
            time.sleep(2.5)
            assert (rows_shown(pairs_of(inserter)), inserter.encoder.obeyed.count("3 2 F1")) == (["oui"], taken)
        wait_until(lambda: not link.is_busy and not link.fault)


@pytest.mark.parametrize("make", ["eeg", "ultech"])
def test_an_inserter_that_is_unplugged_from_the_start_is_a_fault_and_is_taken_when_it_comes(make, monkeypatch):
    monkeypatch.setattr("hw.inserter.driver.POLL_EVERY_S", 0.1)
    with SimulatedInserter(make) as inserter:
        inserter.cable_is_pulled = True
        with on_air(inserter.port, make, reply_wait_s=0.2) as link:
            wait_until(lambda: "does not answer" in (link.fault or ""), 10)
            inserter.cable_is_pulled = False
            wait_until(lambda: not link.fault, 10)
            say(link, "oui")
            finish(link)
    assert rows_shown(pairs_of(inserter)) == ["oui"]


def test_a_silent_inserter_fails_its_probe_unless_it_need_not_answer():
    def probe(**link):
        with closing(open_device(OutputSettings(inserter=inserter.port, link=link | {"reply_wait_s": 0.05}))) as device:
            return device.probe()

    with SimulatedInserter() as inserter:
        inserter.cable_is_pulled = True
        assert probe(must_answer=False) is False
        with pytest.raises(InserterError, match="does not answer"):
            probe()


def test_a_monitor_port_that_comes_late_is_opened_on_air(tmp_path, monkeypatch):
    monkeypatch.setattr("hw.inserter.monitor.REOPEN_AFTER_S", 0.1)
    port, notes = tmp_path / "monitor", Notes()
    with SimulatedInserter() as inserter, on_air(inserter.port, "eeg", notes, monitor=str(port)) as link:
        wait_until(lambda: "no serial port" in (link.fault or ""))
        port.symlink_to(inserter.monitor_port)
        wait_until(lambda: not link.fault, 10)
        say(link, "oui")
        wait_until(lambda: notes.proofs.get("oui") == "echoed", 10)


def test_a_damaged_note_holds_up_no_other_release(tmp_path):
    with SimulatedInserter("evertz") as inserter:
        inserter.encoder.blocked_fields.add(1)
        (bad := tmp_path / "bad.json").write_text("{")
        (good := tmp_path / "good.json").write_text(f'{{"inserter": "{inserter.port}", "protocol": "evertz"}}')
        assert "is damaged" in release_noted([bad, good])[str(bad)]
    assert_released(inserter.encoder)


def test_a_stop_in_mid_sentence_leaves_no_frozen_caption():
    with SimulatedInserter("evertz") as inserter, on_air(inserter.port, "evertz") as link:
        say(link, FRENCH * 3)
        wait_until(lambda: rows_shown(pairs_of(inserter)))
    assert pairs_of(inserter)[-2:] == ERASE
    assert_released(inserter.encoder)


def test_an_eeg_is_never_polled_in_pass_through_since_upstream_captions_would_leak_in(monkeypatch):
    monkeypatch.setattr("hw.inserter.driver.POLL_EVERY_S", 0.1)
    with SimulatedInserter() as inserter, on_air(inserter.port) as link:
        wait_until(lambda: link.is_live)
        time.sleep(1)
        assert inserter.encoder.obeyed == ["S", "b", "3 2 F1"]


@pytest.mark.parametrize("make", ["eeg", "evertz"])
def test_a_monitor_port_proves_each_word_and_notices_a_pulled_cable(make, monkeypatch):
    monkeypatch.setattr(link_module, "STALE_S", 60)
    notes = Notes()
    with (
        SimulatedInserter(make) as inserter,
        on_air(inserter.port, make, notes, monitor=inserter.monitor_port, poll_on_air=False) as link,
    ):
        wait_until(lambda: link.is_live)
        time.sleep(1)
        say(link, "bonjour")
        wait_until(lambda: notes.proofs.get("bonjour") == "echoed")
        inserter.cable_is_pulled = True
        say(link, "ces mots tombent dans le vide")
        wait_until(lambda: link.fault)
        assert "vide" not in notes.proofs
        inserter.cable_is_pulled = False
        wait_until(lambda: "vide" in " ".join(rows_shown(pairs_of(inserter))))
        inserter.encoder.in_bypass = True
        wait_until(lambda: "in bypass" in (link.fault or ""))


def test_a_modem_dials_dials_again_when_cut_off_and_hangs_up(monkeypatch):
    monkeypatch.setattr(link_module, "STALE_S", 60)
    with (
        SimulatedInserter("evertz", "5145550100") as inserter,
        on_air(inserter.port, "evertz", dial="5145550100") as link,
    ):
        say(link, "très")  # its code begins with the byte of XON
        wait_until(lambda: rows_shown(pairs_of(inserter)) == ["très"])
        inserter.modem.cut_off = inserter.modem.is_busy = True
        wait_until(lambda: "the modem said BUSY" in (link.fault or ""))
        inserter.modem.is_busy = False
        say(link, "bien")
        finish(link)
        assert (rows_shown(pairs_of(inserter))[-1].split()[-1], inserter.modem.in_call) == ("bien", False)
    assert_released(inserter.encoder)


@pytest.mark.parametrize("scheme", ["socket", "telnet"])
def test_over_a_network_the_bytes_have_no_parity(scheme):
    encoder, received = SimulatedEncoder("evertz", odd_parity=False), bytearray()

    def serve(server):
        with server.accept()[0] as connection:
            connection.sendall(b"\xff\xfd\x18\xff\xfb\x01" * (scheme == "telnet"))  # DO terminal type, WILL echo
            while data := connection.recv(100):
                received.extend(data)
                if scheme == "telnet":
                    data = data.replace(b"\r\0", b"\r").replace(b"\xff\xfc\x18\xff\xfe\x01", b"")
                connection.sendall(encoder.receive(data, time.monotonic()))

    with socket.create_server(("127.0.0.1", 0)) as server:
        (thread := threading.Thread(target=serve, args=(server,))).start()
        with on_air(f"{scheme}://127.0.0.1:{server.getsockname()[1]}", "evertz") as link:
            say(link, FRENCH)
            finish(link)
        thread.join()
    assert rows_shown(each.pair for each in encoder.pairs) == FRENCH_ROWS
    assert (b"\xff\xfc\x18\xff\xfe\x01" in received) == (scheme == "telnet")
    assert_released(encoder)


def packets_sent(protocol):
    ours, theirs = os.openpty()
    tty.setraw(theirs)
    data = bytearray()
    threading.Thread(
        target=lambda: [data.extend(os.read(ours, 4096)) for _ in iter(lambda: data[-1:] != b"#", False)], daemon=True
    ).start()
    with on_air(os.ttyname(theirs), protocol) as link:
        say(link, FRENCH)
        finish(link)
    os.write(theirs, b"#")
    wait_until(lambda: data[-1:] == b"#")
    return bytes(data[:-1])


def test_gstreamer_reads_608_and_708_from_our_cdps(tmp_path):
    def convert(source, size, caps, rest):
        stream = f"filesrc location={tmp_path / source} blocksize={size} ! closedcaption/x-cea-708,format={caps}"
        command = ["gst-launch-1.0", "-q", *rest.format(f"{stream},framerate=30000/1001").split()]
        debug = {"GST_DEBUG": "cc708decoder:6", "GST_DEBUG_NO_COLOR": "1"}
        return subprocess.run(command, env=os.environ | debug, capture_output=True, check=True, timeout=100)

    data = packets_sent("cdp")
    cdps = [data[at + 4 : at + 77] for at in range(0, len(data), 77)]
    assert all(sum(cdp) % 256 == 0 and int.from_bytes(cdp[5:7]) == number for number, cdp in enumerate(cdps))
    (tmp_path / "cdp").write_bytes(b"".join(cdps))
    line_21 = without_parity(
        convert("cdp", 73, "cdp", "{} ! ccconverter ! closedcaption/x-cea-608,format=raw ! fdsink").stdout
    )
    assert rows_shown(line_21[at : at + 2] for at in range(0, len(line_21), 2)) == FRENCH_ROWS

    (tmp_path / "cc").write_bytes(b"".join(cdp[9:69] for cdp in cdps))
    video = f"videotestsrc num-buffers={len(cdps) + 2} ! video/x-raw,format=I420,framerate=30000/1001"
    drawn = convert(
        "cc", 60, "cc_data", video + " ! cc708overlay name=o ! fakesink {} ! identity datarate=1798 ! o.cc_sink"
    )
    letters = re.findall(rb"\[text x=(\d+) y=(\d+) .* 0x(\w+)", drawn.stderr)
    cells = {(int(row), int(column)): chr(int(code, 16)) for column, row, code in letters}
    assert ["".join(cells[cell] for cell in sorted(cells) if cell[0] == row) for row in (1, 2)] == FRENCH_ROWS


def test_grand_alliance_packets_carry_both():
    data, by_kind = packets_sent("grand-alliance"), {b"1": [], b"A": []}
    while data:
        packet, data = data[: data[2]], data[data[2] :]
        assert (packet[0], packet[-1], sum(packet) % 256) == (1, 4, 0)
        by_kind[packet[1:2]].append(packet[3:-2])
    assert rows_shown(map(without_parity, by_kind[b"1"])) == FRENCH_ROWS
    assert [packet[0] >> 6 for packet in by_kind[b"A"]] == [number % 4 for number in range(len(by_kind[b"A"]))]
    assert "lac gelé.".encode("latin-1") in b"".join(packet[2 : 2 + packet[1] % 32] for packet in by_kind[b"A"])
