"""Topic models: word errors, perplexity, and the time to build one."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np

from decoder_core.ngram import recipe
from decoder_core.ngram.corpus import Corpus
from decoder_core.ngram.grammar import generated
from decoder_core.ngram.recipe import Text
from decoder_core.words.spelling import tidy, words_of
from firmware.words import starter
from firmware.words.names import BUILT_IN
from tests import kenlm
from tests.bench.accuracy import paired_interval, pooled_percent, scores, scores_of
from tests.bench.name_lists import news
from tests.bench.names import do, new_home, saved
from tests.bench.process import measure
from tests.bench.report import table, target
from tests.bench.streams import sources
from tests.bench.systems import hear_all, ours
from tests.helpers import CAPTIONBOX
from tests.speech import SHARED, prompts

LONGEST_SHARED_RUN = 5  # words; a line that has more in common with a test sentence is left out
BIG_TEXT_WORDS = 10_000_000
ESTIMATE = """
import sys, numpy, pathlib
from decoder_core.ngram import corpus, kneser_ney
read = corpus.Corpus({})
model = kneser_ney.estimate(read.read(pathlib.Path(sys.argv[1]).read_text()), read.words)
numpy.savez(sys.argv[2], *model.keys, *model.chances, *model.backoffs)
print(model.size)
"""


def runs_in(text):
    words = words_of(tidy(text))
    return {words[at : at + LONGEST_SHARED_RUN + 1] for at in range(len(words) - LONGEST_SHARED_RUN)}


def related_texts():
    """For a source: other articles on history that its speaker read; the telephone's other prompts; the news."""
    read = (SHARED / "speech/fr_one_voice/manifest.jsonl").read_text().splitlines()
    found = {
        "fr moteu": [json.loads(line)["text"] for line in read],
        "fr Canadian voice": [prompt.text for prompt in prompts("fr").values()],
        **{f"{lang} commonvoice": [row["text"] for row in news(lang)] for lang in ("fr", "en")},
    }
    for name, lines in found.items():
        spoken = sources()[name].texts
        runs, whole = {run for text in spoken for run in runs_in(text)}, {words_of(tidy(text)) for text in spoken}
        yield name, [line for line in lines if runs.isdisjoint(runs_in(line)) and words_of(tidy(line)) not in whole]


def report_errors(options):
    rows, pooled = [], {"related": [], "wrong": [], "none": []}
    for name, lines in related_texts():
        stream, language = sources()[name], name[:2]
        with new_home() as home:
            sport = saved(home / "sport.txt", (row["text"] for row in news(language) if row["topic"] == "sports"))
            do("topic", "learn", "hockey-play", sport, "--lang", language)
            wrong = hear_all(ours, {name: stream}, options.delay, "--topic=hockey-play")
        with new_home() as home:
            do("topic", "add", "related")
            do("topic", "learn", "related", saved(home / "related.txt", lines), "--lang", language)
            related = hear_all(ours, {name: stream}, options.delay, "--topic=related")
        found = {"none": scores_of(options.delay)[name]} | {
            kind: scores({name: stream}, heard)[name] for kind, heard in [("related", related), ("wrong", wrong)]
        }
        for kind, score in found.items():
            pooled[kind].append(score)
        rows.append([name, f"{len(' '.join(lines).split()):,}", *(f"{score.percent:.2f}" for score in found.values())])
    changes = {kind: pooled_percent(pooled[kind]) - pooled_percent(pooled["none"]) for kind in ("related", "wrong")}
    spans = [f"{change:+.2f} ({paired_interval(pooled[kind], pooled['none'])})" for kind, change in changes.items()]
    header = ["Source", "Words of related text", "No topic", "Related topic", "Wrong topic"]
    table("Word errors with a topic, %", header, [*rows, ["Change, with its 95 % interval", "", "", *spans]])
    target("Errors with a related topic, points more", changes["related"], -0.01, 2)
    target("Errors with a wrong topic, points more", changes["wrong"], 0.5, 2)


def report_perplexity(_options):
    rows = []
    for language in ("fr", "en"):
        articles = sorted((row for row in news(language) if row["date"]), key=lambda row: row["date"])
        by_topic = {topic: [row for row in articles if row["topic"] == topic] for topic in BUILT_IN}
        newest = {topic: own[len(own) * 9 // 10 :] for topic, own in by_topic.items() if own}
        older = [row for row in articles if row not in newest.get(row["topic"], [])]
        for topic, unseen in newest.items():
            own = [Text(row["source"], row["text"]) for row in older if row["topic"] == topic]
            others, grammar = (
                "\n".join(row["text"] for row in older if row["topic"] != topic),
                starter.grammar(topic, language),
            )
            model = recipe.built(Corpus({}), own, others, grammar and generated(grammar, topic))
            general = recipe.built(Corpus({}), [], "\n".join(row["text"] for row in older))
            text = "\n".join(row["text"] for row in unseen)
            its, generals = (recipe.quality(Corpus({}, each.words), each, text) for each in (model, general))
            sizes = (sum(len(each.text.split()) for each in own), len(text.split()), len(model.words), model.size)
            rows.append(
                [
                    f"{language} {topic}",
                    *(f"{size:,}" for size in sizes),
                    f"{100 * its.unknown_share:.1f}",
                    f"{its.perplexity:.0f}",
                    f"{generals.perplexity:.0f}",
                ]
            )
    header = [
        "Topic",
        "Own words",
        "Test words",
        "Vocabulary",
        "N-grams",
        "Out of vocabulary, %",
        "Perplexity",
        "With no topics",
    ]
    table("Topic models on their newest tenth", header, rows)


def big_text():
    """News sentences over and over, with a third of their words drawn afresh so that n-grams keep being new."""
    rng = np.random.default_rng(0)
    lines = [
        words
        for lang in ("fr", "en")
        for row in news(lang)
        for part in row["text"].split(". ")
        if (words := [w for w in words_of(tidy(part)) if w.isalpha()])
    ]
    words = np.array([word for line in lines for word in [*line, "\n"]], object)
    text = np.resize(words, round(BIG_TEXT_WORDS * len(words) / (len(words) - len(lines))))
    drawn = (rng.random(len(text)) < 1 / 3) & (text != "\n")
    text[drawn] = rng.choice(words[words != "\n"], drawn.sum())
    return " ".join(text).replace(" \n ", "\n") + "\n"


def report_building(_options):
    with tempfile.TemporaryDirectory() as folder, new_home():
        (text := Path(folder) / "big.txt").write_text(big_text())
        costs = {
            "KenLM's `lmplz`": measure(*kenlm.lmplz_command(text, Path(folder) / "a.arpa")),
            "The same model, by our code": measure(sys.executable, "-c", ESTIMATE, text, Path(folder) / "a.npz"),
            "All of `topic learn`": measure(*CAPTIONBOX, "topic", "learn", "world", text, "--lang=fr"),
        }
    rows = [
        [name, f"{cost.wall_s:.1f}", f"{cost.processor_s:.1f}", f"{cost.peak_mb:.0f}"] for name, cost in costs.items()
    ]
    theirs, same, whole = costs.values()
    table(
        f"Building from 10 million words ({int(same.output):,} n-grams)",
        ["", "Time, s", "Processor, s", "Memory, MB"],
        rows,
    )
    target("Time to estimate a model, against KenLM", same.wall_s / theirs.wall_s, 2, 2)
    target("Time of `topic learn`, against KenLM's one estimate", whole.wall_s / theirs.wall_s, 2, 2)
