"""The box with a microphone, a gamepad, a panel, an inserter and a webhook."""

import os
import socket
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import numpy as np
import psutil

from firmware.control.socket import ask
from hw.gamepad.simulator import SimulatedPad
from hw.inserter.simulator import SimulatedInserter
from tests.helpers import pairs_of, rows_shown, wait_until
from tests.rig.pins import Header
from tests.rig.pulse import Pulse
from tests.rig.webhook import Webhook
from tests.speech import RATE, load, prompts

LAUNCH = [sys.executable, "-m", "tests.rig.launch"]
SENTENCE = prompts("fr")["conf-onlyperson"]
PINS = {"on_air": 5, "break": 6, "lift": 13, "tally": 17, "fault": 27, "captions": 22, "heartbeat": 23}
SETTINGS = """lang = "fr"
audio = "pulse:microphone.monitor"
inserter = "{folder}/serial"
protocol = "{make}"
threads = 1
console = "{console}"
{extra}
[panel]
inputs = {{ on_air = 5, break = 6, lift = 13 }}
outputs = {{ tally = 17, fault = 27, captions = 22, heartbeat = 23 }}
[alarms]
webhook = "{webhook}"
"""


def room_noise(seconds):
    return np.random.default_rng(0).normal(0, 0.002, round(seconds * RATE)).astype(np.float32)


class Site:
    def __init__(self, extra="", make="evertz", console="off"):
        self._console = console
        self._extra, self._make = extra, make
        self.process, self.lines, self.notices = None, [], []

    def __enter__(self):
        self.stack = ExitStack()
        self.folder = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.home, self.config = self.folder / "home", self.folder / "box.toml"
        self.home.mkdir()
        self.header, self.webhook = Header(self.folder / "pins"), self.stack.enter_context(Webhook())
        self.pulse = self.stack.enter_context(Pulse())
        self.inserter = self.pad = None
        self.stack.callback(lambda: [each.__exit__() for each in (self.inserter, self.pad) if each])
        self.plug_microphone()
        self.plug_inserter()
        self.plug_pad()
        self.configure(self._extra)
        self._systemd = self.stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        self._systemd.bind(str(self.folder / "notify"))
        threading.Thread(target=self._hear_notices, daemon=True).start()
        places = {"RIG": self.folder, "CAPTIONBOX_HOME": self.home, "NOTIFY_SOCKET": self.folder / "notify"}
        self.env = os.environ | self.pulse.environment | {name: str(path) for name, path in places.items()}
        return self

    def __exit__(self, failure, *_):
        if failure:
            print(*self.lines, sep="\n")
        self.stop()
        self.stack.close()

    def configure(self, extra):
        self.config.write_text(
            SETTINGS.format(
                folder=self.folder, make=self._make, extra=extra, console=self._console, webhook=self.webhook.url
            )
        )

    def start(self, *flags, **environment):
        first = len(self.lines)
        self.process = subprocess.Popen(
            [*LAUNCH, "run", "--config", self.config, *flags],
            env=self.env | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        threading.Thread(target=self.lines.extend, args=(map(str.strip, self.process.stderr),), daemon=True).start()
        wait_until(lambda: self.process.poll() is not None or any("Ready" in line for line in self.lines[first:]))
        assert self.process.poll() is None, self.lines
        return self

    def stop(self):
        if self.process:
            self.process.terminate()
            return self.process.wait(30)
        return None

    def command(self, *arguments):
        return subprocess.run(
            [*LAUNCH, *map(str, arguments)], env=self.env, capture_output=True, text=True, timeout=120
        )

    def ask(self, action=None):
        return ask(self.home, action)

    def plug_microphone(self):
        self.pulse.plug("microphone", rate=44_100)
        self.pulse.play("microphone", room_noise(10), times=1000)

    def plug_inserter(self):
        self.inserter = SimulatedInserter(self._make).__enter__()
        (self.folder / "serial").symlink_to(self.inserter.port)

    def pull_inserter(self):
        (self.folder / "serial").unlink()
        self.inserter = self.inserter.__exit__()

    def plug_pad(self, node="event3", make="xbox"):
        self.pad = SimulatedPad(self.folder / node, make).__enter__()

    def pull_pad(self):
        self.pad = self.pad.__exit__()

    def speak(self, times=1):
        return self.pulse.play("microphone", np.concatenate([load(SENTENCE.path) / 2, np.zeros(RATE // 4)]), times)

    def contact(self, name, closed):
        self.header.grounded[PINS[name]] = closed

    def level(self, name):
        return self.header.levels[PINS[name]]

    def is_beating(self):
        before = self.header.edges[PINS["heartbeat"]]
        time.sleep(0.5)
        return self.header.edges[PINS["heartbeat"]] != before

    @property
    def text(self):
        return " ".join(rows_shown(pairs_of(self.inserter)))

    @property
    def children(self):
        return psutil.Process(self.process.pid).children()

    def child(self, name):
        return next(child for child in self.children if name in " ".join(child.cmdline()))

    def logged(self, query):
        with closing(sqlite3.connect(self.home / "as-aired.sqlite3")) as connection:
            return connection.execute(query).fetchall()

    def alarm_at(self, kind, state, since_s):
        """When the webhook was told."""

        def times():
            wanted = [post for post in self.webhook.posts if post["alarm"].startswith(kind) and post["state"] == state]
            return [post["received_s"] for post in wanted if post["received_s"] > since_s]

        wait_until(times, 40)
        return times()[0]

    def _hear_notices(self):
        with suppress(OSError):
            while notice := self._systemd.recv(100).decode():
                self.notices += [notice] * (notice not in self.notices[-1:])
