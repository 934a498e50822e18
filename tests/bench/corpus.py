"""`captionbox-fleet corpus`: what it keeps of loosely captioned speech, its labels, and training on it."""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soxr
from rapidfuzz.distance import Levenshtein

from decoder_core.adapter.adapter import Adapter
from decoder_core.model.model import Model, prepare
from decoder_core.voices.profile import ANYONE
from decoder_core.voices.trial import Hearing
from firmware.transcripts.sense import ends_sentence
from provisioning.corpus import conditions, ltc
from tests.bench.accuracy import paired_interval, pooled_percent
from tests.bench.aligner import word_spans
from tests.bench.process import measure
from tests.bench.report import table, target
from tests.bench.streams import MANY_VOICES, degraded, sources
from tests.captioned import LTC_RATE, captioned, ltc_read, ltc_written
from tests.helpers import write_wav
from tests.scoring import plain_words, score
from tests.speech import RATE, SHARED, Sentence, join

FLEET = [sys.executable, "-m", "provisioning"]
STEPS = 60
LONGEST_SENTENCE = 40  # words, for a text with no full stops


class Said(NamedTuple):
    word: str
    start: float
    end: float
    sentence: int


def truth_of(stream):
    """Its sentences, and each word's time by PocketSphinx. Where that fails, words share the clip by their lengths."""
    texts, said = [], []
    for text, clip, (start, end) in zip(stream.texts, stream.clips, stream.spans, strict=True):
        words, sentence = [], []
        for number, token in enumerate(tokens := text.split(), 1):
            words += [(word, len(texts)) for word in plain_words(token, stream.language)]
            sentence.append(token)
            is_over = ends_sentence(token) or len(sentence) == LONGEST_SENTENCE
            if number == len(tokens) or (is_over and min(len(sentence), len(tokens) - number) > 2):
                texts, sentence = [*texts, " ".join(sentence)], []
        letters = np.array([0, *accumulate(len(word) + 1 for word, _ in words)])
        edges = letters / letters[-1] * (end - start)
        spans = word_spans(clip, [word for word, _ in words], stream.language) or pairwise(edges)
        said += [Said(word, start + a, start + b, at) for (word, at), (a, b) in zip(words, spans, strict=True)]
    spans = [[each for each in said if each.sentence == at] for at in range(len(texts))]
    return texts, [(own[0].start, own[-1].end) for own in spans], said


def yield_of(rows, said, reworded, language):
    """Seconds of verbatim speech and those kept; words in the kept sound, and errors in its text."""
    kept, errors = set(), 0
    for row in rows:
        own = [each for each in said if row["start"] <= (each.start + each.end) / 2 < row["end"]]
        written = [word for token in row["text"].split() for word in plain_words(token, language)]
        errors += Levenshtein.distance([each.word for each in own], written)
        kept.update(own)
    verbatim = [each for each in said if each.sentence not in reworded]
    seconds = [sum(each.end - each.start for each in some) for some in (verbatim, kept.intersection(verbatim))]
    return np.array([*seconds, len(kept), errors])


def rows_of(corpus):
    return [json.loads(line) for line in (corpus / "manifest.jsonl").read_text().splitlines()]


def report_yield(_options):
    found, seconds, processor_s = {}, 0, 0
    for language in ("fr", "en"):
        with tempfile.TemporaryDirectory() as scratch:
            folder, known = Path(scratch), {}
            for name, stream in sources().items():
                if stream.language == language:
                    texts, spans, said = truth_of(stream)
                    captions = captioned(texts, spans, language)
                    write_wav(folder / f"{name}.wav", stream.samples).with_suffix(".srt").write_text(captions.srt)
                    known[name], seconds = (said, captions.reworded), seconds + stream.seconds
            processor_s += measure(*FLEET, "corpus", folder, "--lang", language, "--out", folder / "out").processor_s
            for name, truth in known.items():
                rows = [row for row in rows_of(folder / "out") if row["programme"] == f"{name}.wav"]
                found[name] = yield_of(rows, *truth, language), len({row["speaker"] for row in rows})
    found["All"] = sum(counts for counts, _ in found.values()), ""
    figures = {
        name: (100 * kept / whole, 100 * errors / words) for name, ((whole, kept, words, errors), _) in found.items()
    }
    rows = [
        [name, f"{found[name][0][2]:.0f}", *(f"{each:.1f}" for each in figures[name]), found[name][1]] for name in found
    ]
    table(
        "A corpus from loose captions", ["Source", "Words kept", "Verbatim speech kept, %", "Wrong, %", "Voices"], rows
    )
    target(
        f"Verbatim speech that a corpus loses (at {processor_s / seconds:.3f} of a core), %",
        100 - figures["All"][0],
        20,
    )
    target("Wrong words in a corpus, %", figures["All"][1], 2)


