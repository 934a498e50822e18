"""The whole decoder, on real speech from Debian. None of the recorded voices was trained on."""

import gc
import re
import subprocess
import tracemalloc
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from decoder_core.live.encoder import Encoder
from decoder_core.live.words import whole_words
from decoder_core.network.sizes import FRAME_SAMPLES
from tests.scoring import plain_words, score
from tests.speech import RATE, Sentence, join, load, long_prompts, prompts, silence, wordless_signals

AUDIOBOOK = Path("/usr/share/pocketsphinx/test/data/librivox")
SENTENCE = prompts("fr")["conf-onlyperson"]


def push_all(recogniser, samples, block=FRAME_SAMPLES):
    return [word for at in range(0, len(samples), block) for word in recogniser.push(samples[at : at + block])]


def hear(recogniser, samples, block=FRAME_SAMPLES):
    return list(whole_words(push_all(recogniser, samples, block) + recogniser.finish()))


def text_of(words):
    return " ".join(word.text for word in words)


def says(words, sentence):
    return plain_words(text_of(words), "fr") == plain_words(sentence.text, "fr")


@pytest.fixture(scope="module")
def french():
    return join("fr", long_prompts("fr")[::12])


@pytest.fixture
def steps(monkeypatch):
    """The length of each window that the encoder runs."""
    lengths, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, frames: lengths.append(len(frames)) or encode(self, frames))
    return lengths


@pytest.mark.parametrize(("delay", "most_percent"), [("short", 16), ("normal", 11)])
def test_canadian_french_stays_french(make_recogniser, french, delay, most_percent):
    words = hear(make_recogniser("fr", delay), french.samples)
    scored = score(french.texts, text_of(words), "fr")
    assert (scored.percent <= most_percent, scored.lost) == (True, 0), text_of(words)
    assert not {"the", "and", "to", "for", "your", "you"} & set(plain_words(text_of(words), "fr"))
    assert all(0 <= word.start <= word.end <= word.emitted <= french.seconds + 1e-6 for word in words)
    assert all(first.end <= second.start and first.emitted <= second.emitted for first, second in pairwise(words))
    assert all(0 < word.confidence <= 1 for word in words)
    assert np.mean([word.emitted - word.end for word in words]) < 1.1


def test_a_certain_word_is_final_sooner_than_a_doubtful_one(make_recogniser, french):
    words = sorted(hear(make_recogniser("fr"), french.samples), key=lambda word: word.confidence)
    doubtful, certain = (np.mean([word.emitted - word.end for word in part]) for part in (words[:20], words[-20:]))
    assert certain + 0.15 < doubtful


def test_auto_gives_each_sentence_its_own_language(make_recogniser):
    languages = ["en", "fr", "fr", "en", "fr", "en"]
    stream = join("auto", [long_prompts(language)[7 + 11 * number] for number, language in enumerate(languages)])
    words = hear(make_recogniser("auto"), stream.samples)
    for language, text, (start, end) in zip(languages, stream.texts, stream.spans, strict=True):
        spoken = [word for word in words if start <= word.end < end + 0.1]
        assert {word.language for word in spoken} == {language}, text_of(spoken)
        assert score([text], text_of(spoken), language).percent <= 25, text_of(spoken)


def test_the_language_can_be_changed_between_sentences(make_recogniser):
    recogniser, english = make_recogniser("en"), prompts("en")["conf-onlyperson"]
    first = hear(recogniser, load(english.path))
    recogniser.set_language("fr")
    second = hear(recogniser, load(SENTENCE.path))
    assert says(first, english)
    assert says(second, SENTENCE)
    assert [word.language for word in first + second] == ["en"] * len(first) + ["fr"] * len(second)


def test_no_english_sentence_is_lost_when_the_speaker_changes(make_recogniser):
    rows = re.findall(r"<s> (.*) </s> \((.*)\)", (AUDIOBOOK / "transcription").read_text())
    reader = [Sentence(AUDIOBOOK / f"{name}.wav", text.replace("mr ", "mister ")) for text, name in rows]
    stream = join(
        "en", [sentence for pair in zip(reader, long_prompts("en")[10::15], strict=False) for sentence in pair]
    )
    text = text_of(hear(make_recogniser("en"), stream.samples))
    scored = score(stream.texts, text, "en")
    assert (scored.percent <= 10, scored.lost) == (True, 0), text


@pytest.mark.parametrize("sound", wordless_signals(1))
def test_a_minute_of_steady_sound_gives_no_words_costs_nothing_and_spoils_nothing(make_recogniser, sound, steps):
    recogniser = make_recogniser("fr")
    assert push_all(recogniser, wordless_signals(60)[sound]) == []
    assert len(steps) <= 20
    words = hear(recogniser, load(SENTENCE.path))
    assert says(words, SENTENCE), text_of(words)
    assert words[0].start == pytest.approx(60.1, abs=0.3)


