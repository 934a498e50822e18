"""One job: a few minutes of a programme and its captions in, labelled segments out. It needs no shared disk."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from decoder_core.adapter.adapter import Adapter, Language
from decoder_core.live.recogniser import Recogniser
from decoder_core.live.transducer import Transducer
from decoder_core.live.vocabulary import Speller
from decoder_core.model.model import Model, prepare
from decoder_core.network.sizes import FRAME_SAMPLES, SAMPLE_RATE_HZ, Floats
from decoder_core.recording.reels import FIRST_PASS, Reel, reels
from decoder_core.recording.timing import timed_by_sound
from decoder_core.script.judge import network_gain
from decoder_core.script.script import Script
from decoder_core.words.pronouncer import Pronouncer
from firmware.audio.pcm import samples_of
from provisioning.corpus import conditions
from provisioning.corpus.agreement import Clause, Comparison
from provisioning.corpus.pauses import Pauses
from provisioning.training.recordings import LONGEST_PIECE_FRAMES

FEWEST_ATOMS = 3  # fewer may agree by chance
GAP_FRAMES = 50  # of what is not speech, judged at once


class Part(NamedTuple):
    pcm: bytes
    language: Language
    sentences: Sequence[str]  # the programme's
    due: int  # the sentence that the clock expects first
    model: Path | None


class Segment(NamedTuple):
    frames: range
    text: str
    sentence: int
    opens_sentence: bool
    words: int
    mended: int
    condition: conditions.Condition
    voice: Floats


class Findings(NamedTuple):
    segments: list[Segment]
    seconds: dict[str, float]  # of all the sound, by condition or by kind of gap


def listen(part: Part) -> Findings:
    model, samples = Model(prepare(part.model)), samples_of(part.pcm)
    recogniser = Recogniser(model, Adapter.load(), part.language, FIRST_PASS)
    sifter, segments, spoken = Sifter(part.sentences, part.due, model), list[Segment](), list[range]()
    pronouncer = Pronouncer()
    for reel in reels(recogniser, np.split(samples, range(FRAME_SAMPLES, len(samples), FRAME_SAMPLES))):
        pauses = Pauses(reel, timed_by_sound(reel.words, reel, pronouncer))
        segments += sifter.segments(reel, pauses, samples)
        spoken += pauses.stretches()
    return Findings(segments, _seconds(samples, spoken, segments))


class Sifter:
    """Give it the reels in order."""

    def __init__(self, sentences: Sequence[str], due: int, model: Model) -> None:
        self._script, sizes = Script("\n".join(sentences)), [len(Script(each).atoms) for each in sentences]
        self._sentence_of, self._firsts = np.repeat(range(len(sizes)), sizes).tolist(), [0, *accumulate(sizes)]
        self._expected = self._firsts[due]
        self._judge = partial(network_gain, Transducer(model), Speller(model.tokens))

    def segments(self, reel: Reel, pauses: Pauses, samples: Floats) -> Iterator[Segment]:
        comparison = Comparison(self._script, reel.words, partial(self._judge, reel.encoded), self._expected)
        for run, places, text, mended in self._sentences([*filter(None, map(comparison.clause, pauses.runs))], pauses):
            frames, sentence = pauses.frames(run), self._sentence_of[places.start]
            voices = [reel.voices[at] for at in frames if at in reel.voices]
            if len(places) >= FEWEST_ATOMS and voices and len(frames) <= LONGEST_PIECE_FRAMES:
                self._expected, opens = places.stop, places.start == self._firsts[sentence]
                condition = conditions.of_speech(_within(samples, frames))
                yield Segment(frames, text.strip(), sentence, opens, len(places), mended, condition, np.sum(voices, 0))

    def _sentences(self, clauses: Sequence[Clause], pauses: Pauses) -> list[Clause]:
        """Clauses that follow one another, joined up to the end of their caption's sentence."""
        joined = list(clauses[:1])
        for clause in clauses[1:]:
            last = joined[-1]
            words, places = range(last.words.start, clause.words.stop), range(last.places.start, clause.places.stop)
            if (
                (last.words.stop, last.places.stop) == (clause.words.start, clause.places.start)
                and self._sentence_of[last.places[-1]] == self._sentence_of[clause.places[0]]
                and len(pauses.frames(words)) <= LONGEST_PIECE_FRAMES
            ):
                joined[-1] = Clause(words, places, last.text + clause.text, last.mended + clause.mended)
            else:
                joined.append(clause)
        return joined


def _seconds(samples: Floats, spoken: Sequence[range], kept: Sequence[Segment]) -> dict[str, float]:
    """A pause within a clip counts as its speech, or more than all the speech could be kept."""
    seconds: defaultdict[str, float] = defaultdict(float)
    sounds = [_within(samples, frames) for frames in spoken]
    for sound in sounds:
        seconds[conditions.of_speech(sound)] += len(sound) / SAMPLE_RATE_HZ
    speech_db = float(np.median([conditions.level_db(each) for each in sounds or [samples]]))
    for before, after in pairwise([range(0), *spoken, range(len(samples) // FRAME_SAMPLES, 0)]):
        around = next((each for each in kept if each.frames.start < before.stop < each.frames.stop), None)
        for first in range(before.stop, after.start, GAP_FRAMES):
            sound = _within(samples, range(first, min(first + GAP_FRAMES, after.start)))
            seconds[around.condition if around else conditions.of_gap(sound, speech_db)] += len(sound) / SAMPLE_RATE_HZ
    return dict(seconds)


def _within(samples: Floats, frames: range) -> Floats:
    return samples[frames.start * FRAME_SAMPLES : frames.stop * FRAME_SAMPLES]
