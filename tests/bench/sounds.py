"""Sounds that must give no words, and must not spoil the sentences that follow them."""

import json

import numpy as np

from tests.bench.process import measure
from tests.helpers import CAPTIONBOX, write_wav
from tests.scoring import score
from tests.speech import RATE, load, silence, wordless_signals

SOUND_S = 20
SENTENCES_AFTER = 2


def after_sounds(recorded, sentences, language, scratch, delay):
    """Return the words invented during each sound, and the errors in what follows, with the sounds and without."""
    sounds = {name: np.resize(sound, SOUND_S * RATE) for name, sound in (wordless_signals(SOUND_S) | recorded).items()}
    sentences = sentences[: SENTENCES_AFTER * len(sounds)]
    with_sounds, without, spans = [], [], {}
    for number, (name, sound) in enumerate(sounds.items()):
        start = sum(map(len, with_sounds)) / RATE
        spans[name] = (start, start + SOUND_S - 0.2)  # a first word may be timed a frame or two early
        following = sentences[SENTENCES_AFTER * number : SENTENCES_AFTER * (number + 1)]
        speech = [part for sentence in following for part in (load(sentence.path), silence(0.35))]
        with_sounds += [sound, *speech]
        without += speech

    def words_of(parts):
        audio = write_wav(scratch / "a.wav", np.concatenate(parts))
        measure(*CAPTIONBOX, "caption", audio, "--lang", language, "--delay", delay, "--out", scratch / "a.jsonl")
        return [json.loads(line) for line in (scratch / "a.jsonl").read_text().splitlines()]

    def scored(words):
        return score([sentence.text for sentence in sentences], " ".join(word["text"] for word in words), language)

    words = words_of(with_sounds)
    invented = {name: [word for word in words if start <= word["start"] < end] for name, (start, end) in spans.items()}
    rest = [word for word in words if not any(word in during for during in invented.values())]
    return {name: len(during) for name, during in invented.items()}, scored(rest), scored(words_of(without))
