"""Which captions air, and when the outputs are taken and released. It does no I/O, and is told the time.

Speech airs if it was spoken while the box was on air, however late it is recognised. So words from before
the start never leak, and the last sentence before the end is not lost.
"""

import math
from collections import deque
from collections.abc import Sequence

from decoder_core.live.words import Word
from firmware.captions.items import Caption
from firmware.on_air.timeline import REACTION_S
from firmware.team.team import Team

EARLY_START_S = 0.3  # the recogniser may time a first word this much before its sound
REMEMBERED_SPANS = 50
LONGEST_CLOSING_S = 5.0  # for a decoder that is behind; what it gives after that is logged as not aired
PARTNERS_LAST_WORDS_S = 2.5
READING_S = 1.0  # for words that air after the order to go off air


class Gate:
    def __init__(self, outputs: Team) -> None:
        self._outputs = outputs
        self._spans: deque[tuple[float, float]] = deque(maxlen=REMEMBERED_SPANS)  # on air, in audio time
        self._closing_since_s: float | None = None
        self._aired_while_closing = self._is_taken = False

    def open(self, audio_s: float) -> None:
        self._spans.append((audio_s, math.inf))
        self._closing_since_s, self._is_taken = None, True
        self._outputs.take()

    def close(self, audio_s: float, now_s: float) -> None:
        """The outputs stay taken until `advance` finds that the last words have come."""
        self._spans[-1] = (self._spans[-1][0], audio_s)
        self._closing_since_s, self._aired_while_closing = now_s, False

    def admits(self, caption: Caption) -> bool:
        """Its origin is in audio time."""
        return any(_falls_within(caption, *span) for span in self._spans)

    def send(self, captions: Sequence[Caption]) -> None:
        if captions and self._is_taken:
            self._aired_while_closing = True
            self._outputs.add(captions)
        elif captions:
            self._outputs.drop(captions)

    def advance(self, given_to_s: float, now_s: float) -> None:
        """All that was begun before `given_to_s`, in audio time, has been sent."""
        if self._closing_since_s is None:
            return
        closing_s, is_a_partners = now_s - self._closing_since_s, not self._outputs.holds_the_air
        is_done = given_to_s >= self._spans[-1][1] - REACTION_S
        if (is_done and not (is_a_partners and closing_s < PARTNERS_LAST_WORDS_S)) or closing_s > LONGEST_CLOSING_S:
            self._closing_since_s, self._is_taken = None, False
            self._outputs.release(READING_S * (self._aired_while_closing or is_a_partners))


def _falls_within(caption: Caption, from_s: float, to_s: float) -> bool:
    word = caption.content
    if isinstance(word, Word) and caption.source == "speech":
        return from_s - EARLY_START_S <= word.start < to_s - REACTION_S * (not word.continues) and word.end > from_s
    return from_s <= caption.origin_s <= to_s