def report_training(_options):
    """Learners of English, from the train split, with their prompts for captions."""
    listed = map(json.loads, (SHARED / "speech/many_voices/manifest.jsonl").read_text().splitlines())
    own = [
        Sentence(SHARED / "speech/many_voices" / row["audio"], f"{row['text']}.")
        for row in listed
        if row["source"] == "speechocean"
    ]
    stream, tests = join("en", own), {name: each for name, each in sources().items() if each.language == "en"}
    model, rows = Model(prepare()), []

    def scores(adapter):
        heard = (Hearing(model, adapter, "en", ANYONE, "normal").text(each.samples) for each in tests.values())
        return [score(each.texts, text, "en") for each, text in zip(tests.values(), heard, strict=True)]

    with tempfile.TemporaryDirectory() as scratch:
        folder, before = Path(scratch), scores(Adapter.load())
        write_wav(folder / "a.wav", stream.samples).with_suffix(".srt").write_text(
            captioned(stream.texts, stream.spans, "en").srt
        )
        kept = measure(*FLEET, "corpus", folder, "--lang=en", "--out", folder / "out").output.splitlines()[0]
        rows.append(["Shipped", *(f"{each.percent:.1f}" for each in before), f"{pooled_percent(before):.1f}"])
        for name, flags in (("Likelihood", []), ("`--min-word-errors`", ["--min-word-errors"])):
            out = folder / f"{len(rows)}.npz"
            command = [*FLEET, "train", "--corpus", folder / "out", f"--steps={STEPS}", "--out", out, *flags]
            result = subprocess.run(command, capture_output=True, text=True)
            print(f"\n{name}: {result.stdout}")
            if not out.exists():
                rows.append([name, *[""] * len(tests), result.stderr.splitlines()[-1]])
                continue
            after = scores(Adapter.load(out))
            pooled = f"{pooled_percent(after):.1f} ({paired_interval(after, before)})"
            rows.append([name, *(f"{each.percent:.1f}" for each in after), pooled])
    table(f"Word errors after {STEPS} steps on a corpus ({kept.lstrip('# ')}), %", ["Adapter", *tests, "Pooled"], rows)


def report_conditions(_options):
    streams = {("as recorded", name): sources()[name] for name in MANY_VOICES} | degraded()
    labels = {way: Counter() for way, _ in streams}
    for (way, _), stream in streams.items():
        labels[way].update(map(conditions.of_speech, stream.clips))
    rows = [[way, *(found[each] for each in conditions.CONDITIONS)] for way, found in labels.items()]
    table("Conditions given to Common Voice's sentences", ["Sound", *conditions.CONDITIONS], rows)


def report_time_code(_options):
    """Three rates, each for 300 frames that cross a minute."""
    rng, rows, wrong = np.random.default_rng(0), [], 0
    for dbfs, under_db in [(-6, None), (-40, None), (-60, None), (-20, 20), (-20, 12), (-20, 6), (-20, 0)]:
        counts = Counter()
        for rate in (30_000 / 1001, 25, 24):
            clean = ltc_written((10, 0, 55, 0), rate, 301, user_bits=0x12345678)
            true = ltc_read(clean / 2, rate)
            noise = 0 if under_db is None else rng.normal(0, 10 ** (-under_db / 20), len(clean))
            samples = np.rint((clean + noise) * 10 ** (dbfs / 20) * 32768) / 32768
            frames = ltc.frames([soxr.resample(samples, LTC_RATE, RATE)])
            ours = {each.label: each.at_s for each in frames if each.at_s < max(true.values()) + 0.01}
            for reader, read in (("ours", ours), ("libltc", ltc_read(samples, rate))):
                counts.update((reader, abs(true.get(label, -1) - at_s) < 0.005) for label, at_s in read.items())
        figures = [counts[reader, is_right] for reader in ("ours", "libltc") for is_right in (True, False)]
        rows.append([dbfs, "none" if under_db is None else under_db, *figures])
        wrong += counts["ours", False]
    table("Of 900 frames of LTC", ["dBFS", "Noise under it, dB", "We read", "Wrongly", "libltc reads", "Wrongly"], rows)
    target("Frames of LTC read otherwise than libltc reads them clean", wrong, 0, 0)
