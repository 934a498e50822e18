"""The search adds integer scores: thousandths of a decimal logarithm, so that one fits 16 bits."""

import math

DECADE = 1000
IMPOSSIBLE = -32 * DECADE


def score_of(chance: float) -> int:
    return max(round(DECADE * math.log10(chance)), IMPOSSIBLE) if chance > 0 else IMPOSSIBLE
