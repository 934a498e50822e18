"""The ceiling: the float model with its lock, given each sentence whole and alone. That is not live."""

from functools import cache

import numpy as np
import torch

from decoder_core.adapter.adapter import LANGUAGES
from decoder_core.live.vocabulary import spell
from decoder_core.model.source import download, download_tokens
from decoder_core.network.checkpoint import Checkpoint
from decoder_core.network.sizes import FRAME_SAMPLES
from provisioning.training.teacher import Teacher
from provisioning.training.torch_backend import TorchOperations
from tests.speech import RATE


@cache
def _teacher():
    tokens = download_tokens()
    return Teacher(TorchOperations(Checkpoint(download("model.safetensors"))), tokens), [*spell(tokens), ""]


@torch.no_grad()
def transcribe(stream, locks):
    teacher, texts = _teacher()
    lock, pieces = locks[LANGUAGES.index(stream.language)], []
    for start, end in stream.spans:
        samples = stream.samples[round(start * RATE) : round(end * RATE)]
        (encoded,) = teacher.encode([np.pad(samples, (0, -len(samples) % FRAME_SAMPLES))], lock)
        pieces += [" ", *(texts[decision.token] for decision in teacher.decisions(encoded))]
    return "".join(pieces)
