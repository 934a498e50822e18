"""The encoder, a window at a time.

Each layer's keys and values for the past 96 frames stay in a ring, and its last convolution inputs
beside them. Only the look-ahead is computed twice. All memory is allocated here, once.
"""

from collections.abc import Sequence

import numpy as np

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

    def push(self, mels: Floats) -> Floats:
        """From [8, bands] to [width]."""
        self._mels[:MELS_BEFORE_FRAME] = self._mels[-MELS_BEFORE_FRAME:]
        self._mels[MELS_BEFORE_FRAME:] = mels
        self._run()
        return self._frame.copy()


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
        self._cached_count = self._visible_count = 0

    def step(self, frames: Sequence[Floats], keep: int) -> Floats:
        """Encode a window, and add its first `keep` frames to the past. The next step overwrites the result."""
        window = self._windows[len(frames)]
        window.frames[:] = frames
        slots = (self._cached_count + np.arange(PAST_FRAMES)) % PAST_FRAMES  # oldest first
        window.ring_order[:PAST_FRAMES] = 0
        window.ring_order[np.arange(PAST_FRAMES), slots] = 1
        window.hidden[slots] = HIDDEN_SCORE * (np.arange(PAST_FRAMES)[::-1] >= self._visible_count)
        window.run()

        for name in ("keys", "values"):
            self._past[name][:, :, slots[:keep]] = window.new[name][:, :, :keep]
        convolved = self._past["convolved"]
        convolved[:] = np.concatenate([convolved, window.new["convolved"][:, :keep]], axis=1)[:, -CONVOLUTION_REACH:]
        self._cached_count += keep
        self._visible_count += keep
        return window.encoded

    def forget_all_but(self, frame_count: int) -> None:
        """Hide the older past from attention."""
        self._visible_count = min(self._visible_count, frame_count)
