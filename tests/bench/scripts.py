"""`captionbox align` and the live follower, with a script that is partly wrong; and the summariser."""

import json
import math
import re
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from decoder_core.live.words import Word, whole_words
from decoder_core.script.follower import Follower
from decoder_core.script.keywords import content_words, importance, keywords_of
from decoder_core.script.script import Script
from decoder_core.script.shortening import shortened_each
from decoder_core.words.spelling import tidy, words_of
from tests.bench.accuracy import heard_by, pooled_percent
from tests.bench.aligner import word_spans
from tests.bench.name_lists import news
from tests.bench.process import measure
from tests.bench.report import table, target
from tests.bench.streams import HEADLINE, sources
from tests.helpers import CAPTIONBOX, write_wav
from tests.scoring import plain_words, score
from tests.speech import join_clips

SPOILT = 1 / 15  # of the words, in each of three ways
NEAR_S = 0.2
SPEECH_RATE, READING_RATE = 180, 150  # words a minute


def sentences_of(text):
    """Without headings, or the date that opens a Wikinews article."""
    text = re.sub(r"^.{0,40}\d{4}.{0,25}?[-\u2013\u2014]\s", "", tidy(text))
    parts = re.split(r"\n+|(?<=[a-zà-ÿ\d)][.?!]) +(?=[A-ZÀ-Ý«])", text)
    return [each for each in map(str.strip, parts) if len(each.split()) > 2 and each[-1] in '.?!»"']


@cache
def articles(language):
    found = (sentences_of(row["text"]) for row in news(language) if row["source"].startswith("wikinews"))
    return [each for each in found if len(each) >= 3]


