"""Finds, among tens of thousands of sounds, the few that share most pairs of phones with one that was heard."""

from collections.abc import Sequence

import numpy as np

from decoder_core.words.sounds import rough

MOST_FOUND = 12
LEAST_SHARED = 0.45  # of the two sounds' pairs
_EDGE = " "


class SoundIndex:
    def __init__(self, sounds: Sequence[str], owners: Sequence[int]) -> None:
        """Each sound has an owner, and an owner may have several."""
        lengths = np.fromiter(map(len, sounds), np.int32, len(sounds))
        by_length = np.argsort(lengths, kind="stable")
        self._owners, self._lengths = np.asarray(owners, np.int32)[by_length], lengths[by_length]
        pairs = _pairs(_EDGE.join([sounds[at] for at in by_length.tolist()]))
        places = np.repeat(np.arange(len(sounds)), self._lengths + 1)
        listed = np.sort(pairs[: len(places)] << 32 | places)
        listed = listed[np.diff(listed, prepend=-1) > 0]
        self._starts = np.searchsorted(listed, np.arange((1 << 14) + 1) << 32).astype(np.int32)
        self._places = (listed & 0xFFFFFFFF).astype(np.int32)  # for each pair, the sounds that have it

    def near(self, sound: str) -> list[int]:
        """Their owners."""
        lists = [self._places[self._starts[pair] : self._starts[pair + 1]] for pair in set(_pairs(sound).tolist())]
        shared = np.bincount(np.concatenate(lists))
        places = np.flatnonzero(shared >= LEAST_SHARED * (len(sound) + 1))
        likeness = 2 * shared[places] / (self._lengths[places] + len(sound) + 2)
        best = np.argsort(-likeness, kind="stable")[:MOST_FOUND]
        return list(self._owners[places[best[likeness[best] >= LEAST_SHARED]]].tolist())


def _pairs(sounds: str) -> np.ndarray:
    phones = np.frombuffer(rough(_EDGE + sounds + _EDGE).encode(), np.uint8).astype(np.int64)
    return np.asarray(phones[:-1] << 7 | phones[1:])
