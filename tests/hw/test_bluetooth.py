"""The real bluetoothctl, against python-dbusmock's BlueZ on a bus of its own."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest

from hw.gamepad.bluetooth import pair_a_pad
from tests.helpers import wait_until

PAD, OTHER_PAD, PHONE = "11:22:33:44:55:66", "11:22:33:44:55:77", "AA:BB:CC:DD:EE:FF"


def call(path, method, *arguments):
    command = ["dbus-send", "--system", "--print-reply", "--dest=org.bluez", path, method, *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def path_of(address):
    return f"/org/bluez/hci0/dev_{address.replace(':', '_')}"


def has(address, name):
    asked = "org.freedesktop.DBus.Properties.Get", "string:org.bluez.Device1", f"string:{name}"
    return "true" in call(path_of(address), *asked).stdout


def put(address, name, value):
    setting = "org.freedesktop.DBus.Properties.Set", "string:org.bluez.Device1", f"string:{name}"
    assert call(path_of(address), *setting, f"variant:{value}").returncode == 0


@pytest.fixture
def nearby(monkeypatch):
    def started(*command):
        process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        stack.callback(process.kill)
        return process

    def add(address, icon):
        call("/", "org.bluez.Mock.AddDevice", "string:hci0", f"string:{address}", "string:Wireless Controller")
        put(address, "Icon", f"string:{icon}")

    with ExitStack() as stack:
        bus = started("dbus-daemon", "--session", "--print-address")
        monkeypatch.setenv("DBUS_SYSTEM_BUS_ADDRESS", bus.stdout.readline().strip())
        started("/usr/bin/python3", "-m", "dbusmock", "--template", "bluez5", "--logfile", "/dev/null")
        wait_until(lambda: call("/", "org.bluez.Mock.AddAdapter", "string:hci0", "string:box").returncode == 0)
        yield add


def test_only_a_lone_pad_is_paired(nearby):
    nearby(PHONE, "phone")
    assert pair_a_pad(1).startswith("No pad is asking")
    for address in (PAD, OTHER_PAD):
        nearby(address, "input-gaming")
    assert (pair_a_pad(1).startswith("2 pads are asking"), has(PAD, "Paired")) == (True, False)
    call("/org/bluez/hci0", "org.bluez.Adapter1.RemoveDevice", f"objpath:{path_of(OTHER_PAD)}")
    assert pair_a_pad(1) == "Paired Wireless Controller."
    assert [has(PAD, "Paired"), has(PAD, "Trusted"), has(PHONE, "Paired")] == [True, True, False]


def test_an_old_pairing_is_forgotten_only_if_its_pad_is_heard_during_the_scan(nearby):
    nearby(PAD, "input-gaming")
    put(PAD, "Paired", "boolean:true")
    assert pair_a_pad(1).startswith("No pad is asking")
    with ThreadPoolExecutor() as thread:
        pairing = thread.submit(pair_a_pad, 1)
        while not pairing.done():
            with suppress(AssertionError):  # once it has been removed
                put(PAD, "RSSI", "int16:-50")
    assert "old pairing was forgotten" in pairing.result()
