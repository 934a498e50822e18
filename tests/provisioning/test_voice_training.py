import json

import numpy as np
import pytest

from decoder_core.voices.passage import Passage
from firmware.console.transcript import Spoken
from firmware.errors import BoxError
from firmware.voices.shelf import Shelf
from firmware.voices.speech import Speech
from provisioning.voices import fitting, sources, training
from provisioning.voices.training import train_voice
from tests.helpers import write_wav
from tests.speech import RATE, load, prompts

NAMES = ("conf-onlyperson", "agent-pass", "conf-invalid")


def manifest(tmp_path, rows):
    (path := tmp_path / "speech.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.mark.parametrize(
    ("rows", "why"),
    [
        ([], "lists no recording"),
        ([{"audio": "lost.wav"}], "no file .*lost.wav"),
        ([{"audio": 3}], "Line 1"),
        ([{"audio": "a", "text": ["oui"]}], "quotation marks"),
        ([{"audio": "a", "speaker": "Luc"}, {"Audio": "b", "Speaker": "Marie"}], "2 speakers"),
    ],
)
def test_a_bad_manifest_is_refused_before_any_work(tmp_path, rows, why):
    with pytest.raises(BoxError, match=why):
        sources.of_manifest(manifest(tmp_path, rows), "fr")


def test_only_a_clip_with_a_correction_counts_as_corrected():
    samples = np.ones(45 * RATE, np.float32)
    samples[14 * RATE : 15 * RATE] = samples[29 * RATE : 30 * RATE] = 0
    said = [(2, "bonjour", "fr", None), (3, "a", "fr", "à"), (20, "oui", "fr", None), (40, "yes", "en", "yet")]
    words = [Spoken(0, text, 100 + at, 100.5 + at, 1, lang, "Luc", False, fixed) for at, text, lang, fixed in said]
    assert [each.text for each in sources.reviewed(samples, 100, words, "fr")] == ["bonjour à", None]


def test_speech_is_kept_until_a_profile_passes_the_gate(home, tmp_path, model_folder, monkeypatch):
    monkeypatch.setattr(fitting, "FEWEST_STEPS", 2)
    monkeypatch.setattr(fitting, "HEARINGS", 1)
    said, shelf = [prompts("fr")[name] for name in NAMES], Shelf(home, "June")
    rows = [{"audio": str(each.path), "text": each.text} for each in said]
    # Two steps can teach one odd spelling, and no more. So what is held out is the same sentence, quieter.
    rows[0]["text"] = said[0].text.replace("conférence", "conférance")
    rows[1] = rows[0] | {"audio": str(write_wav(tmp_path / "quieter.wav", load(said[0].path) / 2))}
    rows[2]["text"] = "Le chat dort sur le tapis du salon depuis ce matin."
    general = [Passage(load(said[2].path), said[2].text)]

    def train():
        return train_voice(
            shelf, "fr", sources.of_manifest(manifest(tmp_path, rows), "fr"), general, model_folder, lambda *_: None
        )

    with monkeypatch.context() as wild:
        wild.setattr(training, "LEARNING_RATES", dict.fromkeys(fitting.LEARNING_RATES, 0.3))
        outcome = train()
    assert (outcome.taken, outcome.left_out, outcome.refusal) == (2, 1, "the held-out speech gets no better")
    assert (shelf.profile("fr"), len(Speech(shelf, "fr").passages("waiting"))) == (None, 1)

    outcome = train()
    before, after = (each.held_out.log_likelihoods.sum() for each in outcome.results)
    assert (outcome.taken, outcome.refusal, after > before) == (0, None, True)
    assert len(shelf.profile("fr").learnt) == 2
    assert [len(Speech(shelf, "fr").passages(use)) for use in ("waiting", "held-out", "earlier")] == [0, 0, 1]
