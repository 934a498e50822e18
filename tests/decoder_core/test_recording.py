"""The passes over a recording: sheets, reels, segments and the vote."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from decoder_core.adapter.adapter import Adapter
from decoder_core.live.configuration import Configuration
from decoder_core.live.recogniser import Recogniser
from decoder_core.model.model import Model
from decoder_core.network.sizes import CONVOLUTION_REACH, FRAME_S, FRAME_SAMPLES, MEL_BANDS, SHEET_FRAMES
from decoder_core.recording import reels as spooling
from decoder_core.recording.breaks import frame_at
from decoder_core.recording.reels import FIRST_PASS, Reel, reels
from decoder_core.recording.rehearing import Rehearing
from decoder_core.recording.segments import Segmenter
from decoder_core.recording.sheets import SheetEncoder, packed
from decoder_core.recording.speakers import SpeakerChanges, SpeakerClusters
from decoder_core.recording.vote import voted
from decoder_core.voices.profile import ANYONE
from decoder_core.words.entry import Entry
from decoder_core.words.pronouncer import Pronouncer
from decoder_core.words.word_list import WordList
from tests.helpers import spoken
from tests.scoring import score
from tests.speech import join, prompts, silence


@pytest.fixture(scope="module")
def whole_model(model_folder):
    return Model(model_folder, whole_sentences=True)


@given(st.lists(st.integers(1, SHEET_FRAMES), max_size=30))
def test_each_sentence_has_one_place_out_of_its_neighbours_reach(lengths):
    sheets = list(packed(lengths))
    found = sorted((number, place.stop - place.start) for sheet in sheets for number, place in sheet.items())
    assert found == list(enumerate(lengths))
    for places in (list(sheet.values()) for sheet in sheets):
        assert all(after.start - place.stop >= CONVOLUTION_REACH for place, after in pairwise(places))
        assert places[-1].stop <= SHEET_FRAMES


def test_a_sentence_does_not_hear_its_neighbour_on_the_sheet(whole_model):
    own, one, other = (
        np.random.default_rng(seed).normal(size=(8 * frames, MEL_BANDS)).astype(np.float32)
        for seed, frames in enumerate([33, 60, 60])
    )
    encoder, weights = SheetEncoder(whole_model), Adapter.load().lock("fr")
    first, second = (encoder.encode([own, neighbour], weights) for neighbour in (one, other))
    assert np.allclose(first[0].frames, second[0].frames, atol=1e-4)
    assert not np.allclose(first[1].frames, second[1].frames, atol=0.1)


def test_reels_lose_nothing_at_their_joins_and_take_listed_words(whole_model, monkeypatch):
    monkeypatch.setattr(spooling, "SHORTEST_REEL_S", 2)
    monkeypatch.setattr(spooling, "LONGEST_REEL_S", 7)
    speech = join("fr", [prompts("fr")[name] for name in ("agent-pass", "conf-onlyperson", "conf-getpin")])
    samples, adapter = np.concatenate([speech.samples, silence(12)]), Adapter.load()
    blocks = np.split(samples, range(FRAME_SAMPLES, len(samples), FRAME_SAMPLES))
    cut = list(reels(Recogniser(whole_model, adapter, "fr", FIRST_PASS), blocks))
    assert sum(bool(reel.words) for reel in cut) > 1
    assert not cut[-1].words
    assert all(reel.frames.stop == following.frames.start for reel, following in pairwise(cut))

    listed = Configuration("fr", WordList([Entry("Mot-de-Passe")], "fr", Pronouncer()))
    rehearing = Rehearing(whole_model, adapter, ANYONE, {"fr": listed})
    text = " ".join(word.text for reel in cut for word in rehearing.words(reel))
    assert score(speech.texts, text, "fr").errors.sum() <= 1
    assert "Mot-de-Passe" in text


def made_reel(words, voice_at):
    frames = range(frame_at(words[-1].end) + 50)
    voices = {at: np.eye(3, dtype=np.float32)[voice_at(at * FRAME_S)] for at in frames}
    return Reel(0, np.ones((len(frames), 8, MEL_BANDS), np.float32), words, {}, {}, voices)


@pytest.mark.parametrize(
    ("changes_s", "known", "opening"),
    [
        ([], [], []),
        ([3, 8], [], ["Trois", "Huit"]),
        ([7], [], ["Oui."]),
        ([5], ["Cinq"], ["Cinq"]),
        ([4], ["quatre."], ["quatre."]),
    ],
)
def test_whole_sentences_show_a_change_of_speaker_that_the_listener_missed(changes_s, known, opening):
    words = spoken("Zéro un deux. Trois quatre. Cinq six. Oui. Huit neuf dix.", word_s=1)
    words = [replace(word, opens_row=word.text in known) for word in words]
    reel = made_reel(words, lambda at_s: sum(at_s >= change_s for change_s in changes_s))
    assert [word.text for word in SpeakerChanges().marked(words, reel.voices) if word.opens_row] == opening


def test_a_turn_ends_with_its_speaker_its_language_or_its_speech():
    words = [*spoken("Un deux. Trois quatre. Cinq six.", word_s=1), *spoken("Seven eight.", 6, 1, "en")]
    reel = made_reel([*words, *spoken("Nine ten.", 30, 1, "en")], lambda at_s: int(at_s > 4.2))
    turns = Segmenter(reel).turns(SpeakerClusters())
    assert [
        (round(turn.frames.start * FRAME_S), round(turn.frames.stop * FRAME_S), turn.language) for turn in turns
    ] == [
        (0, 4, "fr"),
        (4, 6, "fr"),
        (6, 9, "en"),
        (29, 33, "en"),
    ]


@given(st.lists(st.tuples(st.sampled_from(["mot", "mot,", "mot."]), st.floats(0, 3)), min_size=1, max_size=80))
def test_turns_fit_a_sheet_and_hold_every_word_once(said):
    words = []
    for text, pause_s in said:
        words += spoken(text, pause_s + (words[-1].end if words else 0), word_s=0.6)
    turns = Segmenter(made_reel(words, lambda _: 0)).turns(SpeakerClusters())
    assert all(len(turn.frames) <= SHEET_FRAMES for turn in turns)
    assert [sum(frame_at(word.end) - 2 in turn.frames for turn in turns) for word in words] == [1] * len(words)


def vote(*texts, confidences=(0.9, 0.9, 0.9)):
    passes = [
        [replace(word, confidence=sure) for word in spoken(text)] for text, sure in zip(texts, confidences, strict=True)
    ]
    return " ".join(word.text for word in voted(passes))


def test_most_passes_win_or_else_the_surest_and_the_first_gives_the_marks():
    assert vote("Il voit la mère. Demain", "il voit la mer demain", "il boit la mer demain") == "Il voit la mer. Demain"
    assert vote("le vert", "le verre", "le ver", confidences=(0.5, 0.8, 0.6)) == "le verre"
    assert vote("Oui euh. Non.", "Oui. Non.", "Oui. Non.") == "Oui. Non."


def test_a_phrase_that_one_pass_is_sure_of_is_not_lost():
    texts = ["Bonsoir. Merci.", "Bonsoir. Merci.", "Bonsoir. Le pont est fermé. Merci."]
    assert [vote(*texts), vote(*texts, confidences=(0.9, 0.9, 0.5))] == [texts[2], texts[0]]


@given(*[st.lists(st.sampled_from(["a", "b", "c"]), min_size=1, max_size=3).map(" ".join)] * 2, st.integers(0, 2))
def test_two_passes_that_agree_outvote_the_third(agreed, other, place):
    assert vote(*[agreed] * place, other, *[agreed] * (2 - place)) == agreed
