"""Several models of one vocabulary made into one, by linear interpolation."""

from collections.abc import Sequence

import numpy as np

from decoder_core.ngram.model import ORDER, START, UNKNOWN, Chances, Keys, NGrams, distinct, normalised, renumbered

ROUNDS = 30
LEAST_WEIGHT = 0.01  # a little held-out text is no proof that a source is useless


def fitted_weights(models: Sequence[NGrams], held_out: Keys) -> Chances:
    """Those that make the text likeliest, by expectation-maximisation."""
    chances = np.array([model.chances_along(held_out) for model in models])[:, held_out[held_out != START] != UNKNOWN]
    weights = np.full(len(models), 1 / len(models))
    for _ in range(ROUNDS * bool(chances.size)):
        shares = weights[:, None] * chances
        weights = np.maximum((shares / shares.sum(axis=0)).mean(axis=1), LEAST_WEIGHT)
    return np.asarray(weights / weights.sum())


def mixed(models: Sequence[NGrams], weights: Sequence[float] | Chances) -> NGrams:
    if len(models) == 1:
        return models[0]
    keys = [distinct(*(model.keys[order] for model in models)) for order in range(ORDER)]
    chances = [
        np.sum([weight * model.chance(each, length) for weight, model in zip(weights, models, strict=True)], axis=0)
        for length, each in enumerate(keys, 1)
    ]
    return normalised(models[0].words, keys, chances)


def with_words(model: NGrams, words: Sequence[str]) -> NGrams:
    """Over a vocabulary that holds all of its own. A new word is as likely as the rarest old one."""
    place = {word: number for number, word in enumerate(words)}
    numbers = np.array([place[word] for word in model.words])
    unigrams = np.full(len(words), model.chances[0][model.chances[0] > 0].min())
    unigrams[numbers] = model.chances[0]
    keys, chances = [np.arange(len(words))], [unigrams]
    for length in range(2, ORDER + 1):
        moved = renumbered(model.keys[length - 1], length, numbers)
        order = np.argsort(moved)
        keys.append(moved[order])
        chances.append(model.chances[length - 1][order])
    return normalised(words, keys, chances)
