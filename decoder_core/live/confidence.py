"""From the search's certainty about a word to the chance that the word is right.

The network is too sure of itself. The two constants are a logistic regression on the tune split;
`make bench BENCH="--parts confidence"` fits them again.
"""

import math

SLOPE = 0.5
OFFSET = 0.5
LEAST_DOUBT = 1e-4


def calibrated(certainty: float) -> float:
    certainty = min(max(certainty, LEAST_DOUBT), 1 - LEAST_DOUBT)
    return 1 / (1 + math.exp(-OFFSET - SLOPE * math.log(certainty / (1 - certainty))))
