"""A back-off trigram model, as sorted arrays.

An n-gram is one integer, its words' numbers side by side with the last lowest, so sorting groups n-grams by context.
Every word is a unigram, and both bigrams of each trigram are present.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.int64]
Chances = NDArray[np.float64]

ORDER = 3
WORD_BITS = 21
MOST_WORDS = 1 << WORD_BITS
MARKERS = ("<unk>", "<s>", "</s>")
UNKNOWN, START, END = range(3)
TINY = 1e-12


@dataclass(frozen=True, eq=False)
class NGrams:
    words: Sequence[str]  # the markers first
    keys: Sequence[Keys]  # for unigrams, bigrams and trigrams
    chances: Sequence[Chances]
    backoffs: Sequence[Chances]  # for unigrams and bigrams, as contexts

    @property
    def size(self) -> int:
        return sum(map(len, self.keys))

    def chance(self, keys: Keys, length: int) -> Chances:
        """Of the last word of each of these n-grams, after the others."""
        if length == 1:
            return self.chances[0][keys]
        result, found = look_up(self.keys[length - 1], self.chances[length - 1], keys, 0)
        missing = keys[~found]
        backoff, _ = look_up(self.keys[length - 2], self.backoffs[length - 2], contexts(missing), 1)
        result[~found] = backoff * self.chance(suffixes(missing, length), length - 1)
        return result

    def chances_along(self, text: Keys) -> Chances:
        """For each word and sentence end of a text, which is sentences with their markers."""
        places = np.flatnonzero(text != START)
        opens, bigrams = text[places - 1] == START, text[places - 1] << WORD_BITS | text[places]
        result = np.empty(len(places))
        result[opens] = self.chance(bigrams[opens], 2)
        result[~opens] = self.chance(text[places[~opens] - 2] << 2 * WORD_BITS | bigrams[~opens], 3)
        return result

    def context_places(self, length: int) -> Keys:
        """For each n-gram of this length, where its context lies among the shorter ones."""
        return np.searchsorted(self.keys[length - 2], contexts(self.keys[length - 1]))

    def shorter_chances(self, length: int) -> Chances:
        """For each n-gram of this length, the chance without its first word."""
        return self.chance(suffixes(self.keys[length - 1], length), length - 1)

    def frequencies(self) -> Chances:
        """Of each word in running text. Kneser-Ney's unigrams are not that: they count the contexts of a word."""
        firsts, seconds = contexts(self.keys[1]), suffixes(self.keys[1], 2)
        beyond_backoff = self.chances[1] - self.backoffs[0][firsts] * self.chances[0][seconds]
        result = self.chances[0].copy()
        for _ in range(8):
            result[START], result[END] = result[END], 0
            backed_off = (result * self.backoffs[0]).sum() * self.chances[0]
            result = backed_off + np.bincount(seconds, result[firsts] * beyond_backoff, len(result))
        result[START] = result[END]
        return np.maximum(result, TINY)


def normalised(words: Sequence[str], keys: Sequence[Keys], chances: Sequence[Chances]) -> NGrams:
    """The model whose back-off weights make each context's chances add up to one."""
    model = NGrams(words, keys, [chances[0] / chances[0].sum(), *chances[1:]], [])
    for length in range(2, ORDER + 1):
        places, count = model.context_places(length), len(keys[length - 2])
        taken = np.bincount(places, chances[length - 1], count)
        left_below = 1 - np.bincount(places, model.shorter_chances(length), count)
        fitted = [*model.chances]
        fitted[length - 1] = chances[length - 1] / np.where(left_below > TINY, np.maximum(taken, 1), taken)[places]
        backoffs = np.maximum(1 - taken, TINY) / np.maximum(left_below, TINY)
        model = replace(model, chances=fitted, backoffs=[*model.backoffs, backoffs])
    return model


def renumbered(keys: Keys, length: int, numbers: Keys) -> Keys:
    shifts = range(0, length * WORD_BITS, WORD_BITS)
    return np.asarray(np.bitwise_or.reduce([numbers[keys >> shift & MOST_WORDS - 1] << shift for shift in shifts]))


def contexts(keys: Keys) -> Keys:
    return keys >> WORD_BITS


def suffixes(keys: Keys, length: int) -> Keys:
    """Without their first word."""
    return keys & (1 << (length - 1) * WORD_BITS) - 1


def distinct(*keys: Keys) -> Keys:
    together = np.sort(np.concatenate(keys))
    return np.asarray(together[np.diff(together, prepend=-1) > 0])


def look_up(keys: Keys, values: Chances, wanted: Keys, otherwise: float) -> tuple[Chances, NDArray[np.bool_]]:
    if not len(keys):
        return np.full(len(wanted), float(otherwise)), np.zeros(len(wanted), bool)
    places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    found = keys[places] == wanted
    return np.where(found, values[places], otherwise), found
