"""Runs `captionbox caption`, or a peer, on a stream."""

import hashlib
import json
import os
import pickle
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from decoder_core.files import replacing
from tests.bench.process import measure
from tests.helpers import CAPTIONBOX, write_wav

PEERS = {"whisper": "faster-whisper small", "onnx": "Same model, ONNX Runtime"}
MOST_AT_ONCE = 4  # each takes up to 3 GB


@dataclass(frozen=True)
class Heard:
    text: str
    words: list  # ours: the objects of a .jsonl file; a peer's: its timed pieces
    processor_s: float
    peak_mb: float


def ours(stream, delay="normal", *more):
    """The whole command is counted: starting Python, checking and loading the model, reading, writing."""
    with tempfile.TemporaryDirectory() as folder:
        audio, out = write_wav(Path(folder) / "a.wav", stream.samples), Path(folder) / "a.jsonl"
        flags = [
            "--lang",
            stream.language,
            "--threads=1",
            "--delay",
            delay,
            "--out",
            out,
            "--out",
            f"{folder}/a.scc",
            *more,
        ]
        cost = measure(*CAPTIONBOX, "caption", audio, *flags)
        words = [json.loads(line) for line in out.read_text().splitlines()]
    return Heard(" ".join(word["text"] for word in words), words, cost.processor_s, cost.peak_mb)


@cache
def prepare_peer(name):
    measure(sys.executable, "-m", "tests.bench.peer", name)


def peer(stream, name):
    with tempfile.NamedTemporaryFile() as file:
        pickle.dump(stream, file)
        file.flush()
        cost = measure(sys.executable, "-m", "tests.bench.peer", name, file.name)
    reply = json.loads(cost.output)
    return Heard("".join(text for text, _ in reply["pieces"]), reply["pieces"], reply["processor_s"], cost.peak_mb)


def remembered_peer(stream, name):
    """For its words only. They change with nothing but the audio and the peer, so it hears each stream once."""
    key = hashlib.sha256(stream.samples.tobytes() + stream.language.encode()).hexdigest()[:16]
    path = user_cache_path("captionbox") / f"peer-{name}" / f"{key}.pickle"
    if not path.exists():
        heard = peer(stream, name)
        with replacing(path) as made:
            made.write_bytes(pickle.dumps(heard))
    return pickle.loads(path.read_bytes())


def hear_all(system, streams, setting, *more):
    """On every core at once, so never for timing."""
    if system is remembered_peer:
        prepare_peer(setting)
    with ThreadPoolExecutor(min(len(os.sched_getaffinity(0)), MOST_AT_ONCE)) as pool:
        longest_first = sorted(streams, key=lambda name: -streams[name].seconds)
        started = {name: pool.submit(system, streams[name], setting, *more) for name in longest_first}
    return {name: started[name].result() for name in streams}
