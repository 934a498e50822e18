"""The ceiling: the float model with its lock, given each sentence whole and alone. That is not live."""

import numpy as np
import torch

from decoder_core.adapter.adapter import LANGUAGES
from decoder_core.live.vocabulary import spell
from decoder_core.model.source import download, download_tokens
from decoder_core.network.checkpoint import Checkpoint
from decoder_core.network.sizes import FRAME_SAMPLES
from provisioning.training.calibration import calibrate
from provisioning.training.recordings import load_library
from provisioning.training.teacher import Teacher
from provisioning.training.torch_backend import TorchOperations
from tests.speech import SHARED


def _teacher():
    return Teacher(TorchOperations(Checkpoint(download("model.safetensors")), torch.bfloat16), download_tokens())


def export(folder):
    speech = SHARED / "speech"
    sources = {"fr": [speech / "fr/manifest.jsonl", speech / "fr_untranscribed"], "en": [speech / "en/manifest.jsonl"]}
    torch.save(calibrate(np.random.default_rng(0), _teacher(), load_library(sources, [])).locks, folder / "locks.pt")


def load(folder):
    teacher, locks, texts = _teacher(), torch.load(folder / "locks.pt"), [*spell(download_tokens()), ""]

    def transcribe(stream):
        pieces, lock = [], locks[LANGUAGES.index(stream.language)]
        for clip in stream.clips:
            (encoded,) = teacher.encode([np.pad(clip, (0, -len(clip) % FRAME_SAMPLES))], lock)
            pieces += [" ", *(texts[decision.token] for decision in teacher.decisions(encoded))]
        return [(piece, None) for piece in pieces]

    return transcribe
