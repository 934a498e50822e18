"""A linear probe that reads phones off the encoder's middle layers, which hear sounds and know no spelling yet."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from decoder_core.network.sizes import Floats

LAYERS_READ = slice(8, 11)  # their attention values. Both languages share them
STEPS_A_FRAME = 2  # speech has more phones than frames
SHIPPED = Path(__file__).with_name("phones.npz")


@dataclass(frozen=True)
class PhoneProbe:
    weights: Floats  # [layers x width, steps x (blank and phones)]
    offsets: Floats

    def logits(self, values: Floats) -> Floats:
        """From [frames, layers x width] to [frames, steps, blank and phones]."""
        return np.asarray(values @ self.weights + self.offsets).reshape(len(values), STEPS_A_FRAME, -1)

    def save(self, path: Path) -> None:
        np.savez_compressed(path, weights=self.weights.astype(np.float16), offsets=self.offsets)

    @classmethod
    def load(cls) -> "PhoneProbe":
        with np.load(SHIPPED) as stored:
            return cls(stored["weights"].astype(np.float32), stored["offsets"])
