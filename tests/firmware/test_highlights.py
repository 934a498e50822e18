"""Highlights: which keywords are confirmed, and the files that list them."""

import csv
import json
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from decoder_core.words.entry import Entry
from firmware.commands.highlights import Cutting, find_highlights
from firmware.errors import BoxError
from firmware.highlights.keywords import Heard, mentions, of_topic
from firmware.highlights.markers import Marker, clips_of, markers_in
from firmware.highlights.power import Power
from firmware.repeats.media import time_code_of
from firmware.settings import Settings
from firmware.transcripts.timecode import DROP_FRAME, RATES
from firmware.words.dictionary import opened
from tests.caption_readers import by_ffmpeg
from tests.helpers import captionbox, write_wav
from tests.shouting import LEVELLER, during, filtered, shouted
from tests.speech import RATE, join, long_prompts, prompts


def heard(text):
    return [Heard(word, 0.5 * at, 0.5 * at + 0.3) for at, word in enumerate(text.split())]


def hummed(words, gains_db):
    """A tone for each word, at levels that differ a little."""
    samples, rng = np.zeros(round((words[-1].end + 1) * RATE), np.float32), np.random.default_rng(0)
    for at, word in enumerate(words):
        gain = 0.03 * 10 ** (gains_db.get(at, rng.uniform(-3, 3)) / 20)
        samples[round(word.start * RATE) :][:4800] = gain * np.sin(2 * np.pi * 300 * np.arange(4800) / RATE)
    return samples


def confirmed(words, samples, least_db=None):
    return [marker.is_confirmed for marker in markers_in(words, ["but"], Power([samples]), least_db)]


def test_a_shouted_keyword_is_told_from_the_same_word_said_calmly(tmp_path, model_folder):
    said = prompts("fr")["conf-onlyperson"]
    stream = join("fr", [said, *long_prompts("fr")[:1], said, said])
    start, end = stream.spans[2]
    write_wav(tmp_path / "a.wav", shouted(stream.samples / 4, [(start + 0.4, end - 0.4)]))
    (tmp_path / "mots.txt").write_text("Participant\n")
    flags = ["--lang=fr", f"--keywords={tmp_path}/mots.txt", f"--out={tmp_path}/a.jsonl", "--threads=1"]
    result = captionbox("highlights", tmp_path / "a.wav", *flags)
    assert result.stderr == "Keywords heard: 3. In a raised voice: 1. Clips: 1.\n"
    markers = [json.loads(line) for line in (tmp_path / "a.jsonl").read_text().splitlines()]
    assert [(start < each["start"] < end, each["is_confirmed"]) for each in markers] == [
        (False, False),
        (True, True),
        (False, False),
    ]


def test_a_cheer_or_a_new_gain_is_no_shout_and_a_compressor_hides_none():
    words = heard(" ".join("but" if at in (50, 100, 500) else "mot" for at in range(600)))
    samples = hummed(words, {50: 10, 100: 0, 500: 0})
    assert confirmed(words, samples) == [True, False, False]
    assert confirmed(words, samples, least_db=12) == [False, False, False]
    cheer = np.random.default_rng(1).normal(0, 0.06, len(samples)) * during([words[100][1:]], len(samples), 0.1, 3)
    assert confirmed(words, samples + cheer) == [True, False, False]
    assert confirmed(words, samples * np.where(np.arange(len(samples)) > 150 * RATE, 5, 1)) == [True, False, False]
    assert confirmed(words, filtered(4 * samples, LEVELLER)) == [True, False, False]


def test_keywords_are_whole_words_and_phrases():
    words = [*heard("Le début. BUT ! L\u2019échappée, tour-du-chapeau et un tour du"), Heard("chapeau", 9, 10)]
    found = mentions(words, ["but", "Échappée", "tour", "tour du chapeau", "!"])
    assert list(found) == [("but", 2, 2), ("Échappée", 4, 4), ("tour du chapeau", 5, 5), ("tour", 8, 8)]


def test_a_topic_has_its_own_keywords_and_those_of_its_dictionary(home):
    with opened(home, to_change=True) as dictionary:
        entries = [("cage", "hockey", "HIGHLIGHT"), ("honte", "parliament", "HIGHLIGHT"), ("Roy", "hockey", "PLAYER")]
        dictionary.add(Entry(word, topics=(topic,), word_class=kind) for word, topic, kind in entries)
    assert {"but", "cage", "goal", "honte", "Roy"} & {*of_topic(home, "hockey-play", "fr")} == {"but", "cage"}
    assert of_topic(home, "parliament", "fr") == ["honte"]


