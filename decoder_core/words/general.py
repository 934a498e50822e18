"""How common a word is in the language at large. A common word is not lightly taken for a name."""

from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from decoder_core.adapter.adapter import Language
from decoder_core.words.scores import DECADE, score_of

RAREST_KNOWN = 3e-8
UNKNOWN = -8 * DECADE
UNKNOWN_LETTER = -DECADE // 10  # there are more long words than short ones to share the chance
RARE = -11 * DECADE // 2  # three in a million words


@lru_cache(20_000)
def general_score(word: str, language: Language) -> int:
    """`word` is in lower case."""
    if word == "'s" or word.isdigit():
        return -5 * DECADE // 2
    (hashes, scores), wanted = _table(language), _hash(word.removesuffix("'"))
    place = min(int(hashes.searchsorted(wanted)), len(hashes) - 1)
    return int(scores[place]) if hashes[place] == wanted else UNKNOWN + UNKNOWN_LETTER * len(word)


@cache
def _table(language: Language) -> tuple[NDArray[np.int64], NDArray[np.int16]]:
    """By the words' hashes, which take a tenth of the memory that they would."""
    import wordfreq  # slow to import, and needed only with a word list or a topic

    # Its lists go down in hundredths of a decade. Reading the file spares it from keeping a copy.
    ranks = wordfreq.read_cBpack(wordfreq.available_languages("large")[language])
    ranks = ranks[: -score_of(RAREST_KNOWN) * 100 // DECADE]
    hashes = np.fromiter((_hash(word) for words in ranks for word in words), np.int64)
    scores = np.repeat(np.arange(len(ranks), dtype=np.int16) * (-DECADE // 100), [*map(len, ranks)])
    order = np.argsort(hashes, kind="stable")
    return hashes[order], scores[order]


def _hash(word: str) -> int:
    return hash(word.replace("œ", "oe"))
