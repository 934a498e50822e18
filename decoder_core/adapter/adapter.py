"""The weights that we train, and their file. `docs/training.md` says how they are made."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import BinaryIO, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from decoder_core.arrays import stored_arrays
from decoder_core.errors import DecoderError
from decoder_core.model.source import REVISION
from decoder_core.network.sizes import LAYERS, SHARED_LAYERS, WINDOW_PLACES, Floats

Language = Literal["fr", "en"]
LANGUAGES: tuple[Language, ...] = get_args(Language)
FORMAT_VERSION = 2
LOCKED_LAYERS = [13, 17, 20]
LOCK_STRENGTHS = (0.3, -0.15)  # French, English: shares of the step from English to French
SHIPPED = Path(__file__).with_name("adapter.npz")


def window_places(frames: int) -> NDArray[np.int64]:
    """For each frame of a window, how many follow it, up to the last place that has its own bias."""
    return np.minimum(np.arange(frames)[::-1], WINDOW_PLACES - 1)


def _rows(language: Language) -> list[int]:
    """The shared ones come first, then each language's."""
    skipped = LANGUAGES.index(language) * (LAYERS - SHARED_LAYERS)
    return [*range(SHARED_LAYERS), *range(SHARED_LAYERS + skipped, LAYERS + skipped)]


class LayerWeights(NamedTuple):
    """What the encoder is given for one language, or for one voice in it."""

    biases: Floats  # [layers, places, width]
    down: Floats  # [layers, width, rank]
    up: Floats  # [layers, rank, width]


@dataclass(frozen=True)
class Adapter:
    feature_moments: Floats  # [2, bands]
    biases: Floats  # [rows, places, width]: the language lock, plus a bias for each place in the window
    down: Floats  # [rows, width, rank]
    up: Floats  # [rows, rank, width]
    language_probe: Floats  # [width + 1]: from the last shared layer's values to a frame's evidence for French

    def weights(self, language: Language) -> LayerWeights:
        rows = _rows(language)
        return LayerWeights(self.biases[rows], self.down[rows], self.up[rows])

    def with_weights(self, language: Language, weights: LayerWeights) -> "Adapter":
        arrays = LayerWeights(self.biases.copy(), self.down.copy(), self.up.copy())
        for array, new in zip(arrays, weights, strict=True):
            array[_rows(language)] = new
        return replace(self, **arrays._asdict())

    def lock(self, language: Language) -> LayerWeights:
        """The language lock alone. It is what sets the two languages' biases apart, in the layers that it began in."""
        french, english = map(self.weights, LANGUAGES)
        share = LOCK_STRENGTHS[LANGUAGES.index(language)] / (LOCK_STRENGTHS[0] - LOCK_STRENGTHS[1])
        biases = np.zeros_like(french.biases)
        biases[LOCKED_LAYERS] = share * (french.biases - english.biases)[LOCKED_LAYERS, -1:]
        return LayerWeights(biases, french.down, np.zeros_like(french.up))

    def save(self, file: BinaryIO) -> None:
        arrays = {
            name: array.astype(np.float16 if array.ndim == 3 else np.float32) for name, array in asdict(self).items()
        }
        np.savez_compressed(file, allow_pickle=False, version=FORMAT_VERSION, revision=REVISION, **arrays)

    @classmethod
    def load(cls, path: Path = SHIPPED) -> "Adapter":
        advice = "Remake it with 'captionbox-fleet train'."
        with stored_arrays(path, FORMAT_VERSION, advice) as stored:
            if (stored["version"], stored["revision"]) != (FORMAT_VERSION, REVISION):
                raise DecoderError(f"{path} was trained for another model. {advice}")
            return cls(**{name: stored[name].astype(np.float32) for name in cls.__dataclass_fields__})
