"""`python -m tests.bench.peer NAME [AUDIO LANGUAGE]` runs a peer or, with no audio, only prepares it."""

import json
import sys
import time
from importlib import import_module
from pathlib import Path

from platformdirs import user_cache_path

from decoder_core.files import replacing
from tests.speech import load


def main(name, audio=None, language=None):
    peer, folder = import_module(f"tests.bench.{name}_peer"), user_cache_path("captionbox") / f"peer-{name}"
    if not folder.exists():
        with replacing(folder) as made:
            made.mkdir()
            peer.export(made)
    if audio:
        transcribe, samples = peer.load(folder), load(Path(audio))
        started = time.process_time()  # loading the model and reading the file are not held against it
        text = transcribe(samples, language)
        print(json.dumps({"text": text, "processor_s": time.process_time() - started}))


if __name__ == "__main__":
    main(*sys.argv[1:])
