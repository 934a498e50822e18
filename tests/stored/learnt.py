"""Arrays that were trained. A large one is all zeros but for three marks, so that it compresses to nothing."""

import io

import numpy as np
from decoder_core.adapter import adapter
from decoder_core.live.normaliser import Shift
from decoder_core.ngram import arpa, topic_model
from decoder_core.voices import profile
from decoder_core.voices.alignment import Target
from decoder_core.voices.passage import Passage
from decoder_core.words.pronouncer import Pronouncer
from firmware.voices import forgetting, speech
from firmware.voices.shelf import Shelf
from firmware.words import topic_models
from provisioning.corpus import folder as corpus
from provisioning.night import classifier

from tests.stored import typed
from tests.stored.format import Format

NAME = "Zoé O'Neil Jr."


def marks(shape, value):
    return shape, {0: value, 33: -0.25, int(np.prod(shape)) - 1: 0.5}


def array_of(shape, values):
    array = np.zeros(shape, np.float32)
    array.flat[list(values)] = list(values.values())
    return array


def marks_in(array):
    return array.shape, {int(at): float(array.flat[at]) for at in np.flatnonzero(array)}


class Adapter(Format):
    defined_by, marked, first_version = adapter, "adapter.npz", 2
    holds = {
        "feature_moments": marks((2, 128), 1),
        "biases": marks((35, 12, 1024), 2),
        "down": marks((35, 1024, 32), 3),
        "up": marks((35, 32, 1024), 4),
        "language_probe": marks((1025,), 5),
    }

    def write(self, folder):
        with (folder / self.marked).open("wb") as file:
            adapter.Adapter(**{name: array_of(*each) for name, each in self.holds.items()}).save(file)

    def read(self, folder):
        return {name: marks_in(array) for name, array in vars(adapter.Adapter.load(folder / self.marked)).items()}


class VoiceProfile(Format):
    defined_by, marked = profile, "voices/*/profile-*.npz"
    holds = [marks((24, 12, 1024), 1), marks((24, 1024, 32), 2), marks((24, 32, 1024), 3)], {7, 2**64 - 1}, 12.5

    def write(self, folder):
        weights, learnt, minutes = self.holds
        layers = adapter.LayerWeights(*(array_of(*each) for each in weights))
        Shelf(folder, NAME).add_profile("fr", profile.Profile(layers, frozenset(learnt), minutes))

    def read(self, folder):
        found = Shelf(folder, NAME).profile("fr")
        return [*map(marks_in, found.weights)], found.learnt, found.minutes


class DaysTransform(Format):
    defined_by, marked = profile, "voices/*/shift.npz"
    holds = marks((2, 128), 1), 1.0625

    def write(self, folder):
        Shelf(folder, NAME).set_shift(Shift(array_of(*self.holds[0]), self.holds[1]))

    def read(self, folder):
        found = Shelf(folder, NAME).shift()
        return marks_in(found.moments), found.warp


class VoicePassage(Format):
    defined_by, marked = speech, "voices/*/waiting-fr/*.npz"
    targets = [Target(71, 0, True, False), Target(8191, 3, False, True)]
    holds = {0xABC: ([0, 0.25, -0.5], "Ça va ?", targets)}, [True, False]

    def write(self, folder):
        passage = Passage(np.array([0, 0.25, -0.5], np.float32), "Ça va ?", self.targets)
        speech.Speech(Shelf(folder, NAME), "fr").add(0xABC, passage, "its text")

    def read(self, folder):
        kept = speech.Speech(Shelf(folder, NAME), "fr")
        passages = {number: (each.samples.tolist(), *each[1:]) for number, each in kept.passages("waiting").items()}
        return passages, [kept.has(0xABC, text) for text in ("its text", "another")]


class VoiceDeletion(Format):
    """That the server has yet to hear of."""

    holds = ["zoé o'neil jr."]

    def write(self, folder):
        (folder / "server.json").touch()
        forgetting.forget_everywhere(folder, NAME)

    def read(self, folder):
        return [name for name, _ in forgetting.requests(folder)]


class TopicModel(Format):
    defined_by, marked = topic_model, "topics/weather.fr.npz"
    holds = (
        ["<unk>", "<s>", "</s>", "il", "pleut"],
        ["", "", "", "il", "pl@"],
        [[-446, -546, -446], [-200, -787, -687], [-603, -300, -603], [-446, -546, -446], [-988, -100, -988]],
    )

    def write(self, folder):
        (folder / "topics").mkdir()
        model, forms = arpa.read(io.StringIO(typed.ARPA), "a")
        topic_model.TopicModel.of(model, forms, "fr", pronouncer := Pronouncer()).save(folder / self.marked)
        pronouncer.close()

    def read(self, folder):
        found = topic_models.current_model(folder, "weather", "fr", None)
        contexts = [], ["<s>"], ["il"], ["pleut"], ["<s>", "il"]
        scores = [[found.score(word, before) for word in ("il", "pleut", "</s>")] for before in contexts]
        return found.written, found.sounds, scores


class TextClassifier(Format):
    defined_by, marked = classifier, "classifier-fr.npz"
    holds = ["match", "neige"], ["sports", "weather"], [[-0.25, -2], [-3, -0.5]], [["weather"]]

    def write(self, folder):
        words, topics, chances, _ = self.holds
        made = classifier.Classifier(np.array(words), np.array(topics), np.array(chances, np.float32))
        classifier.save_arrays(folder / self.marked, classifier.FORMAT_VERSION, **made._asdict())

    def read(self, folder):
        found = classifier._load(folder / self.marked)
        return *(array.tolist() for array in found), found.topics_of(["Il neige."])


class CorpusRecord(Format):
    defined_by, marked = corpus.Record, "programme.json"
    holds = {
        "name": "météo.mxf",
        "source": "[(1, 2), (3, 4), 'fr', None]",
        "language": "fr",
        "seconds": {"clean": 2.5, "music alone": 4},
        "late_s": 3.2,
        "has_time_code": True,
        "sentences": ["Il pleut à Gaspé."],
        "clips": [
            {
                "audio": "programmes/météo-0000abcd/00001.flac",
                "text": "Il pleut à Gaspé.",
                "language": "fr",
                "speaker": NAME,
                "condition": "clean",
                "programme": "météo.mxf",
                "start": 4,
                "end": 6.5,
                "time_code": "10:00:04;00",
                "words": 4,
                "mended": 1,
            }
        ],
    }

    def write(self, folder):
        corpus.write_record(folder, corpus.Record(**self.holds))

    def read(self, folder):
        return corpus.read_record(folder)
