"""The live loop. Each turn takes what has arrived, and waits only for the decoder or the bell."""

import logging
import math
import threading
import time
from collections.abc import Sequence

import numpy as np

from decoder_core.live.words import Word
from firmware.on_air import health
from firmware.on_air.onlookers import Onlookers
from firmware.on_air.orders import Orders
from firmware.on_air.parts import Parts
from firmware.recognition import Wishes
from firmware.settings import LIVE
from firmware.store.resume import Resume
from firmware.supervision import systemd
from firmware.team.floor import OWN
from firmware.team.team import Person
from firmware.team.voices import Voices
from hw.inserter.errors import InserterError

TURN_S = 0.1  # at the longest: audio, words and buttons all ring the bell
FILE_TURN_S = 0.02  # but for a file, which is due by the clock
REVIEW_EVERY_S = 0.25
LONGEST_STOP_S = 3.0
READING_S = 2.0  # for the last words, before the screen is cleared for good
LONGEST_FAREWELL_S = 5.0  # for an inserter that is lost to come back
NOT_RELEASED = " It may still block the programme's own captions."

log = logging.getLogger(__name__)


class LiveLoop:
    def __init__(self, box: Parts) -> None:
        self._box, self._loaded = box, box.desk.settings
        self.orders, self._onlookers, self._voices = Orders(box), Onlookers(box), Voices()
        self._seat_respeaker()
        self._audio_at_s = box.clock.monotonic() + health.STALLED_S * bool(box.capture)  # a device needs time to open
        self._reviewed_at_s = -math.inf
        self._is_flushed, self._network = False, box.surroundings.network
        self._muted_voices: set[str] = set()

    def run(self, stop: threading.Event) -> None:
        """Return when the audio has ended or `stop` is set, and all that was heard has gone out."""
        box = self._box
        while not (box.feed.ended or stop.is_set() or self.orders.wants_restart):
            self.turn()
        box.decoder.flush()
        patience = time.monotonic() + LONGEST_STOP_S
        while not box.decoder.is_idle and not (stop.is_set() and time.monotonic() > patience):
            self.turn(listening=False)
        systemd.notify("STOPPING=1")  # only now, since systemd then allows 90 s, however far behind the decoder is
        box.desk.finish(0 if stop.is_set() else READING_S, time.monotonic())
        self._await_release()
        if box.feed.ended and box.feed.error:
            raise box.feed.error

    def turn(self, *, listening: bool = True) -> None:
        box = self._box
        box.bell.silence()
        now_s = box.clock.monotonic()
        box.team.now_s = now_s
        self.orders.hear_partners(now_s)
        if listening:
            self._listen(now_s)
            self.orders.obey(now_s)
        else:  # no more audio is expected, however long the decoder takes over the last
            self._audio_at_s = now_s
        self._advance([], now_s)
        self._onlookers.each_turn(console_listens=self.orders.console_listens)
        box.decoder.wishes = self._wishes()
        if words := box.decoder.exchange(
            FILE_TURN_S if box.feed.kind in ("file", "none") else TURN_S, box.bell.descriptor
        ):
            self._advance(words, box.clock.monotonic())
        if now_s - self._reviewed_at_s >= REVIEW_EVERY_S:
            self._reviewed_at_s = now_s
            self._review(now_s)
        self._beat(now_s)

    def _listen(self, now_s: float) -> None:
        box, team = self._box, self._box.team
        blocks = box.feed.take(now_s, hungry=box.decoder.is_idle and box.outputs.has_room)
        own, voice = np.concatenate([np.zeros(0, np.float32), *blocks]), self._voices.current
        self._onlookers.share_programme(own, console_listens=self.orders.console_listens)
        is_a_person = voice != OWN or not team.own_is_programme
        arrived = {OWN: own} | self.orders.browser_audio()
        if box.desk.muted and voice in arrived:
            arrived[voice] = np.zeros_like(arrived[voice])
        samples = self._voices.choose(arrived, team.voice, now_s, is_a_person=is_a_person)
        if self._voices.current != voice:  # each keeps their own mute
            self._muted_voices = self._muted_voices - {voice} | ({voice} if box.desk.muted else set())
            box.desk.muted = self._voices.current in self._muted_voices
        if len(samples):
            samples = box.desk.hear(samples, now_s)
            box.decoder.add(samples)
            self._onlookers.share_practice(samples)
            if voice == team.voice and (respeaker := health.recorded_voice(box)):
                box.keeper.recorder.add(respeaker, samples, now_s)
            self._audio_at_s, self._is_flushed = now_s, False
        elif voice == OWN and not box.feed.is_starved:
            self._audio_at_s = now_s
        elif not self._is_flushed and now_s - self._audio_at_s > health.STALLED_S:
            box.decoder.flush()
            self._is_flushed = True

    def _advance(self, words: Sequence[Word], now_s: float) -> None:
        desk = self._box.desk
        desk.add_cues(self._box.decoder.take_cues())
        desk.advance(words, self._box.decoder.settled_s, now_s)
        self._box.team.advance(
            desk.given_to_s, now_s, is_on_air=desk.is_on_air, muted=desk.muted, in_break=desk.air.in_break
        )

    def _wishes(self) -> Wishes:
        """`voice` in the settings stands for the box's own source, until someone else sits there."""
        box, settings, seat = self._box, self._box.desk.settings, self._voices.current
        voices = {place: person.name for place, person in box.team.people.items()}
        if box.team.own_is_programme or (settings.voice and voices[OWN] in (None, settings.respeaker)):
            voices[OWN] = settings.voice
        seated = tuple(dict.fromkeys(filter(None, [voices.get(seat), *voices.values()])))
        return Wishes(
            box.desk.language,
            box.desk.topic,
            voices.get(seat),
            seated,
            seat == OWN and box.team.own_is_programme,
            box.desk.is_on_air,
        )

    def _seat_respeaker(self) -> None:
        settings = self._box.desk.settings
        self._box.team.seat(OWN, Person(settings.respeaker, settings.respeaker in settings.agreed_to_recording))

    def _review(self, now_s: float) -> None:
        box, desk = self._box, self._box.desk
        if box.surroundings.settings is not self._loaded:
            self._adopt_settings()
        if box.surroundings.network != self._network and not desk.is_on_air and not box.outputs.is_live:
            self._network = box.surroundings.network
            box.decoder.renew()
        desk.known_topics = box.decoder.stock.topics
        if (unix_s := box.clock.trusted_unix_s()) is not None:
            desk.follow_schedule(unix_s, now_s)
        box.alarms.update(health.faults(box, now_s - self._audio_at_s, now_s), now_s)
        box.monitors.review(now_s)
        self._onlookers.review()
        if box.control:  # or it cannot use its home
            box.keeper.state = box.team.resumable(desk.state).model_copy(update={"alarms": box.monitors.uncleared})
        if box.outputs.guardian:
            box.outputs.guardian.keep_alive()
        if box.panel:
            box.panel.show(
                {
                    "ready": not box.decoder.fault,
                    "tally": box.outputs.is_live,
                    "captions": any(link.is_showing for link in box.outputs.links),
                    "audio": not desk.muted and desk.meter.quiet_for_s < 1 and "audio" not in box.alarms.standing,
                    "fault": box.alarms.has_fault,
                }
            )
        systemd.notify("WATCHDOG=1")

    def _beat(self, now_s: float) -> None:
        """Only while the box is using the video: at any other time the relay lets it go round the inserter."""
        if self._box.panel and self._box.outputs.is_live:
            self._box.panel.beat(now_s)

    def _adopt_settings(self) -> None:
        box, before, self._loaded = self._box, self._loaded, self._box.surroundings.settings
        changed = [name for name, value in self._loaded if value != getattr(before, name)]
        box.desk.adopt(box.desk.settings.model_copy(update={name: getattr(self._loaded, name) for name in LIVE}))
        self.orders.follow_settings()
        if {"respeaker", "agreed_to_recording"} & {*changed}:
            self._seat_respeaker()
        box.clock.has_battery = self._loaded.schedule.clock_has_battery
        changed += ["gamepad.layout"] * (self._loaded.gamepad.layout != before.gamepad.layout)
        if adopted := [name for name in changed if name in LIVE]:
            log.warning("Settings reloaded: %s.", ", ".join(adopted))
        if later := [name for name in changed if name not in LIVE]:
            log.warning("These settings change at the next start: %s.", ", ".join(later))

    def _await_release(self) -> None:
        lost_since: dict[object, float] = {}
        while waiting := [link for link in self._box.outputs.links if link.is_busy]:
            now_s = time.monotonic()
            lost_since = {link: now_s for link in waiting if link.fault and not link.is_live} | lost_since
            if all(now_s - lost_since.get(link, now_s) > LONGEST_FAREWELL_S and not link.is_live for link in waiting):
                unaired = "The last captions did not air. " * any(link.waiting_words for link in waiting)
                raise InserterError(
                    f"{unaired}{waiting[0].fault}{NOT_RELEASED * any(link.is_taken for link in waiting)}"
                )
            self._beat(now_s)
            systemd.notify("WATCHDOG=1")
            time.sleep(TURN_S)

    def forget(self) -> None:
        """The programme is over, so there is nothing to resume."""
        if self._box.control:
            self._box.keeper.state = Resume(alarms=self._box.monitors.uncleared)
