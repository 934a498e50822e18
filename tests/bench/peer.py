"""`python -m tests.bench.peer NAME [STREAM]` runs a peer on a pickled stream or, with none, only prepares it.

A peer gives pieces of text, each with the second at which it could show, or None if it is not live.
"""

import json
import pickle
import sys
import time
from importlib import import_module
from pathlib import Path

from platformdirs import user_cache_path

from decoder_core.files import replacing


def main(name, pickled=None):
    peer, folder = import_module(f"tests.bench.{name}_peer"), user_cache_path("captionbox") / f"peer-{name}"
    if not folder.exists():
        with replacing(folder) as made:
            made.mkdir()
            peer.export(made)
    if pickled:
        transcribe, stream = peer.load(folder), pickle.loads(Path(pickled).read_bytes())
        started = time.process_time()  # loading the model and reading the file are not held against it
        pieces = transcribe(stream)
        print(json.dumps({"pieces": pieces, "processor_s": time.process_time() - started}))


if __name__ == "__main__":
    main(*sys.argv[1:])
