"""The published float weights, rearranged into the form that `layers` asks for.

Tensors are read one at a time, so the 2.5 GB file is never in memory.
"""

from pathlib import Path

import numpy as np
from safetensors import safe_open

from decoder_core.network.sizes import HEAD_WIDTH, HEADS, WIDTH, Floats

NORM_EPSILON = 1e-5
ATTENTION_SCALE = HEAD_WIDTH**-0.5


class Checkpoint:
    def __init__(self, path: Path) -> None:
        self._path = path

    def tensor(self, name: str) -> Floats:
        # Reopening drops the pages that the last read mapped.
        with safe_open(self._path, "numpy") as file:
            return np.asarray(file.get_tensor(name), np.float32)

    def linear(self, name: str) -> tuple[Floats, Floats]:
        """Weights [out, in] and bias [out], with neighbouring constant factors folded in."""
        module, _, part = name.rpartition(".")
        if part == "qkv":
            return self._fused_attention_inputs(module)
        if module == "decoder.lstm":
            weights = [self.tensor(f"{module}.weight_{side}_{part}") for side in ("ih", "hh")]
            biases = [self.tensor(f"{module}.bias_{side}_{part}") for side in ("ih", "hh")]
            return np.hstack(weights), biases[0] + biases[1]
        weight = self.tensor(f"{name}.weight")
        weight = weight.reshape(len(weight), -1)
        if part == "linear2":
            weight /= 2  # a Conformer's feed-forward blocks count for half
        if module.startswith("encoder.layers."):
            return weight, np.zeros(len(weight), np.float32)
        return weight, self.tensor(f"{name}.bias")

    def depthwise(self, name: str) -> tuple[Floats, Floats]:
        """Kernel [time, frequency, channels] and bias [channels], with batch norm folded in."""
        kernel = self.tensor(f"{name}.weight")[:, 0]
        if name.startswith("encoder.subsampling."):
            return kernel.transpose(1, 2, 0), self.tensor(f"{name}.bias")
        norm = name.replace("depthwise_conv", "norm")
        scale = self.tensor(f"{norm}.weight") / np.sqrt(self.tensor(f"{norm}.running_var") + NORM_EPSILON)
        bias = self.tensor(f"{norm}.bias") - scale * self.tensor(f"{norm}.running_mean")
        return (kernel.T * scale)[:, None].astype(np.float32), bias.astype(np.float32)

    def position_query(self, attention: str) -> Floats:
        """What turns a content query into a position query: [heads, 1, head width]."""
        difference = self.tensor(f"{attention}.bias_v") - self.tensor(f"{attention}.bias_u")
        return np.asarray(ATTENTION_SCALE * difference[:, None], np.float32)

    def position_keys(self, attention: str, offsets: range) -> Floats:
        """[heads, head width, offsets]; an offset is the query's frame less the key's."""
        angles = np.outer(offsets, 10_000.0 ** (-np.arange(0, WIDTH, 2) / WIDTH))
        waves = np.stack([np.sin(angles), np.cos(angles)], -1).reshape(-1, WIDTH).astype(np.float32)
        keys = self.tensor(f"{attention}.relative_k_proj.weight") @ waves.T
        return np.asarray(keys.reshape(HEADS, HEAD_WIDTH, -1), np.float32)

    def _fused_attention_inputs(self, attention: str) -> tuple[Floats, Floats]:
        query, key, value = (self.tensor(f"{attention}.{part}_proj.weight") for part in "qkv")
        bias = np.zeros(3 * WIDTH, np.float32)
        bias[:WIDTH] = ATTENTION_SCALE * self.tensor(f"{attention}.bias_u").ravel()
        return np.vstack([ATTENTION_SCALE * query, key, value]), bias
