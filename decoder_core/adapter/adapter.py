"""The weights that we train, and their file. `docs/training.md` says how they are made."""

from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from decoder_core.errors import DecoderError
from decoder_core.model.source import REVISION
from decoder_core.network.sizes import WINDOW_PLACES, Floats

Language = Literal["fr", "en"]
LANGUAGES: tuple[Language, ...] = get_args(Language)
FORMAT_VERSION = 1
SHIPPED = Path(__file__).with_name("adapter.npz")


def window_places(frames: int) -> NDArray[np.int64]:
    """For each frame of a window, how many follow it, up to the last place that has its own bias."""
    return np.minimum(np.arange(frames)[::-1], WINDOW_PLACES - 1)


@dataclass(frozen=True)
class Adapter:
    feature_moments: Floats  # [2, bands]
    locks: Floats  # [languages, layers, width]
    places: Floats  # [layers, places, width]
    down: Floats  # [layers, width, rank]
    up: Floats  # [layers, rank, width]

    def biases(self, language: Language, frames: int) -> Floats:
        """[layers, frames, width]"""
        return np.asarray(self.places[:, window_places(frames)] + self.locks[LANGUAGES.index(language)][:, None])

    def save(self, file: BinaryIO) -> None:
        halved = {name: getattr(self, name).astype(np.float16) for name in ("locks", "places", "down", "up")}
        np.savez_compressed(
            file, version=FORMAT_VERSION, revision=REVISION, feature_moments=self.feature_moments, **halved
        )

    @classmethod
    def load(cls, path: Path = SHIPPED) -> "Adapter":
        with np.load(path) as stored:
            if (stored["version"], stored["revision"]) != (FORMAT_VERSION, REVISION):
                raise DecoderError(f"{path} was trained for another model. Remake it with 'captionbox-fleet train'.")
            return cls(**{name: stored[name].astype(np.float32) for name in cls.__dataclass_fields__})
