"""Two hours of real speech through one `captionbox run`.

Between probes it is off air, where a pipe may run as fast as the decoder. Each probe is the same sentences,
on air and in real time.
"""

import os
import subprocess
import tempfile
import time
from itertools import cycle
from pathlib import Path

import numpy as np
import psutil

from firmware.control.socket import ask
from hw.inserter.simulator import SimulatedInserter
from tests.bench.live import delays_of, play, shown_words
from tests.bench.report import table, target
from tests.bench.streams import sources
from tests.helpers import CAPTIONBOX, pcm, wait_until
from tests.speech import silence

SOAK_S = 7200
PROBES = 4
PROBE_S = 20


def _probe(box, home, inserter, stream):
    box.stdin.write(pcm(silence(10)))  # more than the pipe and the box can hold
    wait_until(lambda: ask(home)["level_dbfs"] <= -100 and not ask(home)["backlog_s"])
    time.sleep(0.5)
    ask(home, "on-air")
    wait_until(lambda: inserter.encoder.field)
    seen, started = len(inserter.encoder.pairs), time.monotonic()
    play(np.concatenate([stream.samples, silence(1.5)]), box.stdin, started)
    ask(home, "off-air")
    wait_until(lambda: not inserter.encoder.blocked_fields)
    shown = [(word, at - started) for word, at in shown_words(inserter.encoder.pairs[seen:], "fr")]
    processes = [psutil.Process(box.pid), *psutil.Process(box.pid).children()]
    return np.mean(delays_of(stream, shown)[0]), sum(process.memory_info().rss for process in processes) / 1e6


def report(options):
    clips = cycle([clip for name, stream in sources().items() if name.startswith("fr") for clip in stream.clips])
    probe, found = sources()["fr Canadian voice"].first(PROBE_S), []
    with SimulatedInserter() as inserter, tempfile.TemporaryDirectory() as home:
        flags = ["--lang=fr", "--audio=-", "--inserter", inserter.port, "--threads=2", "--delay", options.delay]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        with subprocess.Popen([*CAPTIONBOX, "run", *flags], env=os.environ | {"CAPTIONBOX_HOME": home}, **pipes) as box:
            box.stderr.readline()
            heard_s = 0
            for until_s in np.linspace(60, SOAK_S, PROBES):
                while heard_s < until_s:
                    box.stdin.write(pcm(clip := next(clips)))
                    heard_s += len(clip) / 16_000
                found.append((heard_s, *_probe(box, Path(home), inserter, probe)))
            _, said = box.communicate()
    assert (box.returncode, b"decoder" in said, inserter.encoder.faults) == (0, False, []), said
    rows = [[f"{heard_s / 60:.0f}", f"{delay_s:.2f}", f"{memory_mb:.0f}"] for heard_s, delay_s, memory_mb in found]
    table("Soak", ["Minutes heard", "Mean delay, s", "Memory, MB"], rows)
    target("Delay after two hours, against that at the start", found[-1][1] / found[0][1], 1.1, 2)
    target("Memory after two hours, against that at the start", found[-1][2] / found[0][2], 1.02, 3)
