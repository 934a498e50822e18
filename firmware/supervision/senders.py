"""Alarms to a webhook and as SNMP traps. Each has a thread, so neither delays the box or the other."""

import base64
import json
import logging
import socket
import threading
import time
import urllib.request
from collections import deque
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from http.client import HTTPException
from urllib.parse import unquote_to_bytes, urlsplit

from firmware.supervision.alarms import Change
from firmware.supervision.settings import AlarmSettings

MOST_WAITING = 100  # past this the oldest are dropped
TIMEOUT_S = 3.0
RETRY_S = (1, 2, 5, 15, 60)
LAST_WAIT_S = 1.0
SEND_ERRORS = (OSError, HTTPException, UnicodeError)  # the last, from looking up a name that cannot be one

log = logging.getLogger(__name__)


class Sender:
    """Sends in order, and tries each again until it goes."""

    def __init__(self, name: str, send: Callable[[Change, float], None]) -> None:
        self.name, self.send = name, send
        self._waiting: deque[tuple[Change, float]] = deque(maxlen=MOST_WAITING)
        self._wake, self._idle = threading.Event(), threading.Event()
        threading.Thread(target=self._run, daemon=True).start()

    def __call__(self, change: Change) -> None:
        self._idle.clear()
        self._waiting.append((change, time.time()))
        self._wake.set()

    @property
    def has_sent_all(self) -> bool:
        return not self._waiting

    def close(self) -> None:
        if self._waiting or self._wake.is_set():
            self._idle.wait(LAST_WAIT_S)

    def _run(self) -> None:
        while self._wake.wait():
            self._wake.clear()
            failures = 0
            while self._waiting:
                first = self._waiting[0]
                try:
                    self.send(*first)
                except SEND_ERRORS as error:
                    if not failures:
                        log.warning("Cannot send alarms by %s (%s). The box keeps trying.", self.name, why(error))
                    time.sleep(RETRY_S[min(failures, len(RETRY_S) - 1)])
                    failures += 1
                else:
                    failures = 0
                    if self._waiting[0] is first:
                        self._waiting.popleft()
            self._idle.set()


def why(error: Exception) -> str:
    """Never the URL, which is a secret."""
    reason = getattr(error, "reason", error)
    return str(getattr(error, "code", None) or getattr(reason, "strerror", None) or type(reason).__name__)


def senders(settings: AlarmSettings, box_name: str) -> list[Sender]:
    found = [Sender("webhook", partial(post, str(settings.webhook), box_name))] if settings.webhook else []
    return found + ([Sender("SNMP", partial(_trap, settings, box_name))] if settings.snmp_host else [])


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, *_: object, **__: object) -> None:
        """An alarm goes to the host that was named, or is an error."""


def post(url: str, box_name: str, change: Change, at: float) -> None:
    body = {
        "box": box_name,
        "alarm": change.kind,
        "state": "raised" if change.raised else "cleared",
        "severity": "warning" if change.is_warning else "fault",
        "at": datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds"),
        "text": f"{box_name}: {change}",
    }
    parts, headers = urlsplit(url), {"Content-Type": "application/json"}
    login, _, host = parts.netloc.rpartition("@")
    if login:  # urllib would take it for part of the host's name
        headers["Authorization"] = f"Basic {base64.b64encode(unquote_to_bytes(login)).decode()}"
    request = urllib.request.Request(parts._replace(netloc=host).geturl(), json.dumps(body).encode(), headers)
    urllib.request.build_opener(_NoRedirects).open(request, timeout=TIMEOUT_S).close()


def _trap(settings: AlarmSettings, box_name: str, change: Change, _at: float) -> None:
    from pyasn1.codec.ber import encoder  # these take 20 MB, and most boxes send no traps
    from pysnmp.proto.api import v2c

    root, trap, message = settings.snmp_oid, v2c.TrapPDU(), v2c.Message()
    v2c.apiTrapPDU.set_defaults(trap)
    (uptime_name, _), (trap_name, _) = v2c.apiTrapPDU.get_varbinds(trap)
    uptime = uptime_name, v2c.TimeTicks(int(100 * time.monotonic()) % 2**32)  # pysnmp's 0 says that we just restarted
    texts = enumerate([box_name, change.kind, change.message], 1)
    details = [(f"{root}.1.{number}", v2c.OctetString(text.encode(errors="replace"))) for number, text in texts]
    kind = v2c.ObjectIdentifier(f"{root}.0.{1 if change.raised else 2}")
    v2c.apiTrapPDU.set_varbinds(trap, [uptime, (trap_name, kind), *details])
    v2c.apiMessage.set_defaults(message)
    v2c.apiMessage.set_community(message, settings.snmp_community.get_secret_value().encode())
    v2c.apiMessage.set_pdu(message, trap)
    family, *_, address = socket.getaddrinfo(settings.snmp_host, settings.snmp_port, type=socket.SOCK_DGRAM)[0]
    with socket.socket(family, socket.SOCK_DGRAM) as link:
        link.sendto(encoder.encode(message), address)
