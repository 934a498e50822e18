"""Many windows, or many whole sentences, laid end to end so that the encoder runs them in one pass."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from decoder_core.live.windows import Window
from decoder_core.network.sizes import CONVOLUTION_REACH, HEADS, HIDDEN_SCORE, PAST_FRAMES, WINDOWS


@dataclass(frozen=True)
class Span:
    frames: range  # the frames that it computes
    past_rows: Sequence[int] = ()  # the earlier rows that it sees, oldest first
    forgotten: int = 0  # how many of those only the convolution sees


class Layout:
    """The `Surroundings` of training. A row is one frame of one span."""

    def __init__(self, spans: Sequence[Span], reach: int) -> None:
        """No row sees another that is more than `reach` frames away."""
        self.frames = torch.tensor([frame for span in spans for frame in span.frames])
        self.offsets = range(-reach, reach + 1)
        rows = len(self.frames)
        self._hidden = torch.ones(rows, rows, dtype=torch.bool)
        zeros = [rows] * CONVOLUTION_REACH
        in_time: list[int] = []
        own: list[int] = []
        for span in spans:
            span_rows = range(len(own), len(own) + len(span.frames))
            self._hidden[span_rows.start : span_rows.stop, [*span.past_rows[span.forgotten :], *span_rows]] = False
            own += range(len(in_time), len(in_time) + len(span_rows))
            in_time += [*[*zeros, *span.past_rows][-CONVOLUTION_REACH:], *span_rows, *zeros]
        self._in_time, self._own = torch.tensor(in_time), torch.tensor(own)
        distance = (self.frames[:, None] - self.frames).clamp(-reach, reach)
        self._offset_index = (distance + reach).masked_fill(self._hidden, len(self.offsets)).expand(HEADS, -1, -1)

    def visible(self, layer: int, keys: Tensor, values: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        self.last_values = values
        return [keys], [values]

    def place_scores(self, scores: Tensor) -> Tensor:
        return functional.pad(scores, (0, 1), value=HIDDEN_SCORE).gather(2, self._offset_index)

    def with_neighbours(self, layer: int, x: Tensor) -> Tensor:
        return functional.pad(x, (0, 0, 0, 1)).index_select(0, self._in_time)

    def without_neighbours(self, x: Tensor) -> Tensor:
        return x.index_select(0, self._own)


def whole_sentences(lengths: Sequence[int]) -> Layout:
    # Rounding the reach up lets most passes share their position keys.
    return Layout([Span(range(length)) for length in lengths], reach=-(-max(lengths) // 256) * 256)


def streamed(windows: Sequence[Window], horizons: Sequence[int]) -> Layout:
    """Each window's kept frames become the past of the next. Attention sees nothing before a window's horizon."""
    spans: list[Span] = []
    past: list[tuple[int, int]] = []  # the row of each kept frame, and its index in the audio
    first_row = 0
    for window, horizon in zip(windows, horizons, strict=True):
        recent = past[-PAST_FRAMES:]
        forgotten = sum(index < horizon for _, index in recent)
        spans.append(Span(range(len(past), len(past) + window.length), [row for row, _ in recent], forgotten))
        past += [(first_row + place, frame.index) for place, frame in enumerate(window.frames[: window.kept])]
        first_row += window.length
    return Layout(spans, reach=PAST_FRAMES + max(WINDOWS))