def test_a_crowd_gives_no_words_and_spoils_nothing(make_recogniser):
    rng = np.random.default_rng(0)
    voices = [np.resize(load(sentence.path), 20 * RATE) for sentence in long_prompts("en")[::9]]
    crowd = sum(np.roll(voice, rng.integers(len(voice))) for voice in voices) / 10
    words = hear(make_recogniser("fr"), np.concatenate([crowd, load(SENTENCE.path)]))
    assert says(words, SENTENCE), text_of(words)


@pytest.mark.parametrize("pause_s", [0, 0.5, 5])
@pytest.mark.parametrize(("language", "word"), [("fr", "oui"), ("fr", "merci"), ("en", "goodbye")])
def test_one_word_alone_gives_one_word(make_recogniser, language, word, pause_s, tmp_path):
    # Debian has no recording of "oui" alone.
    subprocess.run(["espeak-ng", "-v", "fr", "-w", tmp_path / "oui.wav", "Oui."], check=True)
    recorded = {"merci": "auth-thankyou", "goodbye": "vm-goodbye"}
    path = prompts(language)[recorded[word]].path if word in recorded else tmp_path / "oui.wav"
    samples = np.concatenate([silence(pause_s), load(path), silence(pause_s)])
    assert plain_words(text_of(hear(make_recogniser(language), samples)), language) == [word]


def test_clicks_are_not_speech(make_recogniser):
    samples = wordless_signals(10)["hiss"]
    samples[::11_000] = 0.9
    assert hear(make_recogniser("en"), samples) == []


def test_a_timeout_repeats_no_word(make_recogniser):
    recogniser = make_recogniser("fr")
    words = push_all(recogniser, load(SENTENCE.path)) + recogniser.skip(0) + recogniser.skip(0)
    assert says(whole_words(words + push_all(recogniser, silence(30)) + recogniser.finish()), SENTENCE)


def test_a_pause_flushes_the_last_word(make_recogniser):
    words = push_all(make_recogniser("fr"), np.concatenate([load(SENTENCE.path), silence(0.7)]))
    assert says(whole_words(words), SENTENCE)


def test_no_word_starts_before_the_time_that_was_said_to_be_settled(make_recogniser, french):
    recogniser, settled_s, surprises_s = make_recogniser("fr"), 0, []
    for block in np.concatenate([french.samples[: 400 * FRAME_SAMPLES], silence(0.8)]).reshape(-1, FRAME_SAMPLES):
        surprises_s += [settled_s - word.start for word in recogniser.push(block) if not word.continues]
        settled_s = recogniser.settled_s
    assert np.percentile(surprises_s, 95) < 0.2  # a first word may be timed before its sound
    assert settled_s == pytest.approx(410 * FRAME_SAMPLES / RATE)


def test_a_quiet_speaker_is_heard_after_a_loud_one(make_recogniser):
    loud = load(SENTENCE.path)
    words = hear(make_recogniser("fr"), np.concatenate([loud, silence(0.35), loud / 18]))  # 25 dB
    assert plain_words(text_of(words), "fr") == plain_words(SENTENCE.text, "fr") * 2


def test_small_blocks_of_any_size_give_the_same_words(make_recogniser):
    heard = [hear(make_recogniser("fr"), load(SENTENCE.path), block) for block in (FRAME_SAMPLES, 333)]
    first, second = ([(word.text, word.start, word.confidence) for word in words] for words in heard)
    assert first == second


def test_a_backlog_is_cleared_in_longer_steps(make_recogniser, french, steps):
    scored = score(french.texts, text_of(hear(make_recogniser("fr"), french.samples, block=8 * RATE)), "fr")
    assert (scored.percent <= 11, scored.lost) == (True, 0)
    assert steps.count(40) > len(steps) / 2


def test_day_31_is_like_minute_1(make_recogniser):
    recogniser = make_recogniser("fr")
    assert recogniser.skip(31 * 86_400 * RATE + 7) == []  # far past 2**32 samples
    words = hear(recogniser, load(SENTENCE.path))
    assert says(words, SENTENCE)
    assert words[0].start == pytest.approx(31 * 86_400 + 0.1, abs=0.3)


def test_memory_does_not_grow(make_recogniser, french):
    recogniser, held = make_recogniser("fr"), []
    tracemalloc.start()
    for _ in range(3):
        push_all(recogniser, french.samples[: 20 * RATE])
        recogniser.finish()
        gc.collect()
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[2] - held[1] < 20_000
