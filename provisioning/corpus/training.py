"""Lightly supervised training: teaches an adapter a corpus, behind the gate that guards a respeaker's profile.

Only the language's own layers learn, without their biases. So the other language, the language locks, and the
probes for phones, speakers and sounds, which read lower layers, are as they were.
"""

import gc
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from decoder_core.adapter.adapter import Adapter, Language, LayerWeights
from decoder_core.files import replacing
from decoder_core.model.model import Model, prepare
from decoder_core.network.sizes import FRAME_S, SHARED_LAYERS
from decoder_core.voices.passage import Passage
from firmware.errors import BoxError
from provisioning.corpus.folder import Clip, records
from provisioning.training.recordings import whole
from provisioning.training.workers import SCENES_A_STEP, Learner, saved_progress, started_workers
from provisioning.voices.fitting import LEARNING_RATES, SCENE_FRAMES, Fitting, scenes_of
from provisioning.voices.labelling import Labeller
from provisioning.voices.own_weights import OwnWeights
from provisioning.voices.training import Judged, Outcome, Progress, judge

HELD_OUT_SHARE, MOST_HELD_OUT_S = 0.1, 1200
STEP_S = SCENES_A_STEP * SCENE_FRAMES * FRAME_S  # at least


class Run(NamedTuple):
    corpus: Path
    language: Language
    most_steps: int
    by_word_errors: bool


def sides(clips: Sequence[Clip], most_s: float) -> tuple[list[Clip], list[Clip]]:
    """Those to learn, and those to be judged on. No voice is on both sides."""
    by_speaker: defaultdict[str, list[Clip]] = defaultdict(list)
    for clip in clips:
        by_speaker[clip.speaker].append(clip)
    if len(by_speaker) < 2:
        raise BoxError("The corpus needs two voices, so that one can be held out. Add programmes.")
    wanted_s, held_out = min(HELD_OUT_SHARE * _seconds(clips), MOST_HELD_OUT_S), list[Clip]()
    # The presenter is not lost to the held-out side.
    for speaker in sorted(by_speaker, key=lambda name: (_seconds(by_speaker[name]) > wanted_s, _lot(name)))[:-1]:
        held_out += by_speaker.pop(speaker) if _seconds(held_out) < wanted_s else []
    return _some([clip for own in by_speaker.values() for clip in own], most_s), _some(held_out, MOST_HELD_OUT_S)


def train_on(run: Run, general: Sequence[Passage], out: Path, progress: Progress) -> Outcome:
    """`out` is written only if the gate lets it be. Progress is kept beside it, and the same run resumes from there."""
    clips = [clip for record in records(run.corpus) if record.language == run.language for clip in record.clips]
    model_folder, adapter, outcome = prepare(), Adapter.load(), Outcome()
    new, held_out = _learnt(run, adapter, sides(clips, run.most_steps * STEP_S), model_folder, out, progress, outcome)
    gc.collect()  # torch's copy of the network makes room for the box's
    judged = Judged(held_out, [], general)
    outcome.results, outcome.refusal = judge(model_folder, run.language, None, new, judged, progress)
    if not outcome.refusal:
        with replacing(out) as path, path.open("wb") as file:
            adapter.with_weights(run.language, new).save(file)
    return outcome


def _learnt(
    run: Run,
    adapter: Adapter,
    clips: Sequence[Sequence[Clip]],
    model_folder: Path,
    out: Path,
    progress: Progress,
    outcome: Outcome,
) -> tuple[LayerWeights, list[Passage]]:
    model, progress_path = Model(model_folder), out.with_suffix(".progress")
    with started_workers() as (workers, ops):
        weights = OwnWeights(adapter.weights(run.language), SHARED_LAYERS)
        labeller = Labeller(ops, model, adapter.feature_moments, weights)
        passages, held_out = ([*_passages(run.corpus, side, labeller, workers, progress)] for side in clips)
        outcome.taken = len(passages) + len(held_out)
        outcome.left_out = sum(map(len, clips)) - outcome.taken
        if not (passages and held_out):
            raise BoxError(f"{run.corpus} has too little speech. Add programmes.")
        labeller.measure(passages)
        scenes = scenes_of(passages)[: run.most_steps * SCENES_A_STEP]
        fitting = Fitting(ops, model, adapter.feature_moments, weights, by_word_errors=run.by_word_errors)
        learner, steps = Learner(weights, LEARNING_RATES | {"bias": 0}, workers), len(scenes) // SCENES_A_STEP
        name, saved = _lot(repr([run[1:], clips])), saved_progress(progress_path)
        if is_resumed := saved.get("run") == name:
            learner.resume(saved)
        for done in range(saved["done"] + 1 if is_resumed else 1, steps + 1):
            fitting.step(learner, scenes, done)
            learner.save(progress_path, done, steps, run=name)
            progress("learning", done, steps)
        return weights.export(), held_out


def _passages(
    corpus: Path, clips: Sequence[Clip], labeller: Labeller, workers: ThreadPoolExecutor, progress: Progress
) -> Iterator[Passage]:
    sounds = [whole(corpus / clip.audio) for clip in clips]
    for done, (clip, samples, encoded) in enumerate(
        zip(clips, sounds, workers.map(labeller.encoded, sounds), strict=True), 1
    ):
        yield from filter(None, labeller.passages([samples], [encoded], clip.text))
        progress("listening", done, len(clips))


def _some(clips: Sequence[Clip], most_s: float) -> list[Clip]:
    chosen, total_s = [], 0.0
    for clip in sorted(clips, key=lambda clip: _lot(clip.audio)):
        chosen += [clip] * (total_s < most_s)
        total_s += clip.seconds
    return chosen


def _seconds(clips: Sequence[Clip]) -> float:
    return sum(clip.seconds for clip in clips)


def _lot(text: str) -> int:
    return zlib.crc32(text.encode())
