from contextlib import closing

import pytest
from gpiozero.pins.mock import MockFactory

from hw.panel import pins
from hw.panel.driver import Panel, PanelSettings
from hw.panel.pins import PanelError

SETTINGS = PanelSettings(inputs={"on_air": 5}, outputs={"tally": 17, "fault": 27, "heartbeat": 23})


@pytest.fixture
def factory(monkeypatch):
    factory = MockFactory()
    monkeypatch.setattr(pins, "pin_factory", lambda _: factory)
    return factory


def test_a_bouncing_contact_changes_once(factory):
    with closing(Panel(SETTINGS)) as panel:
        seen = []
        for step, closed in enumerate([1, 0, 1, 0, 1, 1, 1, 1, 0, 1, 1]):
            (factory.pin(5).drive_low if closed else factory.pin(5).drive_high)()
            seen.append(panel.contacts(step * 0.025)["on_air"])
    assert seen == [False] * 6 + [True] * 5


def test_the_fault_pin_is_high_only_while_all_is_well(factory):
    fault = factory.pin(27)
    with closing(Panel(SETTINGS)) as panel:
        assert not fault.state
        panel.show({"fault": False, "tally": True})
        assert (fault.state, factory.pin(17).state) == (True, True)
    assert not fault.state


def test_the_heartbeat_has_edges_only_while_it_is_driven(factory):
    with closing(Panel(SETTINGS)) as panel:
        factory.pin(23).clear_states()
        for step in range(25):
            panel.beat(step * 0.04)
        assert [change.state for change in factory.pin(23).states] == [False, True] * 7


def test_lgpio_is_loaded_in_a_folder_that_it_can_write(tmp_path, monkeypatch):
    (tmp_path / "lgpio.py").write_text("open('.lgd-nfy0', 'w').close()\nraise OSError('its pipe was made')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(pins, "header_chip", lambda: 0)
    monkeypatch.chdir("/proc")
    with pytest.raises(PanelError, match="its pipe was made"):
        pins.pin_factory("lgpio")


@pytest.mark.parametrize("number", [0, 4])
def test_the_header_is_found_whatever_the_kernel_numbers_it(number, tmp_path, monkeypatch):
    monkeypatch.setattr(pins, "GPIO_CHIPS", tmp_path / "bus")
    (tmp_path / "bus").mkdir()
    with pytest.raises(PanelError, match="no Raspberry Pi GPIO header"):
        pins.header_chip()
    for chip, driver in {4 - number: "brcmstb-gpio", number: "pinctrl-rp1"}.items():
        (device := tmp_path / f"device{chip}/gpiochip{chip}").mkdir(parents=True)
        (device.parent / "driver").symlink_to(tmp_path / driver)
        (tmp_path / "bus" / device.name).symlink_to(device)
    assert pins.header_chip() == number
