"""Moves a model toward a little fresh text, by minimum discriminant estimation (MDE).

Every n-gram is scaled by how much commoner its last word has become, then each context is made to add up to one
again. So a word that the text only mentions gains in all its contexts, and well-trained words keep theirs.
"""

import numpy as np

from decoder_core.ngram.model import MOST_WORDS, ORDER, START, Keys, NGrams, normalised, suffixes

FRESH_SHARE = 0.5  # of the unigrams that are aimed at, given plenty of text
PLENTY_OF_WORDS = 1000  # with this many, half that
STRENGTH = 0.7  # 1 would aim right at them


def toward(model: NGrams, fresh: Keys) -> NGrams:
    """`fresh` is sentences with their markers, in the model's own vocabulary."""
    counts = np.bincount(fresh[fresh != START], minlength=len(model.words))
    share = FRESH_SHARE * counts.sum() / (counts.sum() + PLENTY_OF_WORDS)
    scales = (1 - share + share * counts / max(int(counts.sum()), 1) / model.frequencies()) ** STRENGTH
    chances = [model.chances[0] * scales]
    totals = np.full(len(model.words), chances[0].sum())  # for each context, what the one a word shorter adds up to
    for length in range(2, ORDER + 1):
        places, scale = model.context_places(length), scales[model.keys[length - 1] & MOST_WORDS - 1]
        scaled, backoffs = model.chances[length - 1] * scale, model.backoffs[length - 2]
        beyond_backoff = scaled - backoffs[places] * model.shorter_chances(length) * scale
        shorter_totals = totals[suffixes(model.keys[1], 2)] if length == ORDER else totals
        totals = backoffs * shorter_totals + np.bincount(places, beyond_backoff, len(backoffs))
        chances.append(scaled / totals[places])
    return normalised(model.words, model.keys, chances)
