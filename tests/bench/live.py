"""Delay in real time: audio is piped into `captionbox run`, and bytes are timed at the simulated inserter."""

import re
import subprocess
import time
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil
from rapidfuzz.distance import Levenshtein, Prefix

from firmware.captions.screen import Screen
from hw.inserter.simulator import SimulatedInserter
from tests.bench.aligner import word_ends
from tests.helpers import CAPTIONBOX, pcm
from tests.scoring import plain_words
from tests.speech import RATE, silence

BLOCK_SAMPLES = 320  # 20 ms, as a sound card would deliver
IDLE_SHARE = 0.08  # of a core
PAIR_ON_THE_WIRE_S = 20 / 1200  # a pseudo-terminal is instant; a cable at 1200 baud is not


@dataclass(frozen=True)
class LiveResult:
    delays: list[float]  # of every aligned word; a lost one is charged until the next word shows
    lost: int
    unaligned: int
    ready_s: float
    processes: dict[str, tuple[float, float]]  # by command line: processor seconds once ready, and peak MB

    @property
    def processor_s(self):
        return sum(seconds for seconds, _ in self.processes.values())

    @property
    def peak_mb(self):
        return sum(mb for _, mb in self.processes.values())


def run_live(stream, delay, program=CAPTIONBOX, more=(), beside=nullcontext):
    """`beside` makes a context that lasts while the speech does."""
    with SimulatedInserter() as inserter:
        flags = ["--lang", stream.language, "--audio=-", "--inserter", inserter.port, "--on-air", "--threads=1"]
        launched = time.monotonic()
        command = [*program, "run", *flags, "--delay", delay, *more]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, bufsize=0) as box:
            greeting = box.stderr.readline()
            assert greeting.startswith(b"Ready"), greeting
            ready_s = time.monotonic() - launched
            settle(box)
            with beside():
                processes = [psutil.Process(box.pid), *psutil.Process(box.pid).children()]
                started, before = time.monotonic(), {each: processor_s([each]) for each in processes}
                play(stream.samples, box.stdin, started)
                used = {
                    " ".join(each.cmdline()): (processor_s([each]) - before[each], peak_mb(each)) for each in before
                }
            _, alarms = box.communicate()
    assert (box.returncode, b"ALARM" in alarms, inserter.encoder.faults) == (0, False, []), alarms
    shown = [(word, at - started) for word, at in shown_words(inserter.encoder.pairs, stream.language)]
    return LiveResult(*delays_of(stream, shown), ready_s, used)


def settle(box):
    """Silence, until it has loaded its other topics."""
    used_s = 1
    while used_s > IDLE_SHARE:
        processes = [psutil.Process(box.pid), *psutil.Process(box.pid).children(recursive=True)]
        with suppress(psutil.NoSuchProcess):
            before_s = processor_s(processes)
            play(silence(0.96), box.stdin, time.monotonic())
            used_s = processor_s(processes) - before_s


def play(samples, pipe, started):
    for end in range(BLOCK_SAMPLES, len(samples) + 1, BLOCK_SAMPLES):
        time.sleep(max(started + end / RATE - time.monotonic(), 0))
        pipe.write(pcm(samples[end - BLOCK_SAMPLES : end]))
        pipe.flush()


def processor_s(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def peak_mb(process):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) * 1024 / 1e6


def shown_words(pairs, language):
    """Each word of the captions, and when the last byte of its last letter arrived."""
    screen, text, times, wire_free = Screen(), "", [], 0.0
    for received in pairs:
        wire_free = max(wire_free, received.received_s) + PAIR_ON_THE_WIRE_S
        screen.receive(received.pair)
        before, text = text, " ".join(screen.history + screen.rows[-1:])
        unchanged = Prefix.similarity(before, text)
        times[unchanged:] = [wire_free] * (len(text) - unchanged)
    return timed_words(text, times, language)


def timed_words(text, times, language):
    """`times` has an entry for each character."""
    tokens = re.finditer(r"\S*[\w%]", text)
    return [(word, times[token.end() - 1]) for token in tokens for word in plain_words(token[0], language)]


def delays_of(stream, shown):
    spoken, ends = [], []
    for text, clip, (start, _) in zip(stream.texts, stream.clips, stream.spans, strict=True):
        words = plain_words(text, stream.language)
        found = word_ends(clip, words, stream.language)
        spoken += words
        ends += [start + at for at in found] if found else [None] * len(words)
    delays, lost = [], 0
    for run in Levenshtein.opcodes(spoken, [word for word, _ in shown]):
        for offset, end in enumerate(ends[run.src_start : run.src_end]):
            if end is not None:
                lost += run.tag == "delete"
                showing = min(run.dest_start + (0 if run.tag == "delete" else offset), len(shown) - 1)
                delays.append(max(shown[showing][1] - end, 0))
    return np.array(delays).tolist(), lost, ends.count(None)
