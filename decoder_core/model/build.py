"""From the published weights to a folder of int8 .tflite files, without torch or TensorFlow."""

import json
from pathlib import Path

import numpy as np
from tqdm import tqdm

from decoder_core.model import parts
from decoder_core.model.constants import Constants
from decoder_core.model.folder import EMBEDDINGS, PARTS, TOKENS, building
from decoder_core.model.graph import Graph
from decoder_core.model.source import download, download_tokens
from decoder_core.model.tflite_file import TfliteFile
from decoder_core.network.checkpoint import Checkpoint


def build(folder: Path) -> None:
    with building(folder) as made:
        if made is None:
            return
        checkpoint = Checkpoint(download("model.safetensors"))
        (made / TOKENS).write_text(json.dumps(download_tokens()))
        np.save(made / EMBEDDINGS, checkpoint.tensor("decoder.embedding.weight").astype(np.float16))
        for part in tqdm(PARTS, desc="Building the int8 model", unit="file", leave=False, disable=None):
            _write(part, checkpoint, made / f"{part}.tflite")


def _write(part: str, checkpoint: Checkpoint, path: Path) -> None:
    file = TfliteFile()
    constants = Constants(file)
    for key, describe in parts.signatures(part):
        graph = Graph(file, constants, checkpoint)
        describe(graph)
        graph.save_as(key)
    file.write(path)
