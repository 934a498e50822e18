"""One round of long-term adaptation: take in new speech, train on what waits, and ask the gate."""

import gc
import threading
from collections.abc import Callable, Container, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from decoder_core.adapter.adapter import Adapter, Language, LayerWeights
from decoder_core.model.model import Model
from decoder_core.voices import gate
from decoder_core.voices.gate import Results
from decoder_core.voices.passage import Passage, minutes
from decoder_core.voices.profile import Profile, Voice
from decoder_core.voices.trial import Hearing, Scores, scores
from firmware.voices.shelf import Shelf
from firmware.voices.speech import Speech, identity
from provisioning.training.workers import SCENES_A_STEP, Learner, started_workers
from provisioning.voices.fitting import LEARNING_RATES, Fitting, scenes_of
from provisioning.voices.labelling import Labeller
from provisioning.voices.own_weights import OwnWeights
from provisioning.voices.sources import Source

Progress = Callable[[str, int, int], None]  # what is being done, how much of it, and of how much


@dataclass
class Outcome:
    taken: int = 0  # passages
    left_out: int = 0
    waiting_minutes: float = 0
    results: list[Results] = field(default_factory=list)  # before and after
    refusal: str | None = None

    def report(self) -> Iterator[str]:
        yield f"Took {self.taken} new passages, and left out {self.left_out} that were in doubt or unlike their text."
        for kind, before, after in (
            zip(("Held-out", "Earlier", "General"), *self.results, strict=True) if self.results else []
        ):
            if words := before.words.sum():
                yield f"{kind} speech, {words} words: {before.percent:.1f} % wrong before, {after.percent:.1f} % after."


class Judged(NamedTuple):
    held_out: Sequence[Passage]
    earlier: Sequence[Passage]
    general: Sequence[Passage]


def train_voice(
    shelf: Shelf,
    language: Language,
    sources: Sequence[Source],
    general: Sequence[Passage],
    model_folder: Path,
    progress: Progress,
    least_minutes: float = 0,
) -> Outcome:
    """The speech is stored as it is taken in, so a round that is cut off loses only its training."""
    adapter, model, speech, outcome = Adapter.load(), Model(model_folder), Speech(shelf, language), Outcome()
    with shelf.locked():
        current = shelf.profile(language) or Profile(adapter.weights(language), frozenset(), 0)
        speech.keep_earlier(current.learnt)
        with started_workers() as (workers, ops):
            weights = OwnWeights(current.weights)
            labeller = Labeller(ops, model, adapter.feature_moments, weights)
            for done, source in enumerate(sources, 1):
                _take_in(source, labeller, speech, current.learnt, workers, outcome)
                progress("listening", done, len(sources))
            speech.settle(current.learnt)
            waiting, held_out = speech.passages("waiting"), speech.passages("held-out")
            outcome.waiting_minutes = minutes([*waiting.values(), *held_out.values()])
            if not (waiting and held_out) or outcome.waiting_minutes < least_minutes:
                outcome.refusal = "there is too little new speech"
                return outcome
            passages = [waiting[number] for number in sorted(waiting)]
            labeller.measure(passages)
            fitting, scenes = Fitting(ops, model, adapter.feature_moments, weights), scenes_of(passages)
            learner, steps = Learner(weights, LEARNING_RATES, workers), len(scenes) // SCENES_A_STEP
            for done in range(1, steps + 1):
                fitting.step(learner, scenes, done)
                progress("learning", done, steps)
            new = weights.export()
        del ops, labeller, fitting, learner, weights
        gc.collect()  # torch's copy of the network makes room for the box's
        judged = Judged(list(held_out.values()), list(speech.passages("earlier").values()), general)
        outcome.results, outcome.refusal = judge(
            model_folder, language, current.weights if current.learnt else None, new, judged, progress
        )
        if not outcome.refusal:
            learnt = current.learnt | waiting.keys() | held_out.keys()
            shelf.add_profile(language, Profile(new, frozenset(learnt), current.minutes + outcome.waiting_minutes))
            shelf.set_shift(None)  # it was chosen for the old profile
            speech.settle(learnt)
    return outcome


def judge(
    model_folder: Path,
    language: Language,
    current: LayerWeights | None,
    new: LayerWeights,
    judged: Judged,
    progress: Progress,
) -> tuple[list[Results], str | None]:
    """`current` is None for the shipped adapter."""
    adapter, own = Adapter.load(), threading.local()

    def load_model() -> None:
        own.model = Model(model_folder)

    def scored(job: tuple[LayerWeights | None, Sequence[Passage]]) -> Scores:
        voice = Voice({language: job[0]} if job[0] else {})
        return scores(Hearing(own.model, adapter, language, voice, "normal"), job[1])

    jobs = [(weights, passages) for passages in judged for weights in (current, new)] + [(None, judged.general)] * bool(
        current
    )
    found: list[Scores] = []
    with ThreadPoolExecutor(2, initializer=load_model) as pool:
        for each in pool.map(scored, jobs):
            found.append(each)
            progress("judging", len(found), len(jobs))
    before, after = Results(*found[0:6:2]), Results(*found[1:6:2])
    return [before, after], gate.refusal(before, after, found[-1] if current else before.general)


def _take_in(
    source: Source,
    labeller: Labeller,
    speech: Speech,
    learnt: Container[int],
    workers: ThreadPoolExecutor,
    outcome: Outcome,
) -> None:
    for clips, text in source():
        numbers = [identity(clip) for clip in clips]
        is_new = [number not in learnt and not speech.has(number, text) for number in numbers]
        if any(is_new):
            passages = labeller.passages(clips, list(workers.map(labeller.encoded, clips)), text)
            for number, passage, wanted in zip(numbers, passages, is_new, strict=True):
                if wanted and passage:
                    speech.add(number, passage, text)
                outcome.taken += wanted and passage is not None
                outcome.left_out += wanted and passage is None
