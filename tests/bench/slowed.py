"""`python -m tests.bench.slowed FACTOR run ...` is `captionbox run` with a decoder that takes FACTOR times as long."""

import os
import sys
import time

from decoder_core.live.recogniser import Recogniser
from firmware.__main__ import main


def slowed_push(self, samples, push=Recogniser.push):
    started = time.monotonic()
    words = push(self, samples)
    time.sleep((time.monotonic() - started) * (float(os.environ["SLOWED_BY"]) - 1))
    return words


Recogniser.push = slowed_push  # the decoder's process imports this module again
if __name__ == "__main__":
    os.environ["SLOWED_BY"] = sys.argv.pop(1)
    sys.exit(main())
