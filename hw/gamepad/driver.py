"""Every gamepad that is plugged in, now or later, whatever its name or node."""

import select
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

import evdev
from evdev import ecodes, ff

from hw.gamepad.buttons import Button, Buttons, Layout, layout_of

SCAN_EVERY_S = 1.0
Rumble = Literal["done", "muted", "refused", "alarm"]
RUMBLES: dict[Rumble, tuple[int, int, int]] = {  # the strong and the weak motor, and milliseconds
    "done": (0, 0x9000, 60),
    "muted": (0, 0xFFFF, 400),
    "refused": (0xC000, 0, 250),
    "alarm": (0xFFFF, 0xFFFF, 700),
}


class Press(NamedTuple):
    held: frozenset[Button]
    button: Button


class _Pad:
    def __init__(self, device: Any, layout: Layout) -> None:
        self.device = device
        abilities = device.capabilities()
        self.buttons = Buttons(layout, {code: (axis.min, axis.max) for code, axis in abilities.get(ecodes.EV_ABS, [])})
        self.effects: dict[Rumble, int] = {}
        if ecodes.FF_RUMBLE in abilities.get(ecodes.EV_FF, []):
            with suppress(OSError):  # a pad that cannot shake still has buttons
                self.effects = {name: device.upload_effect(_effect(*shape)) for name, shape in RUMBLES.items()}


def _effect(strong: int, weak: int, milliseconds: int) -> ff.Effect:
    motors = ff.EffectType(ff_rumble_effect=ff.Rumble(strong, weak))
    return ff.Effect(ecodes.FF_RUMBLE, -1, 0, ff.Trigger(0, 0), ff.Replay(milliseconds, 0), motors)


class Gamepads:
    def __init__(self, layout: Layout | None = None) -> None:
        self._layout = layout
        self._pads: dict[str, _Pad] = {}
        self._others: dict[str, int] = {}  # by when each node was made. Closing one waits on the kernel
        self._next_scan_at = 0.0

    @property
    def names(self) -> list[str]:
        return [pad.device.name for pad in list(self._pads.values())]

    def presses(self) -> Iterator[Press]:
        """Wait up to a second for some."""
        if time.monotonic() >= self._next_scan_at:
            self.scan()
        ready, _, _ = select.select([pad.device for pad in self._pads.values()], [], [], SCAN_EVERY_S)
        for device in ready:
            pad = self._pads[device.path]
            try:
                for event in device.read():
                    if press := pad.buttons.receive(event.type, event.code, event.value):
                        yield Press(*press)
            except BlockingIOError:
                pass
            except OSError:
                del self._pads[device.path]
                with suppress(OSError):
                    device.close()

    def rumble(self, name: Rumble) -> None:
        """From any thread. It does not wait."""
        for pad in list(self._pads.values()):
            if name in pad.effects:
                with suppress(OSError, ValueError, evdev.EvdevError):  # just unplugged
                    pad.device.write(ecodes.EV_FF, pad.effects[name], 1)

    def scan(self) -> None:
        self._next_scan_at = time.monotonic() + SCAN_EVERY_S
        for path in set(evdev.list_devices()) - set(self._pads):
            with suppress(OSError):  # not ready yet, or gone again
                if self._others.get(path) == (made := Path(path).stat().st_ctime_ns):
                    continue
                device = evdev.InputDevice(path)
                keys = set(device.capabilities(absinfo=False).get(ecodes.EV_KEY, []))
                if layout := layout_of(device.info.vendor, keys):
                    self._pads[path] = _Pad(device, self._layout or layout)
                else:
                    self._others[path] = made
                    device.close()
