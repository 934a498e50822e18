"""A program that must keep writing. If it ends or falls silent, it is started again."""

import os
import select
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

RESTART_AFTER_S = 1.0
FIRST_BYTES_S = 8.0
STALL_S = 2.5


class Helper:
    def __init__(self, command: Sequence[str], on_line: Callable[[str], None] = lambda _: None) -> None:
        """`on_line` is given each line of its standard error."""
        self._command, self._on_line = command, on_line
        self._process: subprocess.Popen[bytes] | None = None
        self.is_closed = self.is_flowing = False
        self.last_line = ""  # before it last ended
        self.ended_well = False

    def run_once(self) -> Iterator[bytes]:
        """What it writes. Afterwards, wait a moment, so that a loop around this does not spin."""
        # In its own session, it is spared a Control-C, and it dies with this thread even after SIGKILL.
        with subprocess.Popen(
            ["setpriv", "--pdeathsig", "KILL", *self._command],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        ) as self._process:
            try:
                yield from self._output(self._process)
            finally:
                self.is_flowing = False
                with suppress(subprocess.TimeoutExpired):
                    self._process.wait(0.2)
                self._process.kill()
        self.ended_well = self._process.returncode == 0
        time.sleep(0 if self.is_closed else RESTART_AFTER_S)

    def say(self, line: str) -> None:
        """To its standard input, if it is listening."""
        if self.is_flowing and self._process and self._process.stdin:
            with suppress(OSError, ValueError):
                self._process.stdin.write(f"{line}\n".encode())

    def close(self) -> None:
        self.is_closed = True
        if self._process:
            self._process.kill()

    def _output(self, process: subprocess.Popen[bytes]) -> Iterator[bytes]:
        output, errors = (pipe.fileno() for pipe in (process.stdout, process.stderr) if pipe)
        open_pipes, unfinished, last_line, deadline = [output, errors], b"", "", time.monotonic() + FIRST_BYTES_S
        while open_pipes and not self.is_closed and (left_s := deadline - time.monotonic()) > 0:
            for pipe in select.select(open_pipes, [], [], left_s)[0]:
                if not (data := os.read(pipe, 1 << 14)):
                    open_pipes.remove(pipe)
                elif pipe == output:
                    self.is_flowing, self.last_line = True, ""
                    yield data
                    deadline = time.monotonic() + STALL_S
                else:
                    *lines, unfinished = (unfinished[-1000:] + data).split(b"\n")
                    for line in filter(None, lines):
                        self._on_line(last_line := line.decode(errors="replace").strip())
        self.last_line = "" if open_pipes else last_line
