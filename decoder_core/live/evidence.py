"""What speaks for a rival against the words that were heard, and how much each thing weighs.

All of it is in thousandths, and so is the margin: the natural logarithm of the odds that the rival is right. The
weights are a logistic regression on tuning speech; `make rival-weights` fits them again.
"""

from typing import NamedTuple

WINNING_MARGIN = 900  # odds of 5 to 2


class Evidence(NamedTuple):
    """The last three are costly, so they start at about the best that they can be, and are asked for only if needed."""

    context: int  # the configuration's score, less that of the words heard
    commonness: int  # likewise in the language at large, which the network has counted already
    distance: int  # between their sounds
    phones_missed: int  # how many more it has: the recogniser drops sounds oftener than it adds them
    tokens: int  # the network's score falls with each, right or wrong
    shortness: int  # of the part that differs
    is_listed: int
    certainty: int  # the search's, in the words heard
    rarest_heard: int
    heard_listed: int  # they are listed too
    heard_a_name: int
    constant: int = 1000
    probe_fit: int = 0  # of its pronunciation to the phones in the sound
    probe_gain: int = 5000  # over that of the words heard
    network_gain: int = 1000  # the transducer's score on the same frames, less that of the words heard


WEIGHTS = Evidence(
    context=994,
    commonness=-463,
    distance=-98,
    phones_missed=427,
    tokens=366,
    shortness=-5603,
    is_listed=728,
    certainty=-1099,
    rarest_heard=317,
    heard_listed=-1077,
    heard_a_name=206,
    constant=307,
    probe_fit=130,
    probe_gain=158,
    network_gain=458,
)


def margin_of(evidence: Evidence) -> int:
    return sum(weight * value for weight, value in zip(WEIGHTS, evidence, strict=True)) // 1000
