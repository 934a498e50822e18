"""How well the sound supports a given run of tokens: the transducer's forward sum over all their timings."""

from collections.abc import Sequence

import numpy as np

from decoder_core.live.transducer import Prediction, Transducer
from decoder_core.network.sizes import BLANK, DURATIONS, Floats
from decoder_core.words.scores import IMPOSSIBLE, score_of

SLIGHT = 0.01  # of the likeliest timing so far


class Stretch:
    """Some encoded frames, and the state before them. Runs that start alike share their work."""

    def __init__(self, transducer: Transducer, frames: Sequence[Floats], start: Prediction) -> None:
        self._transducer, self._frames = transducer, frames
        self._predictions: dict[tuple[int, ...], Prediction] = {(): start}
        self._joined: dict[tuple[tuple[int, ...], int], tuple[Floats, list[float]]] = {}

    def score(self, tokens: Sequence[int], *, to_the_end: bool, least: int = IMPOSSIBLE) -> int:
        """With `to_the_end`, nothing else may be said in these frames. It gives up on falling under `least`."""
        count, total = len(self._frames), 0
        chances = [1.0] + [0.0] * (count + DURATIONS)  # that the next token is looked for at each frame
        for done, token in enumerate([*tokens, *[BLANK] * to_the_end]):
            said, following, found = tuple(tokens[:done]), [0.0] * len(chances), 0.0
            slight = SLIGHT * max(chances[:count])
            for at in range(count):
                if chances[at] > slight:
                    probabilities, durations = self._join(said, at)
                    here = chances[at] * float(probabilities[token]) if token != BLANK else 0
                    blank = chances[at] * float(probabilities[BLANK]) / (sum(durations[1:]) or 1)
                    found += here
                    for step, share in enumerate(durations):
                        following[at + step] += here * share
                        chances[at + step] += blank * share * bool(step)
            found = sum(chances[count:]) if token == BLANK else found
            total += score_of(found)
            if total <= least:
                return least
            chances = [chance / found for chance in following]
        return total

    def _join(self, said: tuple[int, ...], at: int) -> tuple[Floats, list[float]]:
        if said not in self._predictions:
            self._predictions[said] = self._transducer.predict(self._predictions[said[:-1]], said[-1])
        if (said, at) not in self._joined:
            probabilities, durations = self._transducer.join(self._frames[at], self._predictions[said])
            self._joined[said, at] = probabilities, np.asarray(durations).tolist()
        return self._joined[said, at]
