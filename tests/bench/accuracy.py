"""Word errors, processor time and memory of `captionbox caption` and its peers, on the same streams."""

import json
import sys
from dataclasses import dataclass

import numpy as np

from tests.bench.process import measure
from tests.helpers import CAPTIONBOX, write_wav
from tests.scoring import Score, score

PEERS = {"whisper": "faster-whisper small", "onnx": "Same model, ONNX Runtime"}
# Frequent words that belong to one language only.
TELLTALES = {
    "fr": set("le la les des du une est et que qui dans pour avec vous nous sur pas il elle je ce cette de".split()),  # noqa: SIM905
    "en": set("the and of is are was were with that this you your to for from have has they it in".split()),  # noqa: SIM905
}


@dataclass(frozen=True)
class Result:
    score: Score
    wrong_language: int
    processor_s: float
    peak_mb: float


def _result(stream, text, processor_s, peak_mb):
    scored = score(stream.texts, text, stream.language)
    own, other = TELLTALES[stream.language], TELLTALES["en" if stream.language == "fr" else "fr"]
    wrong = 0
    for heard, reference in zip(scored.heard, stream.texts, strict=True):
        strays = [word for word in heard if word in other and word not in reference.lower().split()]
        wrong += len(strays) > sum(word in own for word in heard) or len(strays) >= 3
    return Result(scored, wrong, processor_s, peak_mb)


def ours(stream, scratch, delay):
    """The whole command is counted: starting Python, checking and loading the model, reading, writing."""
    outputs = ["--out", scratch / "a.txt", "--out", scratch / "a.scc"]
    audio = write_wav(scratch / "a.wav", stream.samples)
    cost = measure(*CAPTIONBOX, "caption", audio, "--lang", stream.language, "--threads=1", "--delay", delay, *outputs)
    return _result(stream, (scratch / "a.txt").read_text(), cost.processor_s, cost.peak_mb)


def prepare_peers():
    for name in PEERS:
        measure(sys.executable, "-m", "tests.bench.peer", name)


def peer(stream, scratch, name):
    audio = write_wav(scratch / "a.wav", stream.samples)
    cost = measure(sys.executable, "-m", "tests.bench.peer", name, audio, stream.language)
    reply = json.loads(cost.output)
    return _result(stream, reply["text"], reply["processor_s"], cost.peak_mb)


def pooled_percent(results):
    return (
        100 * sum(result.score.errors.sum() for result in results) / sum(result.score.words.sum() for result in results)
    )


def paired_interval(first, second):
    """95 % bootstrap interval, over sentences, of the first's word error rate less the second's, in points."""
    gaps = np.concatenate([a.score.errors - b.score.errors for a, b in zip(first, second, strict=True)])
    words = np.concatenate([result.score.words for result in first])
    draws = np.random.default_rng(0).integers(len(words), size=(2000, len(words)))
    return np.percentile(100 * gaps[draws].sum(axis=1) / words[draws].sum(axis=1), [2.5, 97.5])
