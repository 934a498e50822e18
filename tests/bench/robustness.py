"""Word errors in noise, by telephone, at any level, and with two languages taking turns."""

from itertools import groupby

from tests.bench.accuracy import CEILING, paired_interval, pooled_percent, scores, scores_of
from tests.bench.report import table, target
from tests.bench.streams import MANY_VOICES, NOMINAL_DBFS, degraded, levelled, sources
from tests.bench.systems import hear_all, ours, remembered_peer
from tests.scoring import plain_words, score
from tests.speech import join_clips

LEVELS = {
    "-45 dBFS": [-45],
    f"{NOMINAL_DBFS} dBFS": [NOMINAL_DBFS],
    "-10 dBFS": [-10],
    "-15 and -40 in turn": [-15, -40],
}


def _by_condition(streams, heard):
    scored = scores(streams, heard)
    return {way: [scored[key] for key in keys] for way, keys in groupby(streams, key=lambda key: key[0])}


def report_noise(options):
    streams, rows = degraded(), []
    us = _by_condition(streams, hear_all(ours, streams, options.delay))
    ceiling = _by_condition(streams, hear_all(remembered_peer, streams, "ceiling"))
    for way in us:
        own, best = pooled_percent(us[way]), pooled_percent(ceiling[way])
        lost = sum(each.lost for each in us[way])
        rows.append([way, f"{own:.1f}", f"{best:.1f} ({paired_interval(us[way], ceiling[way])})", lost])
        target(f"Word errors against the ceiling, {way}", own / best, 1.2, 2)
    table("Noise and telephone", ["Sound", "captionbox, %", CEILING, "Sentences lost"], rows)


def report_levels(options):
    streams = {(way, name): levelled(sources()[name], *dbfs) for way, dbfs in LEVELS.items() for name in MANY_VOICES}
    us = _by_condition(streams, hear_all(ours, streams, options.delay))
    nominal = us[f"{NOMINAL_DBFS} dBFS"]
    rows = [
        [way, f"{pooled_percent(own):.1f}", paired_interval(own, nominal), sum(each.lost for each in own)]
        for way, own in us.items()
    ]
    table("Level", ["Speech at", "Errors, %", f"Less those at {NOMINAL_DBFS}", "Sentences lost"], rows)
    *steady, jumping = map(pooled_percent, us.values())
    target("Spread of word errors from -45 to -10 dBFS, points", max(steady) - min(steady), 1)
    target("Word errors added by a 25 dB jump, points", jumping - pooled_percent(nominal), 1)


def alternating(*streams):
    """Their sentences in turn, with numbers spelled out, and the language of each."""
    turns = [
        (number, stream.language, clip, " ".join(plain_words(text, stream.language)))
        for stream in streams
        for number, (clip, text) in enumerate(zip(stream.clips, stream.texts, strict=True))
    ]
    _, languages, clips, texts = zip(*sorted(turns, key=lambda turn: turn[0]), strict=True)
    return join_clips("auto", clips, texts), languages


def judge_languages(stream, languages, words):
    """The score, and how many sentences were wholly in the wrong language, or in a mixture."""
    spelt = " ".join(part for word in words for part in plain_words(word["text"], word["language"]))
    wrong = mixed = 0
    for (start, end), language in zip(stream.spans, languages, strict=True):
        used = {word["language"] for word in words if start <= word["end"] < end + 0.1}
        mixed += len(used) > 1
        wrong += len(used) == 1 and used != {language}
    return score(stream.texts, spelt, "en"), wrong, mixed


def report_auto(options):
    cases = {"two languages in turn": MANY_VOICES, "the Canadian voice alone": ["fr Canadian voice"]}
    mixes = {case: alternating(*(sources()[name] for name in names)) for case, names in cases.items()}
    heard, rows = hear_all(ours, {case: stream for case, (stream, _) in mixes.items()}, options.delay), []
    for case, (stream, languages) in mixes.items():
        scored, wrong, mixed = judge_languages(stream, languages, heard[case].words)
        told = pooled_percent([scores_of(options.delay)[name] for name in cases[case]])
        rows.append([case, len(languages), f"{scored.percent:.1f}", f"{told:.1f}", wrong, mixed])
        target(f"Word errors added by `auto`, {case}, points", scored.percent - told, 2)
    header = ["Stream", "Sentences", "Errors, %", "Told the language, %", "In the wrong language", "Mixed"]
    table("`--lang auto`", header, rows)
