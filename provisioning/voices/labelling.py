"""Recordings to passages. The network hears each passage whole, which is more accurate than it can be live."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby

import numpy as np
import torch
from torch import Tensor

from decoder_core.adapter.adapter import window_places
from decoder_core.live.front_end import FrontEnd, closing_silence, features
from decoder_core.live.search import Piece, Search
from decoder_core.live.transducer import Transducer
from decoder_core.model.model import Model
from decoder_core.network import layers
from decoder_core.network.sizes import FRAME_SAMPLES, LAYERS, MELS_BEFORE_FRAME, Floats
from decoder_core.voices import targets
from decoder_core.voices.passage import Passage
from decoder_core.voices.targets import Said, Tokeniser
from provisioning.training.layout import whole_sentences
from provisioning.training.teacher import subsample
from provisioning.training.torch_backend import TorchOperations
from provisioning.voices.own_weights import OwnWeights

BETWEEN_CLIPS_FRAMES = 20
MEASURED_PASSAGES = 8


class Labeller:
    def __init__(self, ops: TorchOperations, model: Model, feature_moments: Floats, weights: OwnWeights) -> None:
        self._ops, self._model, self._feature_moments, self._weights = ops, model, feature_moments, weights
        self._transducer, self._tokeniser = Transducer(model), Tokeniser(model.tokens)

    @torch.no_grad()
    def layer_inputs(self, samples: Floats) -> tuple[Tensor, list[int]]:
        """What enters each layer and leaves the last, [layers + 1, frames, width]; and the frames that were heard."""
        front_end = FrontEnd(self._feature_moments)
        frames = [frame for block in closing_silence(samples) for frame in front_end.push(block)]
        if not frames:
            return torch.zeros(0), []
        found = [subsample(self._ops, np.pad(features(frames), ((MELS_BEFORE_FRAME, 0), (0, 0))))]
        layout = whole_sentences([len(frames)])
        for layer, adapter in enumerate(self._weights.layer_adapters(torch.tensor(window_places(len(frames))))):
            found.append(layers.conformer_layer(self._ops, layers.adapt(self._ops, found[-1], adapter), layer, layout))
        return torch.stack(found), [frame.index for frame in frames]

    def measure(self, passages: Sequence[Passage]) -> None:
        """Tell the weights the scale of each layer, before any step."""
        found = [self.layer_inputs(each.samples)[0][:LAYERS] for each in passages[:MEASURED_PASSAGES]]
        self._weights.measure(torch.cat(found, 1))

    def encoded(self, samples: Floats) -> tuple[Floats, list[int]]:
        """Any thread may call this."""
        found, indices = self.layer_inputs(samples)
        return (layers.project(self._ops, found[-1]) if indices else found).float().cpu().numpy(), indices

    def passages(
        self, clips: Sequence[Floats], encoded: Sequence[tuple[Floats, list[int]]], text: str | None
    ) -> Iterator[Passage | None]:
        """The clips follow one another, and the text is that of them all. None for one that has nothing to teach."""
        firsts = [0, *accumulate(len(clip) // FRAME_SAMPLES + BETWEEN_CLIPS_FRAMES for clip in clips)]
        pieces = [piece for first, each in zip(firsts, encoded, strict=False) for piece in self._pieces(*each, first)]
        said = targets.uncorrected(pieces) if text is None else targets.corrected(pieces, text)
        by_clip = {
            number: list(words)
            for number, words in groupby(
                targets.closed(said), key=lambda word: bisect_right(firsts, word.frames[0]) - 1
            )
        }
        for number, clip in enumerate(clips):
            yield self._passage(clip, by_clip.get(number, []), firsts[number])

    def _pieces(self, encoded: Floats, indices: list[int], first: int) -> list[Piece]:
        found = Search(self._model, self._transducer).explore(encoded, indices).pieces
        if found and not found[0].text.startswith(" "):
            found = [replace(found[0], text=f" {found[0].text}"), *found[1:]]
        return [replace(each, first_frame=each.first_frame + first, end_frame=each.end_frame + first) for each in found]

    def _passage(self, clip: Floats, said: Sequence[Said], first: int) -> Passage | None:
        wanted = [each._replace(frame=each.frame - first) for each in self._tokeniser.targets(said)]
        return Passage(clip, targets.text_of(said), wanted) if targets.is_usable(said, wanted) else None