def spoilt(texts, language):
    """Sentences are missing, or are others from the news, or have single words changed; and some are never said."""
    rng = np.random.default_rng(0)
    strangers = [sentence for article in articles(language)[:200] for sentence in article]
    other_words = [word for sentence in strangers for word in sentence.split() if word.isalpha()]
    order, sizes = rng.permutation(len(texts)), np.array([len(text.split()) for text in texts])
    fates = dict(zip(order, (np.cumsum(sizes[order]) - sizes[order]) // (SPOILT * sizes.sum()), strict=True))
    lines = []
    for at, text in enumerate(texts):
        words = [rng.choice(other_words) if rng.random() < SPOILT / (1 - 2 * SPOILT) else word for word in text.split()]
        lines.append({0: "", 1: rng.choice(strangers)}.get(fates[at], " ".join(words)))
        lines += list(rng.choice(strangers, 3)) if rng.random() < 0.03 else []
    return "\n".join(lines)


def aligned(stream, script, *flags):
    """The words, the cues' starts and texts, and the cost."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        audio, outs = (
            write_wav(folder / "a.wav", stream.samples),
            [f"--out={folder}/a.{kind}" for kind in ("jsonl", "srt")],
        )
        (folder / "script.txt").write_text(script)
        cost = measure(*CAPTIONBOX, "align", audio, folder / "script.txt", "--lang", stream.language, *outs, *flags)
        words = [json.loads(line) for line in (folder / "a.jsonl").read_text().splitlines()]
        cues = re.findall(r"(\d+):(\d+):(\d+),(\d+) -->.*\n((?:.+\n)+)", (folder / "a.srt").read_text())
    return words, [(np.dot([*map(int, clock)], [3600, 60, 1, 0.001]), text) for *clock, text in cues], cost


def true_starts(stream):
    """Each word of the transcript, with its start by PocketSphinx; or NaN, where that cannot fit a sentence."""
    for clip, text, (start_s, _) in zip(stream.clips, stream.texts, stream.spans, strict=True):
        words = plain_words(text, stream.language)
        spans = word_spans(clip, words, stream.language) or [(math.nan, 0)] * len(words)
        yield from ((word, start_s + start) for word, (start, _) in zip(words, spans, strict=True))


def start_errors(cues, truth, language):
    """A cue that starts on a word that nobody said is held against the next word that was."""
    texts = [plain_words(text, language) for _, text in cues]
    places = {}
    for run in Levenshtein.opcodes([word for text in texts for word in text], [word for word, _ in truth]):
        for step in range(run.src_end - run.src_start):
            places[run.src_start + step] = min(run.dest_start + step * (run.tag != "delete"), len(truth) - 1)
    firsts = np.cumsum([0, *map(len, texts)])
    return np.array(
        [start - truth[places[at]][1] for (start, _), at, text in zip(cues, firsts, texts, strict=False) if text]
    )


def report_alignment(_options):
    rows, all_errors, all_scores = [], [], []
    for name in HEADLINE:
        stream = sources()[name]
        script = spoilt(stream.texts, stream.language)
        words, cues, _ = aligned(stream, script, "--threads=1")
        all_errors.append(start_errors(cues, list(true_starts(stream)), stream.language))
        texts = (script, " ".join(word["text"] for word in words))
        all_scores.append([score(stream.texts, text, stream.language) for text in texts])
        rows.append(_alignment_row(name, all_errors[-1], all_scores[-1:]))
    rows.append(_alignment_row("All", errors := np.concatenate(all_errors), all_scores))
    header = ["Source", "Cues", "Not timed", "Within 0.2 s, %", "Median error, s", "Worst, s"]
    table("Alignment", [*header, "Word errors of the script, %", "Of the captions, %", "Sentences lost"], rows)
    target("Cue starts more than 0.2 s out, %", 100 * np.mean(abs(errors[~np.isnan(errors)]) > NEAR_S), 5)


def _alignment_row(name, errors, scores):
    timed, (of_script, of_captions) = abs(errors[~np.isnan(errors)]), zip(*scores, strict=True)
    times = [f"{100 * np.mean(timed <= NEAR_S):.1f}", f"{np.median(timed):.2f}", f"{timed.max():.2f}"]
    words = [f"{pooled_percent(each):.1f}" for each in (of_script, of_captions)]
    return [name, len(errors), len(errors) - len(timed), *times, *words, sum(each.lost for each in of_captions)]


def report_cost(_options):
    """The French sources, over and over."""
    french = [
        each
        for name in HEADLINE
        if name[:2] == "fr"
        for each in zip(sources()[name].clips, sources()[name].texts, strict=True)
    ]
    stream = join_clips("fr", *zip(*french * 4, strict=True)).first(3600)
    *_, cost = aligned(stream, spoilt(stream.texts, "fr"), "--threads=2")
    row = [f"{stream.seconds / 60:.1f}", f"{cost.wall_s:.0f}", f"{cost.processor_s:.0f}", f"{cost.peak_mb:.0f}"]
    table("The cost of `align`, on two threads", ["Minutes of speech", "Time, s", "Processor, s", "Memory, MB"], [row])
    target("Time to align an hour on two cores, s", cost.wall_s * 3600 / stream.seconds, 180, 0)


def followed(words, script):
    follower = Follower(Script(script))
    return " ".join(each.text for each in whole_words(each for word in words for each in follower.push(word)))


def exact_percent(texts, written):
    """Errors, when case and punctuation count."""
    wanted, found = (re.findall(r"\w+|[.,?!:;]", tidy(text)) for text in (" ".join(texts), written))
    return 100 * Levenshtein.distance(wanted, found) / len(wanted)


def report_following(options):
    rows = []
    for name in HEADLINE:
        stream = sources()[name]
        words = [Word(**word) for word in heard_by(options.delay)[name].words]
        scripts = ["", "\n".join(stream.texts), spoilt(stream.texts, stream.language)]
        texts = [followed(words, script) for script in scripts]
        plain = [f"{score(stream.texts, text, stream.language).percent:.1f}" for text in texts]
        rows.append([name, *plain, *(f"{exact_percent(stream.texts, text):.1f}" for text in texts)])
    kinds = ["No script", "A true script", "A fifth wrong"]
    table("Following a script: word errors, then errors with case and marks, %", ["Source", *kinds, *kinds], rows)


@cache
def _rarities(language):
    holders = Counter(word for each in articles(language) for word in {*content_words(" ".join(each), language)})
    return {word: math.log(len(articles(language)) / count) for word, count in holders.items()}


def by_keywords(sentences, language):
    keywords = keywords_of(" ".join(sentences), language)
    return [importance(sentence, keywords) for sentence in sentences]


def by_tf_idf(sentences, language):
    contents = [content_words(sentence, language) for sentence in sentences]
    mentions = Counter(word for content in contents for word in content)
    weights = [sum(mentions[word] * _rarities(language)[word] for word in content) for content in contents]
    return [weight / max(len(words_of(sentence)), 1) for weight, sentence in zip(weights, sentences, strict=True)]


def chance_in_top(ranks, top):
    """That the first sentence is among them. A tie is drawn by lot, so its place does not help it."""
    above, level = sum(rank > ranks[0] for rank in ranks), ranks.count(ranks[0])
    return min(max(top - above, 0) / level, 1)


def report_summaries(_options):
    methods = {"Keywords (ours)": by_keywords, "TF-IDF": by_tf_idf, "By lot": lambda sentences, _: [0] * len(sentences)}
    rows = []
    for language in ("fr", "en"):
        sizes = [len(articles(language)), f"{np.median([*map(len, articles(language))]):.0f}"]
        for name, rank in methods.items():
            ranks = [rank(article, language) for article in articles(language)]
            shares = [f"{100 * np.mean([chance_in_top(each, top) for each in ranks]):.1f}" for top in (1, 2)]
            rows.append([language, *sizes, name, *shares])
    header = ["Language", "Articles", "Sentences, median", "Method", "First, %", "First or second, %"]
    table("The rank of an article's first sentence", header, rows)
    header = ["Language", "Words", "Kept, %", "Sentences", "Shortened, %", "Left out, %"]
    table(
        f"News read at {SPEECH_RATE} words a minute, shortened to {READING_RATE}",
        header,
        map(_shortening, ("fr", "en")),
    )


def _shortening(language):
    sentences, at_s, word_s = [], 0, 60 / SPEECH_RATE
    for number, text in enumerate(text for article in articles(language)[:200] for text in article):
        starts = at_s + word_s * np.arange(len(text.split()))
        # The confidence carries the sentence's number.
        sentences.append(
            [Word(word, at, at + word_s, number, at, language) for word, at in zip(text.split(), starts, strict=True)]
        )
        at_s = starts[-1] + word_s
    kept, words = (
        Counter(word.confidence for words in shortened_each(sentences, READING_RATE) for word in words),
        sum(map(len, sentences)),
    )
    cut = np.mean([0 < kept[number] < len(each) for number, each in enumerate(sentences)])
    shares = [f"{100 * share:.1f}" for share in (kept.total() / words, cut, 1 - len(kept) / len(sentences))]
    return [language, words, shares[0], len(sentences), *shares[1:]]
