"""`make rival-weights`: fits the weights of decoder_core/live/evidence.py, and prints them. It hears no test speech.

The tune split has few names, so synthetic voices also read news sentences that are full of them, some over noise.
Each stream is decoded once, and every rival is weighed under three configurations without being let win.
"""

import json
import random
import re
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
import soxr
from huggingface_hub import hf_hub_download

from decoder_core.adapter.adapter import LANGUAGES, Adapter
from decoder_core.live import evidence, reviser, rivals
from decoder_core.live.configuration import Configuration
from decoder_core.live.evidence import Evidence
from decoder_core.live.recogniser import Recogniser
from decoder_core.live.schedule import SCHEDULES
from decoder_core.model.model import Model, prepare
from decoder_core.ngram import recipe
from decoder_core.ngram.corpus import Corpus
from decoder_core.ngram.topic_model import TopicModel
from decoder_core.words.entry import Entry
from decoder_core.words.general import RARE, general_score
from decoder_core.words.pronouncer import Pronouncer
from decoder_core.words.spelling import tidy, words_of
from decoder_core.words.word_list import WordList
from tests.bench.name_lists import decoys, names_in, news, plain
from tests.bench.streams import at_level, sources
from tests.speech import RATE, join_clips, load, shared_sounds

PIPER = "en/en_US/john/medium/en_US-john-medium.onnx"
VOICES = {
    "fr": ["pico fr-FR", "espeak mb-fr4", "pico fr-FR", "espeak mb-ca1", "pico fr-FR", "espeak mb-fr1"],
    "en": ["piper", "flite slt", "pico en-GB", "flite rms", "piper", "flite awb"],
}
NOISE_DBFS = {2: -38, 4: -34}  # by place among the voices, whose speech is at -26
SENTENCES = 288
LOWEST_MARGIN = -4000  # by the present weights; a rival below it teaches nothing


def sentences_of(text):
    return re.split(r"(?<=[.?!])\s+", text)


@cache
def read_sentences(language):
    found = {part for row in news(language)[::5] for part in sentences_of(row["text"]) if 50 < len(part) < 150}
    plain_ones = [part for part in sorted(found) if re.fullmatch(r"[A-ZÉ](?:[^\W\d]|[ ,'\u2019-])+\.", part)]
    named = [part for part in plain_ones if re.search(" [A-Z][a-zé]{3}", part) and not re.search("[A-Z]{2}", part)]
    random.Random(1).shuffle(named)
    return named[:SENTENCES]


@cache
def piper():
    model, settings = (hf_hub_download("rhasspy/piper-voices", name) for name in (PIPER, f"{PIPER}.json"))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options), json.loads(Path(settings).read_text())


def say(text, voice):
    program, _, name = voice.partition(" ")
    if program == "piper":
        session, settings = piper()
        ipa = subprocess.run(["espeak-ng", "-q", "--ipa", "-v", "en-us"], input=text, text=True, capture_output=True)
        numbers, phones = settings["phoneme_id_map"], ", ".join(ipa.stdout.strip().split("\n")) + "."
        ids = [1, 0, *(each for phone in phones if phone in numbers for each in (numbers[phone][0], 0)), 2]
        inputs = {"input": [ids], "input_lengths": [len(ids)], "scales": np.array([0.667, 1, 0.8], np.float32)}
        return soxr.resample(session.run(None, inputs)[0].ravel(), settings["audio"]["sample_rate"], RATE)
    with tempfile.NamedTemporaryFile(suffix=".wav") as file:
        commands = {
            "pico": ["pico2wave", "-l", name, "-w", file.name, text],
            "flite": ["flite", "-voice", name, "-o", file.name, "-t", text],
            "espeak": ["espeak-ng", "-v", name, "-s", "150", "-w", file.name, text],
        }
        subprocess.run(commands[program], check=True, capture_output=True)
        return load(Path(file.name))


