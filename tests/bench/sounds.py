"""Sounds that must give no words, and must not spoil the sentences that follow them."""

import numpy as np

from tests.bench.report import table, target
from tests.bench.systems import hear_all, ours
from tests.scoring import score
from tests.speech import RATE, Stream, load, shared_sentences, shared_sounds, silence, wordless_signals

SOUND_S = 20
SENTENCES_AFTER = 2


def after_sounds(recorded, sentences, language, delay):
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

    streams = [Stream(language, np.concatenate(parts), [], []) for parts in (with_sounds, without)]
    words, undisturbed = (heard.words for heard in hear_all(ours, dict(enumerate(streams)), delay).values())

    def scored(words):
        return score([sentence.text for sentence in sentences], " ".join(word["text"] for word in words), language)

    invented = {name: [word for word in words if start <= word["start"] < end] for name, (start, end) in spans.items()}
    rest = [word for word in words if not any(word in during for during in invented.values())]
    return {name: len(during) for name, during in invented.items()}, scored(rest), scored(undisturbed)


def report(options):
    kinds, rows, total = {}, [], 0
    for name, samples in shared_sounds("test").items():
        kinds.setdefault(name.partition("_4-")[0], []).append(samples)
    recorded = {kind: np.concatenate(clips) for kind, clips in kinds.items()}
    for language in ("fr", "en"):
        sentences = shared_sentences(language, "test")["commonvoice"]
        invented, *scores = after_sounds(recorded, sentences, language, options.delay)
        listed = ", ".join(f"{name} {count}" for name, count in invented.items() if count)
        errors = [f"{scored.percent:.1f} ({scored.lost} lost)" for scored in scores]
        rows.append([language, listed or f"none in {len(invented)} sounds", *errors])
        total += sum(invented.values())
    header = ["Language", "Words invented", "Errors after the sounds, %", "With no sounds, %"]
    table("Sounds with no words", header, rows)
    target("Words invented", total, 0, 0)
