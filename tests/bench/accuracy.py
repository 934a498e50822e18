"""Word errors of `captionbox caption`, its peers and the ceiling, on the same streams."""

from functools import cache

import numpy as np

from decoder_core.live.schedule import SCHEDULES
from tests.bench.report import table, target
from tests.bench.streams import sources
from tests.bench.systems import PEERS, hear_all, ours, remembered_peer
from tests.scoring import score

CEILING = "Ceiling: float, whole sentences"
TARGET_PERCENT = {"fr commonvoice": 4, "fr Canadian voice": 6.5, "en commonvoice": 4}
# Frequent words that belong to one language only.
TELLTALES = {
    "fr": set("le la les des du une est et que qui dans pour avec vous nous sur pas il elle je ce cette de".split()),  # noqa: SIM905
    "en": set("the and of is are was were with that this you your to for from have has they it in".split()),  # noqa: SIM905
}


@cache
def heard_by(system):
    """`system` is a delay setting or a peer."""
    return hear_all(ours if system in SCHEDULES else remembered_peer, sources(), system)


def scores(streams, heard):
    return {name: score(stream.texts, heard[name].text, stream.language) for name, stream in streams.items()}


@cache
def scores_of(system):
    return scores(sources(), heard_by(system))


def pooled_percent(scored):
    return 100 * sum(each.errors.sum() for each in scored) / sum(each.words.sum() for each in scored)


def paired_interval(first, second):
    """95 % bootstrap interval, over sentences, of the first's word error rate less the second's, in points."""
    gaps = np.concatenate([a.errors - b.errors for a, b in zip(first, second, strict=True)])
    words = np.concatenate([each.words for each in first])
    draws = np.random.default_rng(0).integers(len(words), size=(2000, len(words)))
    return "{:+.1f} to {:+.1f}".format(*np.percentile(100 * gaps[draws].sum(1) / words[draws].sum(1), [2.5, 97.5]))


def in_wrong_language(stream, scored):
    own, other = TELLTALES[stream.language], TELLTALES["en" if stream.language == "fr" else "fr"]
    wrong = 0
    for heard, reference in zip(scored.heard, stream.texts, strict=True):
        strays = [word for word in heard if word in other and word not in reference.lower().split()]
        wrong += len(strays) > sum(word in own for word in heard) or len(strays) >= 3
    return wrong


def report(options):
    systems = {options.delay: "captionbox", "ceiling": CEILING} | PEERS
    by_system = [scores_of(system) for system in systems]
    us = by_system[0]
    rows = [[name, us[name].words.sum(), *(f"{each[name].percent:.1f}" for each in by_system)] for name in us]
    for language in ("fr", "en"):
        own, *others = ([each[name] for name in us if name.startswith(language)] for each in by_system)
        figures = [f"{pooled_percent(other):.1f} ({paired_interval(own, other)})" for other in others]
        rows.append(
            [f"{language}, pooled", sum(each.words.sum() for each in own), f"{pooled_percent(own):.1f}", *figures]
        )
        target(f"Word errors above the ceiling, {language}, points", pooled_percent(own) - pooled_percent(others[0]), 1)
    lost = [sum(scored.lost for scored in each.values()) for each in by_system]
    strayed = [sum(in_wrong_language(sources()[name], each[name]) for name in each) for each in by_system]
    sentences = sum(len(stream.texts) for stream in sources().values())
    rows += [[f"Sentences lost whole, of {sentences}", "", *lost], ["Sentences in the wrong language", "", *strayed]]
    table("Word errors, %", ["Source", "Words", *systems.values()], rows)

    for name, most in TARGET_PERCENT.items():
        target(f"Word errors, {name}, %", us[name].percent, most)
    target("Sentences lost whole", lost[0], 0, 0)
    target("Sentences in the wrong language", strayed[0], 0, 0)
