"""608 and 708 data for encoders that take packets: Grand Alliance, and SMPTE 334-2's CDP. No I/O."""

from hw.line21 import with_parity

IDLE_PAIR = b"\0\0"
CDP_TRIPLETS = 20  # at 29.97 frames a second; two are 608's
LONGEST_SERVICE_BLOCK = 31


def _checksum(data: bytes) -> bytes:
    return bytes([-sum(data) % 256])


class Packets:
    """One frame's data at a time. `text` is whole commands of a 708 service, 31 bytes at most."""

    def __init__(self, field: int, service: int) -> None:
        self._field, self._service = field, service
        self._dtvcc_count = self._cdp_count = 0

    def grand_alliance(self, pair: bytes, text: bytes) -> bytes:
        parts = {str(self._field): with_parity(pair), "A": self._dtvcc(text)}
        packets = [b"\x01" + kind.encode() + bytes([5 + len(data)]) + data for kind, data in parts.items() if data]
        return b"".join(packet + _checksum(packet + b"\x04") + b"\x04" for packet in packets)

    def cdp(self, pair: bytes, text: bytes) -> bytes:
        dtvcc, count = self._dtvcc(text), self._cdp_count.to_bytes(2)
        self._cdp_count = (self._cdp_count + 1) % 65_536
        pairs = [pair if pair and field == self._field else IDLE_PAIR for field in (1, 2)]
        triplets = [b"\xfc" + with_parity(pairs[0]), b"\xfd" + with_parity(pairs[1])]
        triplets += [(b"\xfe" if at else b"\xff") + dtvcc[at : at + 2] for at in range(0, len(dtvcc), 2)]
        triplets += [b"\xfa\0\0"] * (CDP_TRIPLETS - len(triplets))
        body = b"\x4f\x43" + count + bytes([0x72, 0xE0 + CDP_TRIPLETS]) + b"".join(triplets) + b"\x74" + count
        packet = b"\x96\x69" + bytes([len(body) + 4]) + body
        return packet + _checksum(packet)

    def _dtvcc(self, text: bytes) -> bytes:
        if not text:
            return b""
        if len(text) > LONGEST_SERVICE_BLOCK:
            raise ValueError(f"{len(text)} bytes do not fit a service block")
        block = bytes([self._service << 5 | len(text)]) + text + b"\0" * (len(text) % 2)
        header = self._dtvcc_count << 6 | (len(block) + 1) // 2
        self._dtvcc_count = (self._dtvcc_count + 1) % 4
        return bytes([header]) + block
