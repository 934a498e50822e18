"""Everything that a running box is made of."""

import os
from dataclasses import dataclass
from pathlib import Path

from firmware.audio.capture import Capture
from firmware.audio.headset import Headset
from firmware.control.gamepad import GamepadReader
from firmware.control.socket import ControlServer
from firmware.on_air.console_link import ConsoleLink
from firmware.on_air.decoder_process import DecoderProcess
from firmware.on_air.desk import Desk
from firmware.on_air.feed import Feed
from firmware.outputs.outputs import Outputs
from firmware.store.keeper import Keeper
from firmware.supervision.alarms import Alarms
from firmware.supervision.clock import Clock
from firmware.supervision.monitors import Monitors
from firmware.supervision.surroundings import Surroundings
from firmware.team.network import Network
from firmware.team.team import Team
from hw.panel.driver import Panel


class Bell:
    """Any thread rings it to wake the live loop. It is never closed, since a late thread may still ring."""

    def __init__(self) -> None:
        self.descriptor = os.eventfd(0, os.EFD_NONBLOCK | os.EFD_CLOEXEC)

    def ring(self) -> None:
        os.eventfd_write(self.descriptor, 1)

    def silence(self) -> None:
        self.ring()  # or the read would fail
        os.eventfd_read(self.descriptor)


@dataclass(frozen=True)
class Parts:
    home: Path
    bell: Bell
    clock: Clock
    feed: Feed
    capture: Capture | None
    decoder: DecoderProcess
    desk: Desk
    outputs: Outputs
    keeper: Keeper
    alarms: Alarms
    monitors: Monitors
    surroundings: Surroundings
    gamepad: GamepadReader
    headset: Headset | None
    panel: Panel | None
    control: ControlServer | None
    team: Team
    network: Network | None
    console: ConsoleLink | None
