"""How `captionbox status` and `captionbox do` reach a running box: a line of JSON each way, on a Unix socket.

It lies in the box's home, which only its own user may enter.
"""

import fcntl
import json
import os
import queue
import socket
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from firmware.errors import BoxError

NAME = "control.socket"
PATIENCE_S = 3.0
LONGEST_REQUEST = 1_000_000  # more than a command line holds, so that the box itself can say what is too long
Request = tuple[str | None, Future[dict[str, Any]]]  # an action, or None for the status alone


@contextmanager
def _address(home: Path) -> Iterator[str]:
    """Through the folder's descriptor, because a socket's path may not be longer than 107 bytes."""
    folder = os.open(home, os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{folder}/{NAME}"
    finally:
        os.close(folder)


class ControlServer:
    def __init__(self, home: Path, wake: Callable[[], None]) -> None:
        """Raises BlockingIOError if another box has this home."""
        self._path, self._wake, self._requests = home / NAME, wake, queue.SimpleQueue[Request]()
        self._lock, self._server = os.open(home, os.O_RDONLY), socket.socket(socket.AF_UNIX)
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self.follows_a_crash = self._path.exists()
            self._path.unlink(missing_ok=True)
            with _address(home) as address:
                self._server.bind(address)
            self._path.chmod(0o600)
        except OSError:
            self.close()
            raise
        self._server.listen()
        threading.Thread(target=self._serve, daemon=True).start()

    def take(self) -> list[Request]:
        """One whose caller has given up is not carried out."""
        waiting = [self._requests.get() for _ in range(self._requests.qsize())]
        return [(action, reply) for action, reply in waiting if reply.set_running_or_notify_cancel()]

    def note_orderly_stop(self) -> None:
        with suppress(OSError):
            self._path.unlink()

    def close(self) -> None:
        with suppress(OSError):
            self._server.shutdown(socket.SHUT_RDWR)
        self._server.close()
        os.close(self._lock)

    def _serve(self) -> None:
        with suppress(OSError):
            while True:
                with self._server.accept()[0] as client, suppress(OSError, ValueError, RecursionError):
                    self._answer(client)

    def _answer(self, client: socket.socket) -> None:
        client.settimeout(1)
        with client.makefile("rb") as lines:
            action = json.loads(lines.readline(LONGEST_REQUEST))
        reply = Future[dict[str, Any]]()
        self._requests.put((None if action is None else str(action), reply))
        self._wake()
        try:
            client.sendall(json.dumps(reply.result(PATIENCE_S)).encode())
        finally:
            reply.cancel()


def ask(home: Path, action: str | None = None) -> dict[str, Any]:
    """Return the box's status, after the action if there is one."""
    try:
        with socket.socket(socket.AF_UNIX) as box, _address(home) as address:
            box.settimeout(PATIENCE_S + 1)
            box.connect(address)
            box.sendall(json.dumps(action).encode() + b"\n")
            with box.makefile("rb") as lines:
                reply: dict[str, Any] = json.load(lines)
    except (FileNotFoundError, ConnectionRefusedError) as error:
        raise BoxError(f"No box is running in {home}. Start 'captionbox run', or set CAPTIONBOX_HOME.") from error
    except PermissionError as error:
        raise BoxError(f"The box in {home} belongs to another user. Run this as that user.") from error
    except (OSError, ValueError) as error:
        raise BoxError(f"The box in {home} does not answer. If it is not just starting, restart it.") from error
    if "refused" in reply:
        raise BoxError(reply["refused"])
    return reply


def is_running(home: Path) -> bool:
    with suppress(OSError), socket.socket(socket.AF_UNIX) as box, _address(home) as address:
        box.settimeout(PATIENCE_S)
        box.connect(address)
        return True
    return False
