import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from decoder_core.adapter.adapter import Adapter
from decoder_core.network.sizes import FRAME_SAMPLES
from firmware.errors import BoxError
from provisioning.training import calibration, language_probe, loop, scenes, workers
from provisioning.training.recordings import audio_paths, cut_at_pauses, load_library
from provisioning.training.scenes import make_scene
from tests.helpers import write_wav
from tests.speech import RATE, prompts, wordless_signals


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    hiss = write_wav(tmp_path_factory.mktemp("sounds") / "hiss.wav", wordless_signals(2)["hiss"])
    return load_library({language: [prompts(language)["conf-onlyperson"].path] for language in ("fr", "en")}, [hiss])


def test_a_manifest_gives_only_its_training_rows_in_that_language(tmp_path):
    rows = [
        {"audio": "plain"},
        {"audio": "held-out", "split": "test"},
        {"audio": "one-speaker", "split": "voice"},
        {"audio": "english", "split": "train", "language": "en"},
        {"audio": "czech", "split": "train", "language": "cs"},
    ]
    (tmp_path / "a.jsonl").write_text("\ufeff" + "\r\n\r\n".join(map(json.dumps, rows)))
    found = {lang: [path.name for path in audio_paths(tmp_path / "a.jsonl", lang)] for lang in ("fr", "en", "other")}
    assert found == {"fr": ["plain"], "en": ["plain", "english"], "other": ["plain", "czech"]}
    (tmp_path / "a.jsonl").write_text('{"audio": "a"}\n[]')
    with pytest.raises(BoxError, match="Line 2"):
        audio_paths(tmp_path / "a.jsonl", "fr")


def test_a_manifest_s_languages_and_splits_may_be_spelled_as_people_type_them(tmp_path):
    rows = [{"audio": "a", "language": name} for name in ("FR", "fr-CA", "fr_FR", " Français", "French")]
    rows += [{"audio": "b ", "language": "fr", "split": split} for split in ("Train", "", None, "TEST")]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert [path.name for path in audio_paths(tmp_path / "a.jsonl", "fr")] == list("aaaaabbb")
    assert audio_paths(tmp_path / "a.jsonl", "other") == []


def test_a_long_recording_is_cut_in_its_pauses():
    samples = np.ones(30 * RATE, np.float32)
    samples[14 * RATE : 15 * RATE] = 0
    first, second = cut_at_pauses(samples)
    assert (first[-1], second[0], len(first) + len(second)) == (0, 0, len(samples))


@given(st.integers(0, 1000))
def test_the_student_hears_each_sentence_where_the_teacher_expects_it(library, seed):
    scene = make_scene(np.random.default_rng(seed), library)
    assert np.abs(scene.samples).max() <= 1
    for first, sentence in zip(scene.first_frames, scene.sentences, strict=True):
        heard = scene.samples[first * FRAME_SAMPLES :][: len(sentence)]
        assert len(sentence) % FRAME_SAMPLES == 0
        assert np.corrcoef(heard, sentence)[0, 1] > 0.1


def test_a_stopped_run_resumes_to_the_same_weights(library, tmp_path, monkeypatch):
    monkeypatch.setattr(scenes, "SCENE_FRAMES", 10)
    monkeypatch.setattr(calibration, "SECONDS_A_LANGUAGE", 1)
    monkeypatch.setattr(language_probe, "SCENES", 2)
    monkeypatch.setattr(workers, "STEPS_A_SAVE", 2)

    def stop_at_third(done, _losses):
        if done == 3:
            raise KeyboardInterrupt

    resumed = []
    loop.train(library, tmp_path / "whole.npz", 3, lambda *_: None)
    with pytest.raises(KeyboardInterrupt):
        loop.train(library, tmp_path / "resumed.npz", 3, stop_at_third)
    loop.train(library, tmp_path / "resumed.npz", 3, lambda done, _: resumed.append(done))
    whole, stopped = (Adapter.load(tmp_path / name) for name in ("whole.npz", "resumed.npz"))
    assert resumed == [3]
    assert np.abs(whole.up).max(axis=(1, 2)).all()  # the gradient reached every layer
    assert np.array_equal(whole.up, stopped.up)
    assert np.array_equal(whole.biases, stopped.biases)
    assert np.array_equal(whole.language_probe, stopped.language_probe)
