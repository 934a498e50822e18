"""How well the phones that the probe hears fit each of several pronunciations: a Viterbi alignment with blanks."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from decoder_core.network.sizes import Floats
from decoder_core.words.scores import DECADE, IMPOSSIBLE
from decoder_core.words.sounds import PHONES

Scores = NDArray[np.int32]
_NUMBERS = str.maketrans({phone: chr(number) for number, phone in enumerate(PHONES, 1)})
WORST_PHONE = -3 * DECADE  # the probe is not surer than this that a phone is absent


def phone_scores(logits: Floats) -> Scores:
    """Against the likeliest phone or blank of each step, so that a perfect fit scores 0."""
    scores = (logits - logits.max(axis=-1, keepdims=True)) * (DECADE / np.log(10))
    return np.asarray(np.maximum(scores, WORST_PHONE), np.int32)


def fits(heard: Scores, sounds: Sequence[str], *, starts_freely: bool, ends_freely: bool) -> list[int]:
    """`heard` is [steps, blank and phones]. At an end that is not free, only blanks may lie beyond the sound."""
    # The sounds lie end to end, each as: blank, phone, blank, ..., phone, blank.
    spelt = ["\0" + "\0".join((sound or "@").translate(_NUMBERS)) + "\0" for sound in sounds]
    states = np.frombuffer("".join(spelt).encode(), np.uint8)
    ends = np.cumsum([*map(len, spelt)])
    starts = np.append(0, ends[:-1])
    emitted = heard[:, states]
    if starts_freely:
        emitted[:, starts] = 0
    if ends_freely:
        emitted[:, ends - 1] = 0
    never = 1000 * IMPOSSIBLE
    step, skip = np.zeros(len(states), np.int32), np.where(states > 0, 0, never).astype(np.int32)
    step[starts] = skip[starts + 1] = never
    best = np.full(len(states) + 2, never, np.int32)
    best[starts + 2] = 0
    for row in emitted:
        best[2:] = np.maximum(np.maximum(best[2:], best[1:-1] + step), best[:-2] + skip) + row
    return list(np.maximum(np.maximum(best[ends + 1], best[ends]), IMPOSSIBLE).tolist())
