import os
import re
import socket
from contextlib import suppress


def is_our_parent() -> bool:
    return "NOTIFY_SOCKET" in os.environ


def is_journal(descriptor: int) -> bool:
    with suppress(OSError):
        found = os.fstat(descriptor)
        return os.environ.get("JOURNAL_STREAM") == f"{found.st_dev}:{found.st_ino}"
    return False


def notify(state: str) -> None:
    """Tell systemd, if it started this process. It never waits."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK) as link, suppress(OSError):
            link.sendto(state.encode(), re.sub("^@", "\0", address))
