"""Interpolated Kneser-Ney with three discounts (Chen and Goodman), to the same figures as KenLM's `lmplz`."""

from collections.abc import Sequence

import numpy as np

from decoder_core.ngram.model import END, START, WORD_BITS, Chances, Keys, NGrams, contexts, suffixes

# For a text too small or too regular to estimate them from.
PLAIN_DISCOUNTS = np.array([0, 0.5, 1, 1.5])


def estimate(text: Keys, words: Sequence[str]) -> NGrams:
    """`text` is sentences with their markers. A word that it lacks gets the chance of an unknown one."""
    pairs = text[:-1] << WORD_BITS | text[1:]
    within = (text[:-2] != END) & (text[1:-1] != END)
    trigrams, trigram_counts = np.unique((pairs[:-1] << WORD_BITS | text[2:])[within], return_counts=True)
    # A shorter n-gram counts the different words before it; or, at the start of a sentence, how often it was seen.
    endings = np.concatenate([suffixes(trigrams, 3), pairs[text[:-1] == START]])
    bigrams, ending_places, bigram_counts = np.unique(endings, return_inverse=True, return_counts=True)
    unigrams = np.arange(len(words))
    unigram_counts = np.bincount(suffixes(bigrams, 2), minlength=len(words))

    first, _ = _interpolated(unigram_counts, np.zeros_like(unigrams), 1, np.full(len(words), 1 / (len(words) - 1)))
    first[START] = 0
    second, first_backoffs = _interpolated(bigram_counts, contexts(bigrams), len(words), first[suffixes(bigrams, 2)])
    places = np.searchsorted(bigrams, contexts(trigrams))
    third, second_backoffs = _interpolated(trigram_counts, places, len(bigrams), second[ending_places[: len(trigrams)]])
    return NGrams(words, [unigrams, bigrams, trigrams], [first, second, third], [first_backoffs, second_backoffs])


def _interpolated(counts: Keys, context_places: Keys, context_count: int, shorter: Chances) -> tuple[Chances, Chances]:
    discounts = _discounts(counts)[np.minimum(counts, 3)]
    totals = np.bincount(context_places, counts, context_count)
    backoffs = np.where(totals, np.bincount(context_places, discounts, context_count) / np.maximum(totals, 1), 1)
    return (counts - discounts) / np.maximum(totals, 1)[context_places] + backoffs[context_places] * shorter, backoffs


def _discounts(counts: Keys) -> Chances:
    seen = np.bincount(np.minimum(counts, 5), minlength=6)[1:5]  # how many were seen once, twice, and so on
    if not seen[:3].all():
        return PLAIN_DISCOUNTS
    times = np.arange(1, 4)
    discounts = times - (times + 1) * seen[0] / (seen[0] + 2 * seen[1]) * seen[1:] / seen[:-1]
    return np.append(0, discounts) if (discounts > 0).all() else PLAIN_DISCOUNTS
