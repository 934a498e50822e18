"""The encoder, a window at a time.

Each layer's keys and values for the past 96 frames stay in a ring, and its last convolution inputs
beside them. Only the look-ahead is computed twice. All memory is allocated here, once.
"""

import numpy as np
from numpy.typing import NDArray

from decoder_core.adapter.adapter import Adapter, Language
from decoder_core.model.litert import aligned
from decoder_core.model.model import Model
from decoder_core.network.sizes import (
    CONVOLUTION_REACH,
    HEAD_WIDTH,
    HEADS,
    JOINT_WIDTH,
    LAYERS,
    MEL_BANDS,
    MELS_BEFORE_FRAME,
    MELS_PER_FRAME,
    PAST_FRAMES,
    WIDTH,
    WINDOWS,
    Floats,
)

HIDDEN_SCORE = -1e4


class Subsampler:
    def __init__(self, model: Model) -> None:
        self._mels, self._frame = aligned(MELS_BEFORE_FRAME + MELS_PER_FRAME, MEL_BANDS), aligned(WIDTH)
        self._run = model.subsampling.bind("subsampling", {"mels": self._mels}, {"frame": self._frame})

    def frames(self, mels: Floats) -> Floats:
        """From [7 + 8 n, bands] to [n, width]."""
        frames = np.empty((len(mels) // MELS_PER_FRAME, WIDTH), np.float32)
        for number, frame in enumerate(frames):
            self._mels[:] = mels[number * MELS_PER_FRAME :][: len(self._mels)]
            self._run()
            frame[:] = self._frame
        return frames


def _state(attention_frames: int, convolution_frames: int) -> dict[str, Floats]:
    return {
        "keys": aligned(LAYERS, HEADS, attention_frames, HEAD_WIDTH),
        "values": aligned(LAYERS, HEADS, attention_frames, HEAD_WIDTH),
        "convolved": aligned(LAYERS, convolution_frames, WIDTH),
    }


def _by_layer(arrays: dict[str, Floats], prefix: str = "") -> dict[str, Floats]:
    return {f"{prefix}{name}_{layer}": array[layer] for name, array in arrays.items() for layer in range(LAYERS)}


def _aligned_copy(array: Floats) -> Floats:
    copy = aligned(*array.shape)
    copy[:] = array
    return copy


class _Window:
    """The graph for one window length, and the arrays that are its own."""

    def __init__(self, model: Model, biases: Floats, shared: dict[str, Floats]) -> None:
        length = biases.shape[1]
        keys = PAST_FRAMES + length
        self.frames, self.encoded = aligned(length, WIDTH), aligned(length, JOINT_WIDTH)
        self.ring_order, self.hidden = _aligned_copy(np.eye(keys, dtype=np.float32)), aligned(keys)
        self.new = _state(length, length)
        inputs = {"window": self.frames, "ring_order": self.ring_order, "hidden": self.hidden}
        self.run = model.encoder.bind(
            f"encoder_{length}",
            inputs | _by_layer(shared | {"bias": _aligned_copy(biases)}),
            {"encoded": self.encoded} | _by_layer(self.new, "new_"),
        )


class Encoder:
    def __init__(self, model: Model, adapter: Adapter, language: Language) -> None:
        self._past = _state(PAST_FRAMES, CONVOLUTION_REACH)
        shared = self._past | {"down": _aligned_copy(adapter.down), "up": _aligned_copy(adapter.up)}
        self._windows = {length: _Window(model, adapter.biases(language, length), shared) for length in WINDOWS}
        self._window = self._windows[WINDOWS[0]]
        self._cached_count = self._visible_count = 0

    def encode(self, frames: Floats) -> Floats:
        """From [window, width] to [window, joint width]. The next call overwrites the result."""
        window = self._window = self._windows[len(frames)]
        window.frames[:] = frames
        window.ring_order[:PAST_FRAMES] = 0
        window.ring_order[np.arange(PAST_FRAMES), self._slots] = 1
        window.hidden[self._slots] = HIDDEN_SCORE * (np.arange(PAST_FRAMES)[::-1] >= self._visible_count)
        window.run()
        return window.encoded

    def keep(self, count: int) -> None:
        """Add the first frames of the window just encoded to the past."""
        new = self._window.new
        for name in ("keys", "values"):
            self._past[name][:, :, self._slots[:count]] = new[name][:, :, :count]
        convolved = self._past["convolved"]
        convolved[:] = np.concatenate([convolved, new["convolved"][:, :count]], axis=1)[:, -CONVOLUTION_REACH:]
        self._cached_count += count
        self._visible_count += count

    def forget_all_but(self, count: int) -> None:
        """Hide the older past from attention."""
        self._visible_count = min(self._visible_count, count)

    @property
    def _slots(self) -> NDArray[np.int64]:
        """The ring's slots, oldest first."""
        return (self._cached_count + np.arange(PAST_FRAMES)) % PAST_FRAMES
