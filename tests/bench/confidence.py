"""Whether a word given a confidence of 0.8 is right 8 times in 10."""

import numpy as np
from rapidfuzz.distance import Levenshtein

from decoder_core.live import confidence
from tests.bench.accuracy import heard_by
from tests.bench.report import table, target
from tests.bench.streams import sources
from tests.bench.systems import hear_all, ours
from tests.scoring import plain_words

EDGES = [0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 1]


def judged(streams, heard):
    """Each word's confidence, and whether it is right."""
    rows = []
    for name, stream in streams.items():
        reference = [word for text in stream.texts for word in plain_words(text, stream.language)]
        given = [(part, word) for word in heard[name].words for part in plain_words(word["text"], stream.language)]
        for run in Levenshtein.opcodes(reference, [part for part, _ in given]):
            rows += [(word["confidence"], run.tag == "equal") for _, word in given[run.dest_start : run.dest_end]]
    return np.array(rows).T


def refit(stated, right):
    """The slope and offset, in log odds, that would suit these words best: logistic regression by Newton's method."""
    stated = stated.clip(1e-3, 1 - 1e-3)
    raw = (np.log(stated / (1 - stated)) - confidence.OFFSET) / confidence.SLOPE
    x, weights = np.stack([raw, np.ones(len(raw))], 1), np.zeros(2)
    for _ in range(20):
        chance = 1 / (1 + np.exp(-x @ weights))
        weights += np.linalg.solve(x.T * (chance * (1 - chance)) @ x, x.T @ (right - chance))
    return weights


def report(options):
    stated, right = judged(sources(), heard_by(options.delay))
    bands, rows, gap = np.digitize(stated, EDGES[1:-1]), [], 0
    for band in np.unique(bands):
        chosen = bands == band
        said, found = stated[chosen].mean(), right[chosen].mean()
        rows.append([f"{EDGES[band]} to {EDGES[band + 1]}", chosen.sum(), f"{said:.3f}", f"{found:.3f}"])
        gap += chosen.mean() * abs(said - found)
    table("Word confidence", ["Confidence", "Words", "Their mean", "Share that is right"], rows)
    ranked = np.mean(np.sign(stated[right == 1][:, None] - stated[right == 0])) / 2 + 0.5
    slope, offset = refit(*judged(sources("tune"), hear_all(ours, sources("tune"), options.delay)))
    print(f"\nA right word outranks a wrong one {ranked:.0%} of the time.")
    print(f"The tune split gives a slope of {slope:.2f} and an offset of {offset:.2f}.")
    target("Mean gap between confidence and truth", gap, 0.03, 3)
