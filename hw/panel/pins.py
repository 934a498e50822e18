"""The gpiozero pin factory that this board needs."""

from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

Backend = Literal["lgpio", "rpi.gpio"]
HEADER_DRIVERS = ("pinctrl-rp1", "pinctrl-bcm2835", "pinctrl-bcm2711")
GPIO_CHIPS = Path("/sys/bus/gpio/devices")


class PanelError(Exception):
    """The message is one line: the cause, then the next step."""


def header_chip() -> int:
    """Found by its driver, because a kernel update has renumbered the Pi 5's."""
    for chip in sorted(GPIO_CHIPS.glob("gpiochip*")):
        if (chip.resolve().parent / "driver").resolve().name in HEADER_DRIVERS:
            return int(chip.name.removeprefix("gpiochip"))
    raise PanelError("This machine has no Raspberry Pi GPIO header. Remove the [panel] settings.")


def pin_factory(backend: Backend) -> Any:
    chip = header_chip()
    try:
        if backend == "rpi.gpio":
            from gpiozero.pins.rpigpio import RPiGPIOFactory

            return RPiGPIOFactory()
        # As it is imported, lgpio makes a pipe in the working folder, and fails if it cannot.
        with TemporaryDirectory() as folder, chdir(folder):
            from gpiozero.pins.lgpio import LGPIOFactory

        return LGPIOFactory(chip)
    except ImportError as error:
        raise PanelError(
            f"The GPIO library {backend} is not installed. Install it, or change panel.backend."
        ) from error
    except Exception as error:  # each library has classes of its own
        raise PanelError(f"Cannot open /dev/gpiochip{chip} ({error}). Add this user to the 'gpio' group.") from error
