"""Tells a recording's speakers apart, by whole sentences."""

from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from decoder_core.live.words import Word
from decoder_core.network.sizes import Floats
from decoder_core.programme.speakers import REMEMBERED_FRAMES
from decoder_core.recording.breaks import FULL_STOP_S, break_strength, frame_at

SAME_VOICE = 0.7  # cosine. To take one person for two costs little, and two for one costs words
MOST_REMEMBERED = 64  # those heard longest ago are forgotten
NEW_VOICE = 0.65  # cosine. On the tune split, a sentence's with the one before is over 0.75 or under 0.6
LEAST_FRAMES = 16  # fewer say more of the words than of the voice


class SpeakerClusters:
    def __init__(self) -> None:
        self._sums: dict[int, Floats] = {}  # the latest to speak is last
        self._count = 0

    def speaker_of(self, voice: Floats) -> int:
        """`voice` is the sum of a sentence's frames in the space of voices."""
        likeness = {speaker: _cosine(voice, known) for speaker, known in self._sums.items()}
        speaker = max(likeness, key=likeness.__getitem__, default=-1)
        if likeness.get(speaker, 0) < SAME_VOICE:
            speaker, self._count = self._count, self._count + 1
        self._sums[speaker] = voice + self._sums.pop(speaker, 0)
        if len(self._sums) > MOST_REMEMBERED:
            del self._sums[next(iter(self._sums))]
        return speaker


class SpeakerChanges:
    """Finds those that the live listener missed. That one expects a sentence's first second, but the first pass's long
    steps give it three or four, which may hold the next speaker too."""

    def __init__(self) -> None:
        self._current: deque[Floats] = deque(maxlen=REMEMBERED_FRAMES)

    def marked(self, words: Sequence[Word], voices: Mapping[int, Floats]) -> list[Word]:
        """Give it a recording's reels in order. A new speaker's first word opens a row."""
        marked, short = list(words), list[tuple[int, Floats]]()  # the sentences too short to judge by themselves
        for first, end in pairwise([*_sentence_starts(words), len(words)]):
            frames = range(frame_at(words[first].start), frame_at(words[end - 1].end))
            heard = [voices[at] for at in frames if at in voices]
            if words[first].opens_row:
                self._current.clear()
            if len(self._current) >= LEAST_FRAMES and heard:
                old, new = np.sum(self._current, axis=0), np.sum(heard, axis=0)
                if len(heard) < LEAST_FRAMES:
                    short.append((first, new))
                    continue
                if _cosine(old, new) < NEW_VOICE:
                    at = next((at for at, own in short if _cosine(own, new) > _cosine(own, old)), first)
                    marked[at] = replace(words[at], opens_row=True)
                    self._current.clear()
            self._current += heard
            short = []
        return marked


def _sentence_starts(words: Sequence[Word]) -> list[int]:
    return [
        at
        for at, word in enumerate(words)
        if not at or word.opens_row or break_strength(words[at - 1], word) >= FULL_STOP_S
    ]


def _cosine(one: Floats, other: Floats) -> float:
    return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other) + 1e-9))
