from unittest.mock import Mock

import evdev
import pytest
from evdev import ecodes
from hypothesis import given
from hypothesis import strategies as st

from hw.gamepad import driver, simulator
from hw.gamepad.buttons import BUTTONS, Buttons
from hw.gamepad.driver import Gamepads
from hw.gamepad.simulator import SimulatedPad
from tests.helpers import wait_until

KEY, AXIS = ecodes.EV_KEY, ecodes.EV_ABS


@pytest.fixture
def pads(tmp_path, monkeypatch):
    for name in ("InputDevice", "list_devices"):
        monkeypatch.setattr(evdev, name, getattr(evdev, name))
    monkeypatch.setattr(driver, "SCAN_EVERY_S", 0.02)
    simulator.install(tmp_path)
    return Gamepads()


def found(pads, pad):
    pads.scan()
    assert pad.opened.wait(10)


@pytest.mark.parametrize(
    ("make", "top", "left_of_four", "left_trigger", "cross_left"),
    [
        ("xbox", (KEY, 308, 1), (KEY, 307, 1), (AXIS, 2, 900), (AXIS, 16, -1)),
        ("playstation", (KEY, 307, 1), (KEY, 308, 1), (KEY, 312, 1), (AXIS, 16, -1)),
        ("generic", (KEY, 288, 1), (KEY, 291, 1), (KEY, 294, 1), (AXIS, 0, 0)),
    ],
)
def test_every_make_names_its_buttons_by_their_place(pads, tmp_path, make, top, left_of_four, left_trigger, cross_left):
    with SimulatedPad(tmp_path / "event4", make) as pad:
        found(pads, pad)
        for event in (top, left_of_four, left_trigger, cross_left):
            pad.send(*event)
        presses = list(pads.presses())
    assert [press.button for press in presses] == ["north", "west", "l2", "left"]
    assert presses[-1].held == {"north", "west", "l2"}


def test_a_pad_may_come_late_sleep_and_return_as_another(pads, tmp_path):
    with SimulatedPad(tmp_path / "event0", "keyboard"):
        assert (list(pads.presses()), pads.names) == ([], [])
    with SimulatedPad(tmp_path / "event1") as pad:
        found(pads, pad)
        pad.send(KEY, ecodes.BTN_TL, 1)  # and never let go
    wait_until(lambda: not list(pads.presses()) and not pads.names)
    pads.rumble("done")
    with SimulatedPad(tmp_path / "event7", "playstation") as pad:
        found(pads, pad)
        pad.press(ecodes.BTN_SOUTH)
        assert list(pads.presses()) == [(frozenset(), "south")]
        pads.rumble("alarm")
        wait_until(lambda: pad.rumbles == [list(driver.RUMBLES).index("alarm")])


def test_a_keyboard_is_opened_once_and_a_pad_may_take_its_node(pads, tmp_path, monkeypatch):
    monkeypatch.setattr(evdev, "InputDevice", opening := Mock(wraps=evdev.InputDevice))
    with SimulatedPad(tmp_path / "event0", "keyboard"):
        for _ in range(3):
            list(pads.presses())
    assert opening.call_count == 1
    with SimulatedPad(tmp_path / "event0") as pad:
        found(pads, pad)
        assert pads.names == ["xbox"]


def test_a_trembling_trigger_and_a_repeating_key_are_one_press_each():
    buttons = Buttons("xbox", {ecodes.ABS_Z: (0, 255)})
    events = [(AXIS, ecodes.ABS_Z, value) for value in (100, 160, 140, 170, 130, 200)] + [(KEY, 304, 1), (KEY, 304, 2)]
    assert [press[1] for event in events if (press := buttons.receive(*event))] == ["l2", "south"]


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 17) | st.integers(285, 320), st.integers(-2, 300))))
def test_any_events_give_only_presses_of_buttons_that_were_up(events):
    buttons = Buttons("xbox", {2: (0, 255), 16: (-1, 1), 17: (0, 0)})
    for held, button in filter(None, (buttons.receive(*event) for event in events)):
        assert button in set(BUTTONS) - held
