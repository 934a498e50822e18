import socket
import threading
import time
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hw.inserter import driver
from hw.inserter.control_a import Dialogue, InserterError, LinkSettings
from hw.inserter.driver import Inserter
from hw.inserter.simulated_encoder import SimulatedEncoder
from hw.inserter.simulator import SimulatedInserter
from hw.line21 import with_parity
from tests.helpers import pairs_of, wait_until

QUICK = LinkSettings(reply_wait_s=0.2)


def dialogue(protocol="eeg", **settings):
    return Dialogue(protocol, 1, LinkSettings(**settings), odd_parity=False)


def test_the_commands_are_those_of_the_manuals():
    assert dialogue().take == dialogue("evertz").take == bytes.fromhex("01 33 20 32 20 46 31 0D")
    assert dialogue().release == b"\x03"
    assert dialogue("evertz").release == bytes.fromhex("03 01 37 20 46 31 0D")
    assert dialogue(take_command="3 F{field}").take == b"\x013 F1\r"
    assert with_parity(bytes.fromhex("03 01 0D 14 2C 00")) == bytes.fromhex("83 01 0D 94 2C 80")


@pytest.mark.parametrize("make", ["eeg", "evertz"])
@pytest.mark.parametrize("field", [1, 2])
def test_take_send_and_release(make, field):
    with SimulatedInserter(make) as simulated, closing(Inserter(simulated.port, make, field, QUICK)) as inserter:
        assert simulated.encoder.blocked_fields == set()
        assert inserter.take()
        assert simulated.encoder.blocked_fields == {field}
        inserter.send(b"\x11\x3a\x13\x30")  # these begin with the bytes of XON and XOFF
    assert pairs_of(simulated) == [b"\x11\x3a", b"\x13\x30"]
    assert (simulated.encoder.blocked_fields, simulated.encoder.faults) == (set(), [])


def test_an_inserter_left_in_pass_through_is_recovered():
    with SimulatedInserter() as simulated, closing(Inserter(simulated.port, "eeg", 2, QUICK)) as inserter:
        simulated.encoder.receive(with_parity(b"\x013 2 F1\r"), 0)
        inserter.take()
        assert (simulated.encoder.blocked_fields, simulated.encoder.faults) == ({2}, [])


def test_a_refusal_is_explained_and_the_other_user_left_alone():
    with SimulatedInserter("evertz") as simulated:
        simulated.encoder.held_by_another_port = True
        inserter = Inserter(simulated.port, "evertz", 1, QUICK)
        with pytest.raises(InserterError, match="E9, another port holds the captions"):
            inserter.take()
        simulated.encoder.held_by_another_port, simulated.encoder.blocked_fields = False, {1}
        inserter.close()
    assert simulated.encoder.blocked_fields == {1}


def test_xoff_pauses_and_an_endless_pause_is_a_fault(monkeypatch):
    with SimulatedInserter() as simulated, closing(Inserter(simulated.port, "eeg", 1, QUICK)) as inserter:
        simulated.say(b"\x13\x13")
        wait_until(lambda: not inserter.is_ready())
        simulated.say(b"\x11")
        wait_until(inserter.is_ready)
        monkeypatch.setattr(driver, "LONGEST_PAUSE_S", 0.1)
        simulated.say(b"\x13")
        with pytest.raises(InserterError, match="has taken nothing"):
            wait_until(lambda: inserter.is_ready() is None)


def test_ports_that_cannot_be_used(tmp_path):
    (tmp_path / "file").touch()
    with SimulatedInserter() as simulated, closing(Inserter(simulated.port, "eeg", 1, QUICK)):
        for address, message in {
            simulated.port: "is in use",
            f"{tmp_path}/absent": "There is no serial port",
            f"{tmp_path}/file": "Cannot use .* as a serial port",
            "tcp://127.0.0.1:1": "the form is socket://HOST:PORT",
            "loop://": "the form is socket://HOST:PORT",
        }.items():
            with pytest.raises(InserterError, match=message):
                Inserter(address, "eeg", 1, QUICK)


def test_a_pulled_cable_is_an_error_and_closing_is_not():
    with SimulatedInserter() as simulated:
        inserter = Inserter(simulated.port, "eeg", 1, QUICK)
        inserter.take()
    with closing(inserter), pytest.raises(InserterError, match="Lost the inserter"):
        inserter.send(b"ab")


def test_over_tcp_the_bytes_have_no_parity():
    encoder = SimulatedEncoder("evertz", odd_parity=False)

    def serve(server):
        with server.accept()[0] as connection:
            while data := connection.recv(100):
                connection.sendall(encoder.receive(data, time.monotonic()))

    with socket.create_server(("127.0.0.1", 0)) as server:
        thread = threading.Thread(target=serve, args=(server,))
        thread.start()
        with closing(Inserter(f"socket://127.0.0.1:{server.getsockname()[1]}", "evertz", 1, QUICK)) as inserter:
            inserter.take()
            inserter.send(b"ab")
        thread.join()
    assert ([each.pair for each in encoder.pairs], encoder.faults, encoder.blocked_fields) == ([b"ab"], [], set())


@pytest.mark.parametrize("data", [b"a", b"a\x03", b"\x01a", b"\xe9a"])
def test_caption_data_can_never_be_a_command(data):
    with pytest.raises(ValueError, match="caption pairs"):
        dialogue().caption_data(data)


@pytest.mark.parametrize("cut", range(7))
def test_a_refusal_survives_a_split_read(cut):
    link, reply = dialogue(), with_parity(b"*\x13E2\r\n")
    assert {link.receive(reply[:cut]), link.receive(reply[cut:])} == {None, "E2, bad parameter"}
    assert link.paused


@given(st.lists(st.binary(max_size=40)))
def test_any_reply_leaves_flow_control_at_the_last_word(chunks):
    link = dialogue()
    for chunk in chunks:
        link.receive(chunk)
    orders = [byte & 0x7F for byte in b"\x11" + b"".join(chunks) if byte & 0x7F in (0x11, 0x13)]
    assert link.paused == (orders[-1] == 0x13)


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
    ],
)
def test_the_simulator_is_strict(data, fault):
    encoder = SimulatedEncoder("eeg")
    encoder.receive(data, now_s=1)
    assert fault in encoder.faults[0]


def test_the_simulator_notices_the_wrong_speed_and_an_evertz_left_blocking():
    with SimulatedInserter() as simulated, closing(Inserter(simulated.port, "eeg", 1, LinkSettings(baud=9600))) as link:
        assert not link.take()
    assert set(simulated.encoder.faults) == {"data at the wrong speed"}
    with SimulatedInserter("evertz") as simulated, closing(Inserter(simulated.port, "eeg", 1, QUICK)) as link:
        link.take()
    assert simulated.encoder.blocked_fields == {1}
