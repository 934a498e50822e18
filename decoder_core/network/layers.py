"""Parakeet TDT: subsampling, a FastConformer encoder with our adapters, predictor and joint.

This is the only description of the network. It knows neither LiteRT nor torch.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Generic

from decoder_core.network.operations import Operations, Surroundings, T
from decoder_core.network.sizes import HEAD_WIDTH, HEADS, JOINT_WIDTH, MEL_BANDS, WIDTH


@dataclass(frozen=True)
class LayerAdapter(Generic[T]):
    """Our correction to a layer's input."""

    bias: T  # [frames, width]: the language lock, plus a bias for each place in the window
    down: T  # [width, rank]
    up: T  # [rank, width]


def subsample(ops: Operations[T], mels: T) -> T:
    """From [8 n + 7, bands] to [n, width]."""
    name = "encoder.subsampling"

    def halve(x: T, layer: int) -> T:
        return ops.depthwise(ops.pad(x, 2, 1, 0), f"{name}.layers.{layer}", stride=2)

    x = ops.relu(halve(ops.reshape(mels, (1, -1, MEL_BANDS, 1)), 0))
    for layer in (2, 5):
        x = ops.relu(ops.linear(halve(x, layer), f"{name}.layers.{layer + 1}"))
    frames = ops.shape(x)[1]
    return ops.linear(ops.reshape(ops.transpose(x, (0, 1, 3, 2)), (frames, -1)), f"{name}.linear")


def encode(ops: Operations[T], x: T, around: Surroundings[T], adapters: Sequence[LayerAdapter[T]]) -> T:
    """From [frames, width] to [frames, joint width]."""
    for layer, adapter in enumerate(adapters):
        x = conformer_layer(ops, adapt(ops, x, adapter), layer, around)
    return project(ops, x)


def project(ops: Operations[T], x: T) -> T:
    return ops.linear(x, "encoder_projector")


def adapt(ops: Operations[T], x: T, adapter: LayerAdapter[T]) -> T:
    x = ops.add(x, adapter.bias)
    return ops.add(x, ops.matmul(ops.silu(ops.matmul(x, adapter.down)), adapter.up))


def conformer_layer(ops: Operations[T], x: T, layer: int, around: Surroundings[T]) -> T:
    name = f"encoder.layers.{layer}"
    x = ops.add(x, _feed_forward(ops, ops.norm(x, f"{name}.norm_feed_forward1"), f"{name}.feed_forward1"))
    x = ops.add(x, _attend(ops, ops.norm(x, f"{name}.norm_self_att"), layer, around))
    x = ops.add(x, _convolve(ops, ops.norm(x, f"{name}.norm_conv"), layer, around))
    x = ops.add(x, _feed_forward(ops, ops.norm(x, f"{name}.norm_feed_forward2"), f"{name}.feed_forward2"))
    return ops.norm(x, f"{name}.norm_out")


def predict(ops: Operations[T], embedding: T, states: Sequence[T]) -> tuple[T, list[T]]:
    """One LSTM step. A layer's state is its output and its cell, side by side."""
    x, new_states = embedding, []
    for layer, state in enumerate(states):
        hidden, cell = ops.split(state, [JOINT_WIDTH] * 2)
        gates = ops.linear(ops.concatenate([x, hidden], 1), f"decoder.lstm.l{layer}")
        admit, keep, candidate, show = ops.split(gates, [JOINT_WIDTH] * 4)
        cell = ops.add(ops.multiply(ops.sigmoid(keep), cell), ops.multiply(ops.sigmoid(admit), ops.tanh(candidate)))
        x = ops.multiply(ops.sigmoid(show), ops.tanh(cell))
        new_states.append(ops.concatenate([x, cell], 1))
    return ops.linear(x, "decoder.decoder_projector"), new_states


def join(ops: Operations[T], encoded: T, predicted: T) -> T:
    return ops.linear(ops.relu(ops.add(encoded, predicted)), "joint.head")


def _feed_forward(ops: Operations[T], x: T, name: str) -> T:
    return ops.linear(ops.silu(ops.linear(x, f"{name}.linear1")), f"{name}.linear2")


def _attend(ops: Operations[T], x: T, layer: int, around: Surroundings[T]) -> T:
    name = f"encoder.layers.{layer}.self_attn"
    queries, keys, values = (
        ops.transpose(ops.reshape(part, (-1, HEADS, HEAD_WIDTH)), (1, 0, 2))
        for part in ops.split(ops.linear(x, f"{name}.qkv"), [WIDTH] * 3)
    )
    key_blocks, value_blocks = around.visible(layer, keys, values)
    by_content = ops.concatenate([ops.matmul(queries, block, transpose_b=True) for block in key_blocks], 2)
    by_offset = ops.matmul(ops.add(queries, ops.position_query(name)), ops.position_keys(name, around.offsets))
    weights = ops.softmax(ops.add(by_content, around.place_scores(by_offset)))
    by_block = ops.split(weights, [ops.shape(block)[1] for block in value_blocks])
    mixed = reduce(ops.add, map(ops.matmul, by_block, value_blocks))
    return ops.linear(ops.reshape(ops.transpose(mixed, (1, 0, 2)), (-1, WIDTH)), f"{name}.o_proj")


def _convolve(ops: Operations[T], x: T, layer: int, around: Surroundings[T]) -> T:
    name = f"encoder.layers.{layer}.conv"
    signal, gate = ops.split(ops.linear(x, f"{name}.pointwise_conv1"), [WIDTH] * 2)
    x = around.with_neighbours(layer, ops.multiply(signal, ops.sigmoid(gate)))
    x = ops.depthwise(ops.reshape(x, (1, -1, 1, WIDTH)), f"{name}.depthwise_conv", stride=1)
    x = around.without_neighbours(ops.reshape(x, (-1, WIDTH)))
    return ops.linear(ops.silu(x), f"{name}.pointwise_conv2")
