"""The date and time, and whether to believe them. A board with no battery wakes in the past.

Once it is trusted, the date is carried on by the monotonic clock, whatever then happens to the system's.
"""

import ctypes
import time
from collections.abc import Callable
from datetime import datetime

from firmware.unit.firmware_name import running

EARLIEST_UNIX_S = 1_767_225_600  # 2026: this code did not exist before
TIME_ERROR = 5


def is_synchronised() -> bool:
    """Whether the kernel says that a time server keeps its clock."""
    return 0 <= int(ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(256))) < TIME_ERROR


def _earliest_unix_s() -> float:
    """systemd moves an unset clock on to the date of its own build, which is before the image's."""
    firmware = running()
    return datetime.strptime(f"{firmware.built}Z", "%Y%m%d%H%M%S%z").timestamp() if firmware else EARLIEST_UNIX_S


class Clock:
    def __init__(
        self,
        *,
        has_battery: bool = False,
        monotonic: Callable[[], float] = time.monotonic,
        unix: Callable[[], float] = time.time,
        synchronised: Callable[[], bool] = is_synchronised,
    ) -> None:
        self.monotonic, self._unix = monotonic, unix
        self.has_battery, self._synchronised = has_battery, synchronised
        self.is_trusted, self._earliest_s = False, _earliest_unix_s()
        self.check()

    def check(self) -> None:
        """Call it about once a second."""
        unix_s, monotonic_s = self._unix(), self.monotonic()
        self.is_wrong = unix_s < self._earliest_s
        is_good = not self.is_wrong and (self.has_battery or self._synchronised())
        if is_good or not self.is_trusted:
            self._offset_s = unix_s - monotonic_s
        self.is_trusted |= is_good

    def unix_at(self, monotonic_s: float) -> float:
        return monotonic_s + self._offset_s

    def trusted_unix_s(self) -> float | None:
        return self.unix_at(self.monotonic()) if self.is_trusted else None

    def plausible_unix_s(self) -> float | None:
        return self.unix_at(self.monotonic()) if self.is_trusted or not self.is_wrong else None
