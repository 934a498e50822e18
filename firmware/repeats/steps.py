"""Words that were made from a whole recording, handed to the timeline as if each had been recognised as it was said."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from decoder_core.live.words import Word
from decoder_core.network.sizes import Floats
from decoder_core.programme.listener import Cue
from decoder_core.recording.speakers import SpeakerChanges
from decoder_core.script.script import ends_a_sentence

Step = tuple[list[Word], list[Cue], float, float]  # what is new, how far words are known, and how much has been heard
NEAR_S = 0.6  # between two passes' timings of a word


class Cues:
    """The first pass's, kept until the last pass's words come."""

    def __init__(self, take: Callable[[], Sequence[Cue]], *, marks_speakers: bool) -> None:
        self._take, self._missed = take, SpeakerChanges() if marks_speakers else None
        self._changes_s, self._sounds = deque[float](), deque[Cue]()

    def with_speakers(self, words: Sequence[Word], voices: Mapping[int, Floats]) -> list[Word]:
        """A new speaker's first word opens a row. That stays with it, however it is timed afterwards."""
        for cue in self._take():
            self._changes_s.append(cue.at_s) if cue.kind == "speaker" else self._sounds.append(cue)
        marked = list(words)
        while words and self._changes_s and self._changes_s[0] < words[-1].start + NEAR_S:
            change_s = self._changes_s.popleft()
            at = min(range(len(words)), key=lambda at: _unfitness(words, at, change_s))
            marked[at] = replace(words[at], opens_row=True)
        return self._missed.marked(marked, voices) if self._missed else marked

    def steps(self, words: Iterable[Word]) -> Iterator[Step]:
        last = None
        for word in words:
            cues = []
            if not last or ends_a_sentence(last.text) or word.start - last.end > NEAR_S:
                cues = self._sounds_before(word.start, last)
            cues += [Cue("speaker", word.start)] * word.opens_row
            yield [replace(last := word, emitted=word.end, opens_row=False)], cues, word.start, word.end
        cues = self._sounds_before(math.inf, last)
        yield [], cues, math.inf, last.end if last else 0

    def _sounds_before(self, start_s: float, last: Word | None) -> list[Cue]:
        due = []
        while self._sounds and self._sounds[0].at_s < start_s:
            kind, at_s = self._sounds.popleft()
            due.append(Cue(kind, min(max(at_s, last.end if last else 0), start_s)))
        return due


def _unfitness(words: Sequence[Word], at: int, change_s: float) -> float:
    return abs(words[at].start - change_s) - NEAR_S * (not at or ends_a_sentence(words[at - 1].text))
