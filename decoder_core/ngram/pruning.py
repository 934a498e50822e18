"""Stolcke's pruning: drop the n-grams whose loss changes the model's entropy least."""

import numpy as np

from decoder_core.ngram.model import TINY, Chances, NGrams, contexts, normalised, suffixes


def pruned(model: NGrams, most: int) -> NGrams:
    """To at most so many bigrams and trigrams."""
    _, bigrams, trigrams = model.keys
    if len(bigrams) + len(trigrams) <= most:
        return model
    frequencies = model.frequencies()
    bigram_losses = _losses(model, 2, frequencies)
    trigram_losses = _losses(model, 3, frequencies[contexts(bigrams)] * model.chances[1])
    for places in (model.context_places(3), np.searchsorted(bigrams, suffixes(trigrams, 3))):
        np.maximum.at(bigram_losses, places, trigram_losses)  # a trigram that stays needs both its bigrams
    threshold = np.partition(np.concatenate([bigram_losses, trigram_losses]), -most - 1)[-most - 1]
    kept = [np.ones(len(model.words), bool), bigram_losses > threshold, trigram_losses > threshold]
    keys = [each[stay] for each, stay in zip(model.keys, kept, strict=True)]
    return normalised(model.words, keys, [each[stay] for each, stay in zip(model.chances, kept, strict=True)])


def _losses(model: NGrams, length: int, context_frequencies: Chances) -> Chances:
    """The relative entropy that dropping each n-gram alone would add."""
    places, chances, shorter = model.context_places(length), model.chances[length - 1], model.shorter_chances(length)
    left, backoff = np.maximum(1 - np.bincount(places, chances)[places], TINY), model.backoffs[length - 2][places]
    new_backoff = (left + chances) / (left / backoff + shorter)
    change = chances * np.log(new_backoff * shorter / chances) + left * np.log(new_backoff / backoff)
    return np.asarray(-context_frequencies[places] * change)