def streams(language):
    yield from (stream for stream in sources("tune").values() if stream.language == language)
    noises = list(shared_sounds("train").values())
    for place, voice in enumerate(VOICES[language]):
        texts = read_sentences(language)[place :: len(VOICES[language])]
        clips = [at_level(say(text, voice), -26) for text in texts]
        for number, clip in enumerate(clips if place in NOISE_DBFS else []):
            clip += np.resize(at_level(noises[number % len(noises)], NOISE_DBFS[place]), len(clip))
        yield join_clips(language, clips, texts)


def configurations(language, texts):
    """Every name listed; half of them; and no list, but a topic made of the rest of the news."""
    rare = {
        word
        for text in texts
        if text.islower()
        for word in words_of(tidy(text))
        if general_score(word, language) < RARE - 800
    }
    names, pronouncer, corpus = names_in(texts, language) + sorted(rare), Pronouncer(), Corpus({})
    unspoken = decoys(texts, language, names)
    rest = [
        recipe.Text(row["source"], "\n".join(part for part in sentences_of(row["text"]) if part not in texts))
        for row in news(language)
    ]
    topic = TopicModel.of(recipe.built(corpus, rest), corpus.written(), language, pronouncer)
    return [
        Configuration(language, WordList([*map(Entry, listed)], language, pronouncer), model)
        for listed, model in [(names + unspoken, None), (names[::2] + unspoken[::2], None), ([], topic)]
    ]


def errors_at_best(words, reference):
    """Wherever in the reference they fit best."""
    places = np.arange(len(reference) + 1)
    row = np.zeros_like(places)
    for word in words:
        row = np.append(row[0] + 1, np.minimum(row[1:] + 1, row[:-1] + (reference != word)))
        row = np.minimum.accumulate(row - places) + places
    return row.min()


def play(stream, configuration):
    recogniser = Recogniser(Model(prepare()), Adapter.load(), stream.language, SCHEDULES["normal"])
    recogniser.configure({stream.language: configuration})
    for block in np.split(stream.samples, range(1280, len(stream.samples), 1280)):
        recogniser.push(block)
    recogniser.finish()


def weighed_rivals(language):
    """The evidence for each, and whether it was said and would have lowered the errors."""
    found, heard, margin_of = {}, list(streams(language)), evidence.margin_of
    trials, last = configurations(language, [text for stream in heard for text in stream.texts]), []
    evidence.margin_of = lambda each: last.append(each) or margin_of(each)

    def weigh_all(span, _configuration):
        pieces, first, end = span.hearing.pieces, span.heard[0].first, span.heard[-1].end
        before, after = ("".join(piece.text for piece in part) for part in (pieces[:first][-9:], pieces[end:][:9]))
        before += " " * pieces[first].text.startswith(" ")
        for trial, configuration in enumerate(trials):
            for term, hope in rivals.hopes(span, configuration):
                if rivals.weighed(term, span, hope, LOWEST_MARGIN) > LOWEST_MARGIN:
                    own, its = (
                        errors_at_best(plain(before + text + after, language), reference)
                        for text in (span.text, term.written)
                    )
                    was_said = not errors_at_best(plain(term.written, language), reference)
                    if was_said or its >= own:
                        found[number, trial, pieces[first].first_frame, span.text, term.written] = last[-1], its < own
        last.clear()

    reviser.best_rival = weigh_all
    for number, stream in enumerate(heard):  # noqa: B007 - weigh_all reads it
        reference = np.array(plain(" ".join(stream.texts), language))
        play(stream, trials[0])
    return list(found.values())


def fitted(rows):
    inputs, right = np.array([each for each, _ in rows]) / 1000, np.array([is_right for _, is_right in rows])
    weights = np.zeros(inputs.shape[1])
    for _ in range(20):
        chances = 1 / (1 + np.exp(-inputs @ weights))
        curvature = inputs.T * (chances * (1 - chances)) @ inputs + 0.01 * np.eye(len(weights))
        weights += np.linalg.solve(curvature, inputs.T @ (right - chances) - 0.01 * weights)
    return Evidence(*(round(1000 * weight) for weight in weights))


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        rows = [row for each in pool.map(weighed_rivals, LANGUAGES) for row in each]
    print(f"{len(rows)} rivals, of which {sum(is_right for _, is_right in rows)} were right.\nWEIGHTS = {fitted(rows)}")
