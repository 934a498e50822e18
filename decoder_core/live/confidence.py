"""From the search's certainty about a word to the chance that the word is right.

Much of its doubt is about case and timing, which make no word wrong. The two constants are a logistic
regression on the tune split; `make bench BENCH="--parts confidence"` fits them again.
"""

import math

SLOPE = 0.96
OFFSET = 1.06
LEAST_DOUBT = 1e-4


def certainty_of(log_odds: float) -> float:
    """The certainty that is calibrated to these odds of being right."""
    return 1 / (1 + math.exp(min((OFFSET - log_odds) / SLOPE, 50)))


def calibrated(certainty: float) -> float:
    certainty = min(max(certainty, LEAST_DOUBT), 1 - LEAST_DOUBT)
    return 1 / (1 + math.exp(-OFFSET - SLOPE * math.log(certainty / (1 - certainty))))
