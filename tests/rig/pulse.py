"""A private PulseAudio server, whose null sinks stand for sound cards."""

import os
import select
import subprocess
import tempfile
import threading
import time
from contextlib import suppress

import numpy as np

from tests.helpers import pcm, wait_until


class Pulse:
    def __enter__(self):
        self._folder, self._modules, self._players = tempfile.TemporaryDirectory(), {}, []
        folder = self._folder.name
        self.environment = {"PULSE_SERVER": f"unix:{folder}/socket", "PULSE_COOKIE": f"{folder}/cookie"}
        self._env = os.environ | self.environment | {"HOME": folder, "XDG_RUNTIME_DIR": folder}
        listen = f"module-native-protocol-unix auth-anonymous=1 socket={folder}/socket"
        command = ["pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", "--realtime=no", "-L", listen]
        self._server = subprocess.Popen(command, env=self._env, stderr=subprocess.DEVNULL)
        wait_until(lambda: subprocess.run(["pactl", "info"], env=self._env, capture_output=True).returncode == 0)
        return self

    def __exit__(self, *_):
        for process in [*self._players, self._server]:
            process.kill()
            process.wait()
        self._folder.cleanup()

    def plug(self, name, rate=48_000, channels=2):
        """Without `norewinds`, an idle null sink sleeps for two seconds at a time."""
        arguments = [f"sink_name={name}", f"rate={rate}", f"channels={channels}", "norewinds=1"]
        module = subprocess.check_output(["pactl", "load-module", "module-null-sink", *arguments], env=self._env)
        self._modules[name] = module.strip()

    def pull(self, name):
        self.hush()
        subprocess.run(["pactl", "unload-module", self._modules.pop(name)], env=self._env, check=True)

    def play(self, name, samples, times=1):
        """16 kHz; [samples] or [samples, channels]."""
        shape = ["--format=s16le", "--rate=16000", f"--channels={samples.shape[1] if samples.ndim > 1 else 1}"]
        command = ["pacat", "--device", name, "--latency-msec=200", *shape]
        player = subprocess.Popen(command, env=self._env, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)

        def feed():
            with suppress(OSError), player.stdin:
                for _ in range(times):
                    player.stdin.write(pcm(samples))

        threading.Thread(target=feed, daemon=True).start()
        self._players.append(player)
        return player

    def record(self, source):
        command = ["parec", "--device", source, "--latency-msec=10", "--format=s16le", "--rate=16000", "--channels=1"]
        self._players.append(subprocess.Popen(command, env=self._env, stdout=subprocess.PIPE, bufsize=0))
        return self._players[-1]

    def lags(self, first, second, count):
        """Seconds from each click on one source to the next click on another."""
        pipes, clicked_at = [self.record(source).stdout for source in (first, second)], None
        while count:
            for pipe in select.select(pipes, [], [])[0]:
                if np.abs(np.frombuffer(pipe.read(4096), "<i2")).max() > 5000:
                    if pipe is pipes[0]:
                        clicked_at = clicked_at or time.monotonic()
                    elif clicked_at:
                        yield time.monotonic() - clicked_at
                        clicked_at, count = None, count - 1

    def hush(self):
        for player in self._players:
            player.kill()
