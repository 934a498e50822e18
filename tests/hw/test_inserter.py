import time
from contextlib import closing
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hw.inserter import driver, port, telnet
from hw.inserter.control_a import Replies, checked_pairs, checked_text, command
from hw.inserter.driver import Inserter
from hw.inserter.errors import InserterError
from hw.inserter.packets import Packets
from hw.inserter.port import Port
from hw.inserter.settings import LinkSettings, place
from hw.inserter.simulated_encoder import SimulatedEncoder
from hw.inserter.simulator import SimulatedInserter
from hw.line21 import with_parity
from tests.helpers import pairs_of, wait_until

CC1 = place(1, 3, 15)


def driven(simulated, make="eeg", channel=1, **settings):
    return closing(Inserter(simulated.port, LinkSettings(**settings).completed(make), place(channel, 3, 15)))


@pytest.mark.parametrize(
    ("make", "mode", "take", "restore"),
    [
        ("eeg", "pass-through", bytes.fromhex("01 33 20 32 20 46 31 0D"), b""),
        ("evertz", "pass-through", b"\x013 2 F1\r", bytes.fromhex("01 37 20 46 31 0D")),
        ("ultech", "pass-through", bytes.fromhex("01 33 20 32 20 4F 30 0D"), b"\x017 O0 C1\r\x017 O0 C2\r"),
        ("eeg", "text", b"\x012 cc1 3 b15 word\r", b""),
        ("evertz", "text", b"\x012 C1 3 B15\r", b"\x017 F1\r"),
    ],
)
def test_the_commands_are_those_of_the_manuals(make, mode, take, restore):
    settings = LinkSettings(mode=mode).completed(make)
    assert (command(settings.take_command, CC1), command(settings.restore_command, CC1)) == (take, restore)


def test_packets_are_those_of_the_published_examples():
    assert Packets(1, 1).grand_alliance(b"\x14\x2c", b"") == bytes.fromhex("01 31 07 94 2C 03 04")
    idle = "96 69 49 4F 43 00 00 72 F4 FC 80 80 FD 80 80" + " FA 00 00" * 18 + " 74 00 00 BF"
    assert Packets(1, 1).cdp(b"", b"") == bytes.fromhex(idle)
    window = bytes.fromhex("98 38 4A 00 62 1F 21")
    assert Packets(1, 1).grand_alliance(b"", window)[3:-2] == b"\x05\x27" + window + b"\0"


def test_the_cdp_counter_wraps():
    packets = Packets(2, 2)
    assert [packets.cdp(b"", b"")[5:7] for _ in range(65_537)][-2:] == [b"\xff\xff", b"\0\0"]


@pytest.mark.parametrize("make", ["eeg", "evertz", "ultech"])
@pytest.mark.parametrize(("channel", "field"), [(2, 1), (3, 2)])
def test_take_send_and_release(make, channel, field):
    with SimulatedInserter(make) as simulated, driven(simulated, make, channel) as inserter:
        assert simulated.encoder.blocked_fields == set()
        inserter.take()
        assert (inserter.answers, simulated.encoder.blocked_fields) == (True, {field})
        inserter.send(b"\x11\x3a\x13\x30")  # these begin with the bytes of XON and XOFF
        inserter.release()
    assert pairs_of(simulated) == [b"\x11\x3a", b"\x13\x30"]
    assert (simulated.encoder.blocked_fields, simulated.encoder.faults) == (set(), [])


def test_an_inserter_left_in_pass_through_is_recovered():
    with SimulatedInserter() as simulated, driven(simulated, channel=3) as inserter:
        simulated.encoder.receive(with_parity(b"\x013 2 F1\r"), 0)
        inserter.take()
        assert (simulated.encoder.blocked_fields, simulated.encoder.faults) == ({2}, [])


def test_a_poll_that_an_older_model_refuses_is_not_sent_again():
    with SimulatedInserter() as simulated, driven(simulated, poll_commands=["^AZ<cr>"]) as inserter:
        inserter.take()
        inserter.release()
    assert simulated.encoder.obeyed == ["Z", "3 2 F1"]


def test_xoff_pauses_and_an_endless_pause_is_a_fault(monkeypatch):
    with SimulatedInserter() as simulated, driven(simulated) as inserter:
        simulated.say(b"\x13\x13")
        wait_until(lambda: not inserter.is_ready())
        simulated.say(b"\x11")
        wait_until(inserter.is_ready)
        monkeypatch.setattr(driver, "LONGEST_PAUSE_S", 0.1)
        simulated.say(b"\x13")
        with pytest.raises(InserterError, match="takes nothing"):
            wait_until(lambda: inserter.is_ready() is None)


