"""Which device an output's settings call for."""

from firmware.outputs.control_a_device import ControlADevice
from firmware.outputs.device import Device, Proof
from firmware.outputs.packet_device import PacketDevice
from firmware.outputs.settings import PACKET_FORMATS, SCREENS, OutputSettings


def open_device(settings: OutputSettings, *, answers: bool = False) -> Device:
    if settings.inserter == SCREENS:
        return NoDevice()
    return PacketDevice(settings) if settings.protocol in PACKET_FORMATS else ControlADevice(settings, answers)


class NoDevice:
    """For screens, which are shown the bytes that an inserter would have been sent."""

    answers, is_silent, is_holding, needs_every_frame, trouble = True, False, False, False, None

    def take(self) -> None: ...
    def frame(self, data: bytes) -> None: ...
    def release(self) -> None: ...
    def watch(self) -> None: ...
    def probe(self) -> None: ...
    def close(self) -> None: ...

    def is_ready(self) -> bool:
        return True

    @property
    def proofs(self) -> dict[Proof, float]:
        return {}