@given(st.sets(st.integers(0, 59)), st.floats(0, 9), st.floats(0, 9))
def test_clips_hold_each_marker_once_and_cut_no_word(chosen, before_s, after_s):
    words = heard("mot " * 60)
    markers = [Marker("mot", *words[at][1:], 9, True, "") for at in sorted(chosen)]
    clips = clips_of(markers, words, before_s, after_s, 30)
    assert [
        each for clip in clips for each in clip.markers if clip.start <= each.start < each.end <= clip.end
    ] == markers
    edges = [0, *(edge for clip in clips for edge in (clip.start, clip.end)), 30]
    assert edges == sorted(edges)
    assert not any(word.start < edge < word.end for word in words for edge in edges)


@pytest.fixture
def find(tmp_path):
    words = heard(" ".join({40: "=but", 44: "marque", 80: "but", 130: "but"}.get(at, "et") for at in range(140)))
    write_wav(tmp_path / "match.wav", hummed(words, {40: 12, 44: 9, 80: 0, 130: 9}))
    (tmp_path / "words.jsonl").write_text("".join(json.dumps(word._asdict()) + "\n" for word in words))

    def find(*names, topic="hockey"):
        cutting, settings = Cutting(None, 12, 8, DROP_FRAME, (1, 0, 0, 0)), Settings(lang="fr", topic=topic)
        outs = [tmp_path / name for name in names]
        find_highlights(tmp_path / "match.wav", outs, None, tmp_path / "words.jsonl", cutting, settings)
        return outs

    return find


@pytest.mark.parametrize(
    ("name", "picture", "rate", "start"),
    [
        ("a.mov", "-r 25 -timecode 10:00:00:00", "25", (10, 0, 0, 0)),
        ("a.mp4", "-r 30000/1001 -timecode 01:00:00:00", "29.97ndf", (1, 0, 0, 0)),
        ("a.mkv", "-r 30000/1001 -timecode 01:02:03;04", "29.97df", (1, 2, 3, 4)),
        ("a.ts", "-r 60000/1001", "59.94df", (0, 0, 0, 0)),
        ("a.mp4", "-r 15", None, (0, 0, 0, 0)),
        ("a.flac", "-frames:v 1 -c:v png -disposition:v attached_pic", "29.97df", (0, 0, 0, 0)),
    ],
)
def test_an_edit_list_counts_as_the_recording_does(tmp_path, name, picture, rate, start):
    sources = "-v error -f lavfi -i sine=d=0.5 -f lavfi -i color=s=32x32:d=0.5"
    subprocess.run(["ffmpeg", *sources.split(), *picture.split(), tmp_path / name], check=True)
    assert time_code_of(tmp_path / name) == (RATES.get(rate), start)


def test_the_files(find, capsys):
    table, markers, edits = find("a.csv", "a.vtt", "a.edl")
    assert [row[:5] for row in csv.reader(table.read_text("utf-8-sig").splitlines())][1:] == [
        ["1", "00:00:08.000", "00:00:30.300", "but, marque", "00:00:20.000"],
        ["2", "00:00:53.000", "00:01:10.800", "but", "00:01:05.000"],
    ]
    assert by_ffmpeg(markers) == [(20, 21, ["but"]), (22, 23, ["marque"]), (65, 66, ["but"])]
    assert edits.read_text().splitlines()[-3:] == [
        "002  AX       AA/V  C        01:00:52;28 01:01:10;24 00:00:22;10 00:00:40;04",
        "* FROM CLIP NAME: match.wav",
        "* LOC: 00:00:34;10 RED     but",
    ]
    find()
    assert "Clip 2: 00:00:53.000 to 00:01:10.800\n  00:01:05.000  but, +9 dB: et et" in capsys.readouterr().out


def test_what_is_wrong_is_named(find, tmp_path):
    with pytest.raises(BoxError, match="There are no keywords"):
        find(topic="weather")
    with pytest.raises(BoxError, match="would be lost"):
        find("words.jsonl")
    (tmp_path / "match.wav").write_bytes((tmp_path / "match.wav").read_bytes()[: 2 * 40 * RATE])
    with pytest.raises(BoxError, match="is cut off"):
        find("a.txt")
    assert (tmp_path / "a.txt").read_text().count("Clip") == 1
    write_wav(tmp_path / "match.wav", np.zeros(RATE))
    with pytest.raises(BoxError, match="goes on after"):
        find()
    (tmp_path / "words.jsonl").write_text('{"text": "but", "start": NaN, "end": 1}')
    with pytest.raises(BoxError, match="no right times"):
        find()
