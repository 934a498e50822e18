"""What every kind of inserter does: the captioner's bytes in, a frame at a time."""

from typing import Literal, Protocol

Proof = Literal["answered", "echoed"]


class Device(Protocol):
    needs_every_frame: bool

    def take(self) -> None: ...
    def is_ready(self) -> bool: ...
    def frame(self, data: bytes) -> None: ...
    def release(self) -> None: ...
    def watch(self) -> None: ...
    def close(self) -> None: ...
    def probe(self) -> bool | None:
        """Whether it answers, asked with no harm to the programme; None if it cannot be asked."""

    @property
    def is_holding(self) -> bool:
        """Whether it needs more frames to pass on what it has been given."""

    @property
    def answers(self) -> bool: ...
    @property
    def is_silent(self) -> bool: ...
    @property
    def trouble(self) -> str | None: ...
    @property
    def proofs(self) -> dict[Proof, float]:
        """The monotonic time up to which each holds."""


def pairs_in(data: bytes) -> list[bytes]:
    return [data[at : at + 2] for at in range(0, len(data), 2)]
