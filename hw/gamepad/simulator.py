"""A gamepad behind a Unix socket, in place of /dev/input. evdev's own code reads and writes its events.

`SimulatedPad` is the pad, in any process. `install` makes evdev find the pads in a folder.
"""

import errno
import json
import os
import socket
import struct
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import evdev
from evdev import AbsInfo, DeviceInfo, ecodes, ff
from evdev.eventio import EventIO

EVENT = struct.Struct("llHHi")  # the kernel's input_event
_HAT = {ecodes.ABS_HAT0X: (-1, 1), ecodes.ABS_HAT0Y: (-1, 1)}
MAKES: dict[str, dict[str, Any]] = {
    "xbox": {
        "vendor": 0x045E,
        "keys": [304, 305, 307, 308, 310, 311, 314, 315, 316, 317, 318],
        "axes": _HAT | {ecodes.ABS_Z: (0, 1023), ecodes.ABS_RZ: (0, 1023)},
    },
    "playstation": {"vendor": 0x054C, "keys": [304, 305, 307, 308, *range(310, 319)], "axes": _HAT},
    "generic": {"vendor": 0x0079, "keys": [*range(288, 300)], "axes": {0: (0, 255), 1: (0, 255)}},
    "keyboard": {"vendor": 0x046D, "keys": [*range(1, 120)], "axes": {}},
}


class SimulatedPad:
    def __init__(self, node: Path, make: str = "xbox") -> None:
        self._node, self._make = node, make
        self.rumbles: list[int] = []  # the effects played, numbered as they were uploaded
        self.opened = threading.Event()
        self._readers: list[socket.socket] = []
        self._server = socket.socket(socket.AF_UNIX)

    def __enter__(self) -> Self:
        self._node.with_suffix(".json").write_text(json.dumps({"name": self._make} | MAKES[self._make]))
        self._server.bind(str(self._node))
        self._server.listen()
        threading.Thread(target=self._serve, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._node.unlink()
        for end in [self._server, *self._readers]:
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
            end.close()

    def send(self, kind: int, code: int, value: int) -> None:
        if code not in MAKES[self._make]["keys" if kind == ecodes.EV_KEY else "axes"]:
            raise ValueError(f"a {self._make} pad has no code {code} of type {kind}")
        self._readers[-1].sendall(EVENT.pack(0, 0, kind, code, value) + EVENT.pack(0, 0, ecodes.EV_SYN, 0, 0))

    def press(self, *keys: int) -> None:
        """Down in order, then up."""
        for key, value in [(key, 1) for key in keys] + [(key, 0) for key in keys[::-1]]:
            self.send(ecodes.EV_KEY, key, value)

    def _serve(self) -> None:
        with suppress(OSError):
            while True:
                self._readers.append(self._server.accept()[0])
                self.opened.set()
                while data := self._readers[-1].recv(EVENT.size):
                    self.rumbles.append(EVENT.unpack(data)[3])


class _Device(EventIO):
    def __init__(self, path: str) -> None:
        self._described = json.loads(Path(path).with_suffix(".json").read_text())
        self.path, self.name, self._effects = path, self._described["name"], 0
        self.info = DeviceInfo(ecodes.BUS_USB, self._described["vendor"], 1, 1)
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.connect(path)
        self._socket.setblocking(False)
        self.fd = self._socket.fileno()

    def capabilities(self, absinfo: bool = True) -> dict[int, list[Any]]:
        axes = [
            (int(code), AbsInfo(0, least, most, 0, 0, 0)) for code, (least, most) in self._described["axes"].items()
        ]
        shakes = [ecodes.FF_RUMBLE] if self.name != "generic" else []
        return {ecodes.EV_KEY: self._described["keys"], ecodes.EV_ABS: axes, ecodes.EV_FF: shakes}

    def upload_effect(self, effect: ff.Effect) -> int:
        if (effect.type, effect.id) != (ecodes.FF_RUMBLE, -1):
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
        self._effects += 1
        return self._effects - 1

    def read(self) -> Iterator[evdev.InputEvent]:
        if not self._socket.recv(1, socket.MSG_PEEK):
            raise OSError(errno.ENODEV, os.strerror(errno.ENODEV))
        return super().read()

    def close(self) -> None:
        self._socket.close()


def install(folder: Path) -> None:
    vars(evdev).update(InputDevice=_Device, list_devices=lambda: [str(node) for node in folder.glob("event*[0-9]")])
