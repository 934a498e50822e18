"""Samples in, final words out.

A step encodes a window of frames. Its first frames join the cached past, and all but its last few
are searched. The longest window that the waiting frames fill is the one that runs, so a caller who
falls behind, and hands over more audio at once, gets longer and cheaper steps with no other signal.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from decoder_core.adapter.adapter import Adapter, Language
from decoder_core.live.encoder import Encoder, Subsampler
from decoder_core.live.front_end import STEADY_FRAMES, FrontEnd
from decoder_core.live.schedule import Schedule
from decoder_core.live.search import Search
from decoder_core.live.words import Word, WordAssembler
from decoder_core.model.model import Model
from decoder_core.network.sizes import FRAME_SAMPLES, SAMPLE_RATE_HZ, WINDOWS, Floats

# The network places a sentence's first token up to four frames before the sound. So the last quiet
# frames of a flush are encoded and searched again, with the speech that follows them.
LEAD_IN_FRAMES = 4
FORGET = None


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
        # The frames that have not joined the past, their places in the audio, and how many have been searched.
        self._frames: list[Floats] = []
        self._indices: list[int] = []
        self._searched = 0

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
            self._frames += [self._subsampler.push(frame.mels) for frame in heard]
            self._indices += [frame.index for frame in heard]
        while len(self._frames) >= self._schedule.window:
            window = max(length for length in WINDOWS if length <= len(self._frames))
            yield from self._step(window, window - self._schedule.look_ahead, window - self._schedule.held)
        if paused and len(self._frames) > LEAD_IN_FRAMES:
            yield from self._flush()

    def _flush(self) -> Iterator[Word]:
        """The speaker has paused. What follows is known to be more of the same, so nothing need be held."""
        count, window = len(self._frames), self._schedule.window
        self._frames += self._frames[-1:] * (window - count)
        self._indices += self._indices[-1:] * (window - count)
        yield from self._step(window, keep=count - LEAD_IN_FRAMES, search_to=count)
        for piece in self._search.take_agreed(patience_frames=0):
            yield from self._assembler.add(piece, self._now_s)
        yield from self._assembler.release(self._now_s)
        del self._frames[LEAD_IN_FRAMES:], self._indices[LEAD_IN_FRAMES:]
        self._searched = 0

    def _step(self, window: int, keep: int, search_to: int) -> Iterator[Word]:
        encoded, indices = self._encoder.step(self._frames[:window], keep), self._indices[:window]
        for piece in self._search.advance(encoded[self._searched : search_to], indices[self._searched : search_to]):
            yield from self._assembler.add(piece, self._now_s)
            if FORGET is not None and piece.text.endswith((".", "?", "!")):
                self._encoder.forget_all_but(sum(index >= piece.first_frame for index in indices[:keep]) + FORGET)
        look = partial(self._search.outlook, encoded[search_to:], indices[search_to:])
        yield from self._assembler.release_if_complete(look, indices[-1] + 1, self._now_s)
        del self._frames[:keep], self._indices[:keep]
        self._searched = search_to - keep

    @property
    def _now_s(self) -> float:
        return self._sample_count / SAMPLE_RATE_HZ
