"""Where a reel can be cut with no word left on the wrong side. A comma with no pause is no such place."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from decoder_core.live.words import Word
from decoder_core.recording.breaks import FULL_STOP_S, break_strength, frame_at, loudness_of
from decoder_core.recording.reels import Reel

BEFORE_FRAMES = 4  # of a word's first sound: where the cut is looked for
AFTER_FRAMES = 8  # kept after a word, whose end the network may put early
SHORTEST_PAUSE_S, SURE_PAUSE_S = 0.15, 1.0  # the second needs no quiet, for there may be music
AROUND_FRAMES = 12
STRETCH_FRAMES = 50
QUIET_DB = 20  # under the loudest frames around
QUIET_AT_A_STOP_DB = 6


class Pauses:
    def __init__(self, reel: Reel, words: Sequence[Word]) -> None:
        """`words` are the reel's, timed by their sound."""
        self._reel, self._words, self._loudness = reel, words, loudness_of(reel.power)
        self._cuts = {0: max(frame_at(words[0].start) - BEFORE_FRAMES, reel.frames.start)} if words else {}
        for at, pair in enumerate(pairwise(words), 1):
            if (cut := self._cut(*pair)) is not None:
                self._cuts[at] = cut
        self._cuts[len(words)] = reel.frames.stop
        self.runs = [range(*ends) for ends in pairwise(self._cuts)]

    def frames(self, run: range) -> range:
        """Of one of the runs, or of several in a row."""
        return range(
            self._cuts[run.start], min(self._cuts[run.stop], frame_at(self._words[run[-1]].end) + AFTER_FRAMES)
        )

    def stretches(self) -> list[range]:
        """The frames of all the speech, in stretches long enough to tell what is under them."""
        found: list[range] = []
        for frames in filter(None, map(self.frames, self.runs)):
            goes_on = found and len(found[-1]) < STRETCH_FRAMES and frames.start - found[-1].stop < AROUND_FRAMES
            found.append(range(found.pop().start if goes_on else frames.start, frames.stop))
        return found

    def _cut(self, word: Word, following: Word) -> int | None:
        end = frame_at(following.start) - self._reel.first_frame
        start = max(end - BEFORE_FRAMES, frame_at(word.end) - self._reel.first_frame - 1, 0)
        strength = break_strength(word, following)
        if following.start - word.end >= SURE_PAUSE_S:
            return frame_at(following.start) - BEFORE_FRAMES
        if start >= min(end, len(self._loudness)) or strength < SHORTEST_PAUSE_S:
            return None
        cut = start + int(np.argmin(self._loudness[start:end]))
        depth_db = self._loudness[max(cut - AROUND_FRAMES, 0) : cut + AROUND_FRAMES].max() - self._loudness[cut]
        is_quiet = depth_db >= (QUIET_AT_A_STOP_DB if strength >= FULL_STOP_S else QUIET_DB)
        return self._reel.first_frame + cut if is_quiet else None
