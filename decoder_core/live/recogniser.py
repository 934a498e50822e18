"""Samples in, final words out.

A step encodes a window of frames. Its first frames join the cached past, and all but its last few
are searched.

The longest window that the waiting frames fill is the one that runs, so a caller who falls behind,
and hands over more audio at once, gets longer and cheaper steps with no other signal.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from decoder_core.adapter.adapter import Adapter, Language
from decoder_core.live.encoder import Encoder, Subsampler
from decoder_core.live.front_end import STEADY_FRAMES, Frame, FrontEnd, features
from decoder_core.live.schedule import Schedule
from decoder_core.live.search import Search
from decoder_core.live.vocabulary import SENTENCE_ENDS
from decoder_core.live.words import Word, WordAssembler
from decoder_core.model.model import Model
from decoder_core.network.sizes import (
    FRAME_SAMPLES,
    MEL_BANDS,
    MELS_BEFORE_FRAME,
    MELS_PER_FRAME,
    SAMPLE_RATE_HZ,
    WINDOWS,
    Floats,
)

# The network places a sentence's first token up to four frames before the sound. So the last quiet
# frames of a flush are encoded and searched again, with the speech that follows them.
LEAD_IN_FRAMES = 4


class Recogniser:
    def __init__(self, model: Model, adapter: Adapter, language: Language, schedule: Schedule) -> None:
        self._schedule = schedule
        self._front_end = FrontEnd(adapter.feature_moments)
        self._subsampler = Subsampler(model)
        self._encoder = Encoder(model, adapter, language)
        self._search = Search(model)
        self._assembler = WordAssembler()
        self._sample_count = 0
        self._leftover = np.zeros(0, np.float32)
        self._frames: list[Frame] = []  # those that have not joined the past
        self._searched = 0  # how many of them
        self._mels_before = np.zeros((MELS_BEFORE_FRAME, MEL_BANDS), np.float32)

    def push(self, samples: Floats) -> list[Word]:
        """16 kHz mono, from -1 to 1, of any length."""
        self._sample_count += len(samples)
        return list(self._consume(samples))

    def finish(self) -> list[Word]:
        """The audio has ended: give what is left."""
        return list(self._consume(np.zeros((STEADY_FRAMES + 3) * FRAME_SAMPLES, np.float32)))

    def skip(self, sample_count: int) -> list[Word]:
        """This much audio will never be pushed: give what is left before the gap, and keep later times true."""
        words = self.finish()
        self._sample_count += sample_count
        self._front_end.frame_count, part = divmod(self._sample_count, FRAME_SAMPLES)
        self._leftover = np.zeros(part, np.float32)
        return words

    def _consume(self, samples: Floats) -> Iterator[Word]:
        samples = np.concatenate([self._leftover, samples])
        blocks, self._leftover = np.split(samples, [len(samples) // FRAME_SAMPLES * FRAME_SAMPLES])
        paused = False
        for block in blocks.reshape(-1, FRAME_SAMPLES):
            heard = self._front_end.push(block)
            paused = not heard
            self._frames += heard
        while len(self._frames) >= self._schedule.window:
            length = max(length for length in WINDOWS if length <= len(self._frames))
            yield from self._step(
                self._frames[:length], length - self._schedule.look_ahead, length - self._schedule.held
            )
        if paused and len(self._frames) > LEAD_IN_FRAMES:
            yield from self._flush()

    def _flush(self) -> Iterator[Word]:
        """The speaker has paused. What follows is known to be more of the same, so nothing need be held."""
        count = len(self._frames)
        length = min(length for length in WINDOWS if length >= count)
        padded = self._frames + self._frames[-1:] * (length - count)
        yield from self._step(padded, keep=count - LEAD_IN_FRAMES, search_to=count)
        yield from self._assembler.release(self._now_s)
        self._searched = 0

    def _step(self, window: list[Frame], keep: int, search_to: int) -> Iterator[Word]:
        mels = np.concatenate([self._mels_before, features(window)])
        encoded = self._encoder.encode(self._subsampler.frames(mels))
        self._encoder.keep(keep)
        for place in range(self._searched, search_to):
            for piece in self._search.advance(encoded[place], window[place].index):
                yield from self._assembler.add(piece, self._now_s)
                if piece.text.endswith(SENTENCE_ENDS) and _pause_near(window, place):
                    # The network was trained on sentences alone, and one voice in its past blurs the next.
                    self._encoder.forget_all_but(max(keep - place, 0))
        look = partial(self._search.outlook, encoded[search_to:], [frame.index for frame in window[search_to:]])
        yield from self._assembler.release_if_complete(look, window[-1].index + 1, self._now_s)
        self._mels_before = mels[keep * MELS_PER_FRAME :][:MELS_BEFORE_FRAME]
        self._searched = search_to - keep
        del self._frames[:keep]

    @property
    def _now_s(self) -> float:
        return self._sample_count / SAMPLE_RATE_HZ


def _pause_near(window: list[Frame], place: int) -> bool:
    """A full stop with no pause around it is more likely that of "M. Roy"."""
    return any(frame.in_pause for frame in window[max(place - 3, 0) : place + 8])
