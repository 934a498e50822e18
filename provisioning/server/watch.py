"""What the server does by itself: it notices silence, keeps its signatures fresh, and starts each night."""

import logging
import subprocess
import sys
import time
from contextlib import suppress
from datetime import datetime, timedelta
from http.client import HTTPException

from sqlalchemy import func, select, update

from firmware.errors import BoxError
from firmware.supervision.alarms import Change
from firmware.supervision.senders import post
from provisioning.server.boxes import SILENT_AFTER_S, is_silent
from provisioning.server.fleet import Fleet, Record
from provisioning.server.releases import Publisher
from provisioning.server.tables import boxes, nights

SIGN_EVERY_S = 86_400
TRY_NIGHT_EVERY_S = 3600

log = logging.getLogger(__name__)


class Watch:
    def __init__(self, fleet: Fleet) -> None:
        self._fleet, self._started, self._tried_night = fleet, time.time(), 0.0
        self.night: subprocess.Popen[bytes] | None = None

    def turn(self, now: float) -> None:
        for organisation in self._fleet.organisations():
            self.keep_signed(organisation, now)
            if now - self._started > SILENT_AFTER_S:  # or the server's own absence would be blamed on every box
                self._notice_silence(organisation, now)
        if self._is_night_due(now) and not (self.night and self.night.poll() is None):
            self._tried_night = now
            self.night = subprocess.Popen(
                ["nice", sys.executable, "-m", "provisioning", "nightly"], stdin=subprocess.DEVNULL
            )

    def keep_signed(self, organisation: Record, now: float) -> None:
        publisher = Publisher(self._fleet, organisation.id)
        if abs(now - publisher.repository.signed_at) > SIGN_EVERY_S:
            publisher.publish()

    def _notice_silence(self, organisation: Record, now: float) -> None:
        with self._fleet.reading() as db:
            changed = [
                box
                for box in db.execute(select(boxes).filter_by(organisation=organisation.id))
                if box.silent != is_silent(box, now)
            ]
        webhooks = {name.lower(): url for name, url in self._fleet.settings.webhooks.items()}
        with suppress(OSError, HTTPException, UnicodeError):  # a webhook that fails is told again at the next turn
            for box in changed:
                change = Change(
                    "silence", "The box has stopped reporting. Check its power and its network.", not box.silent
                )
                if url := webhooks.get(organisation.name.lower()):
                    post(url, box.name, change, now)
                log.warning("%r: %s", box.name, change)
                with self._fleet.writing() as db:
                    db.execute(update(boxes).filter_by(id=box.id).values(silent=change.raised))

    def _is_night_due(self, now: float) -> bool:
        """Also when the last was cut off, or the server was down at its hour."""
        if (at := self._fleet.settings.night_at) == "off" or now - self._tried_night < TRY_NIGHT_EVERY_S:
            return False
        due = datetime.combine(datetime.fromtimestamp(now), at.replace(tzinfo=None))
        due -= timedelta(days=due.timestamp() > now)
        last_ends = select(func.max(nights.c.ended)).group_by(nights.c.organisation)
        with suppress(BoxError), self._fleet.alone(), self._fleet.reading() as db:
            return min((each or 0 for each in db.scalars(last_ends)), default=self._started) < due.timestamp()
        return False
