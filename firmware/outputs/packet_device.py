"""An encoder that takes Grand Alliance packets or CDPs."""

import time
from collections import deque

from firmware.captions.codes import field_of
from firmware.captions.dtvcc import Dtvcc
from firmware.outputs.device import Proof, pairs_in
from firmware.outputs.settings import OutputSettings
from hw.inserter.driver import SETTLE_S
from hw.inserter.packets import Packets
from hw.inserter.port import Port


class PacketDevice:
    """A link with no replies and no modes: to release it is to stop sending."""

    answers, is_silent, trouble = True, False, None

    def __init__(self, settings: OutputSettings) -> None:
        link, field = settings.link.completed(settings.protocol), field_of(settings.captions.channel)
        self._port, self._dtvcc = Port(settings.inserter, link), Dtvcc(settings.captions)
        self._packets = Packets(field, service=field)
        self._lead = bytes(link.cdp_zeros)
        self._pairs: deque[bytes] = deque()
        self.needs_every_frame = settings.protocol == "cdp"

    def take(self) -> None:
        self.watch()

    def is_ready(self) -> bool:
        self.watch()
        return True

    def frame(self, data: bytes) -> None:
        self._pairs += pairs_in(data)
        if self.needs_every_frame:
            pair = self._pairs.popleft() if self._pairs else b""
            self._port.write(self._lead + self._packets.cdp(pair, self._dtvcc.convert(pair)))
            return
        packets = [self._packets.grand_alliance(pair, self._dtvcc.convert(pair)) for pair in self._pairs or [b""]]
        self._pairs.clear()
        if any(packets):
            self._port.write(b"".join(packets))

    def release(self) -> None:
        self.frame(b"")
        time.sleep(SETTLE_S)

    def watch(self) -> None:
        self._port.read()

    def probe(self) -> None:
        self.watch()

    def close(self) -> None:
        self._port.close()

    @property
    def is_holding(self) -> bool:
        return bool(self._pairs)

    @property
    def proofs(self) -> dict[Proof, float]:
        return {}
