import socket
import subprocess
import sys
import time
import wave

import numpy as np

from decoder_core.live.words import Word
from firmware.captions.items import Caption
from firmware.captions.screen import Screen
from tests.speech import RATE

CAPTIONBOX = [sys.executable, "-m", "firmware"]


def captionbox(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 300} | options
    return subprocess.run([*CAPTIONBOX, *map(str, arguments)], text=True, **options)


def only_line(result):
    """The one line of a command that failed."""
    assert result.returncode != 0
    (line,) = result.stderr.splitlines()
    return line


def spoken(text, start=0.0, word_s=0.3, language="fr"):
    """Words at a steady pace. One that starts with + continues the word before."""
    return [
        Word(word.removeprefix("+"), at, at + word_s, 0.9, at + word_s + 1, language, continues=word.startswith("+"))
        for word, at in ((word, start + number * word_s) for number, word in enumerate(text.split(" ")))
    ]


def captions(text, origin_s=0.0, **options):
    return [Caption(word, origin_s=origin_s) for word in spoken(text, **options)]


def rows_shown(pairs, channel="CC1"):
    """Every row that a viewer would have seen."""
    screen = Screen(channel)
    for pair in pairs:
        screen.receive(pair)
    return screen.history + list(filter(None, screen.rows[-1:]))


def pairs_of(inserter):
    return [received.pair for received in inserter.encoder.pairs]


def pcm(samples):
    return np.rint(samples.clip(-1, 1) * 32767).astype("<i2").tobytes()


def write_wav(path, samples):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(pcm(samples))
    return path


def free_port():
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, timeout_s=60):
    deadline = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