def test_ports_that_cannot_be_used(tmp_path):
    (tmp_path / "file").touch()
    with SimulatedInserter() as simulated, driven(simulated):
        for address, message in {
            simulated.port: "is in use",
            f"{tmp_path}/absent": "There is no serial port",
            f"{tmp_path}/file": "Cannot use .* as a serial port",
        }.items():
            with pytest.raises(InserterError, match=message):
                Port(address, LinkSettings())


def test_a_write_that_nobody_reads_ends_in_an_error():
    simulated = SimulatedInserter()  # never started
    with closing(Port(simulated.port, LinkSettings())) as link, pytest.raises(InserterError, match="Lost the"):
        link.write(bytes(1_000_000))


def test_handshake_lines_that_fall_are_a_pulled_cable(monkeypatch):
    wired = SimpleNamespace(cts=False, dsr=True, cd=False, read=lambda _: b"")  # a pseudo-terminal has none
    monkeypatch.setattr(port.serial, "serial_for_url", lambda *_, **__: wired)
    monkeypatch.setattr(port, "LINES_DOWN_S", 0.01)
    link = Port("/dev/ttyUSB0", LinkSettings())
    link.read()
    wired.dsr = False
    time.sleep(0.02)
    with pytest.raises(InserterError, match="Lost the inserter"):
        link.read()


@pytest.mark.parametrize("data", [b"a", b"a\x03", b"\x01a", b"\xe9a"])
def test_caption_data_can_never_be_a_command(data):
    with pytest.raises(ValueError, match="might act as a command"):
        checked_pairs(data)
    with pytest.raises(ValueError, match="might act as a command"):
        checked_text(data.decode("latin-1") + "\x06")


@pytest.mark.parametrize("cut", range(7))
def test_a_refusal_survives_a_split_read(cut):
    replies, reply = Replies(LinkSettings()), b"*\x13E2\r\n"
    replies.receive(reply[:cut])
    replies.receive(reply[cut:])
    assert (replies.refusal, replies.paused) == ("E2, bad parameter", True)


@given(st.lists(st.lists(st.integers(0, 127), max_size=40).map(bytes)))
def test_any_reply_leaves_flow_control_at_the_last_word(chunks):
    replies = Replies(LinkSettings())
    for chunk in chunks:
        replies.receive(chunk)
    orders = [byte for byte in b"\x11" + b"".join(chunks) if byte in (0x11, 0x13)]
    assert replies.paused == (orders[-1] == 0x13)


@given(st.lists(st.sampled_from(b"\xff\xff\xfd\xfb\xfa\xf0\x01a\r\0"), max_size=60).map(bytes), st.integers(0, 60))
def test_telnet_reads_the_same_wherever_it_is_cut(data, cut):
    reader = telnet.TelnetReader()
    halves = [reader.receive(data[:cut]), reader.receive(data[cut:])]
    assert tuple(map(b"".join, zip(*halves, strict=True))) == telnet.TelnetReader().receive(data)


@pytest.mark.parametrize(
    ("data", "fault"),
    [
        (b"\x03", "wrong framing"),
        (with_parity(b"a"), "outside any mode"),
        (with_parity(b"\x013 4 F1\r"), "unknown command"),
        (with_parity(b"\x013 2 F1\ra\x14\x2c"), "splits a code"),
        (with_parity(b"\x013 2 F1\r\x06"), "control byte"),
        (with_parity(b"\x013 2 F1\r" + b"ab" * 40), "overflow"),
        (with_parity(b"\x013 2 F1\rab\x03"), "not yet aired"),
        (with_parity(b"\x012 cc1 3 b15 word\rab\x03"), "not yet aired"),
        (with_parity(b"\x012 cc1 3 b15 word\r\x11\x3a"), "in text mode"),
    ],
)
def test_the_simulator_is_strict(data, fault):
    encoder = SimulatedEncoder("eeg")
    encoder.receive(data, now_s=1)
    assert fault in encoder.faults[0]


def test_the_simulator_notices_the_wrong_speed_and_an_evertz_left_blocking():
    with SimulatedInserter() as simulated, driven(simulated, baud=9600) as inserter:
        inserter.take()
    assert (inserter.answers, set(simulated.encoder.faults)) == (False, {"data at the wrong speed"})
    with SimulatedInserter("evertz") as simulated, driven(simulated, poll_commands=[]) as inserter:
        inserter.take()
        inserter.release()
    assert simulated.encoder.blocked_fields == {1}
