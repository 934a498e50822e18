"""One sync. Each step is whole or not at all, so it may be killed at any moment: that is also how it yields the box."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from firmware.errors import BoxError
from firmware.settings import Settings
from firmware.store.home import SETTINGS, SYNC, made_home
from firmware.supervision.clock import Clock
from firmware.sync import assembly, firmware, uploads, words
from firmware.sync.installer import ON_AIR, Installer
from firmware.sync.membership import joined, save, sync_state
from firmware.sync.messages import DICTIONARY, PLAN, Changes, Plan, voice_digest
from firmware.sync.report import is_busy
from firmware.sync.revocations import check_in
from firmware.sync.signed import Signed, fetched
from firmware.sync.sources import Mirror, Parsed, Server, Source, Stick
from firmware.unit.boot_file import saved_settings
from firmware.unit.places import ask_for
from firmware.voices import forgetting

LOOK_EVERY_S = 0.2


class Sync:
    def __init__(self, home: Path, settings: Settings, say: Callable[[str], None]) -> None:
        self._home, self._settings, self._say = made_home(home), settings, say
        self._member, self._state = joined(home), sync_state(home)
        self._installer = Installer(home, self._member.box or 0, settings.model)
        self._faults: list[str] = []
        self._has_an_update = False

    def with_server(self, *, only_sends: bool = False) -> None:
        """A step that fails does not stop the others. Only sending leaves the last sync's time and fault be."""
        with self._alone(keeps_faults=not only_sends), closing(Server(self._member)) as server:
            state, reply = self._state, check_in(self._home, server)
            if reply.epoch != state.epoch:
                state.epoch, state.aired_to, state.recorded_to = reply.epoch, 0, ""
            state.server_time, knows_who_is_forgotten = reply.now, False
            with self._step():
                for name, request in forgetting.requests(self._home):
                    server.send(f"voices/{voice_digest(name)}", method="DELETE")
                    request.unlink()
                signed, plan = self._plan(server, reply.now)
                if restored := [
                    each for each, at in (state.forgotten or {}).items() if plan.forgotten.get(each, 0) < at
                ]:
                    for digest in restored:  # a backup has brought them back
                        server.send(f"voices/{digest}", method="DELETE")
                    signed, plan = self._plan(server, reply.now)
                knows_who_is_forgotten = True
                if not only_sends:
                    self._install(signed, plan, [*([Mirror(reply.mirror)] if reply.mirror else []), server])
            with self._step():
                self._say(f"Dictionary: {words.exchange(self._home, server, reply.epoch)} entries changed.")
            with self._step():
                if (self._home / SETTINGS).exists():
                    server.send("settings", saved_settings(self._home / SETTINGS).encode())
            with self._step():
                self._say(f"Sent {uploads.send_text(self._home, server, state, self._save)} words that aired.")
                if self._settings.sync.send_audio and knows_who_is_forgotten:
                    agreed = self._settings.agreed_to_recording
                    self._say(f"Sent {uploads.send_audio(self._home, server, state, self._save, agreed)} recordings.")
            self._save() if only_sends else self._finish(reply.now)
            with suppress(BoxError):
                check_in(self._home, server)

    def with_stick(self, folder: Path) -> None:
        """Without a trusted clock, the latest time that the server told is all that the box knows."""
        with self._alone():
            stick, now = Stick(folder, self._member), max(self._state.server_time, Clock().trusted_unix_s() or 0)
            signed, plan = self._plan(stick, now)
            with self._step():
                self._install(signed, plan, [stick])
            listed = fetched(signed.target(DICTIONARY), assembly.files_folder(self._home), [stick])
            changed = words.take_from_stick(self._home, _parsed(Changes, listed))
            self._say(f"Dictionary: {changed} entries changed.")
            self._finish(now)

    def _plan(self, source: Source, now: float) -> tuple[Signed, Plan]:
        signed = Signed(self._home / SYNC / "metadata", self._member.root, source, now)
        plan = _parsed(Plan, fetched(signed.target(PLAN), assembly.files_folder(self._home), [source]))
        known = plan.forgotten if self._state.forgotten is None else self._state.forgotten
        for name in forgetting.everyone(self._home):
            if plan.forgotten.get(voice_digest(name), 0) > known.get(voice_digest(name), 0):
                forgetting.forget_here(self._home, name)
        self._state.forgotten = {
            each: max(known.get(each, 0), plan.forgotten.get(each, 0)) for each in known | plan.forgotten
        }
        self._save()
        return signed, plan

    def _install(self, signed: Signed, plan: Plan, sources: Sequence[Source]) -> None:
        failed = self._installer.install(signed, plan, sources)
        self._faults += [f"The profile {path} failed its trial, and is left out. Roll it back." for path in failed]
        self._say(f"The box has release {plan.release_for(self._member.box or 0)}.")
        if update := firmware.fetch(self._home, signed, plan, self._member.box or 0, sources):
            self._say(f"It is about to install {update.version}.")
            self._has_an_update = True

    @property
    def _fault(self) -> str:
        return " ".join(dict.fromkeys(self._faults))

    def _finish(self, now: float) -> None:
        self._state.fault = self._fault or None
        self._state.synced_at = self._state.synced_at if self._faults else now
        self._save()

    def _save(self) -> None:
        save(self._home, self._state)

    @contextmanager
    def _step(self) -> Iterator[None]:
        try:
            yield
        except BoxError as error:
            self._faults.append(str(error))

    @contextmanager
    def _alone(self, *, keeps_faults: bool = True) -> Iterator[None]:
        """Off air, and the only sync."""
        if is_busy(self._home):
            raise BoxError(ON_AIR)
        ended = threading.Event()
        try:
            with FileLock(self._home / SYNC / "lock", blocking=False):
                self._state = sync_state(self._home)
                threading.Thread(target=self._yield_to_the_air, args=(ended,), daemon=True).start()
                with self._step():
                    yield
                if self._has_an_update:  # last, since it ends with a reboot
                    ask_for("update")
                if self._faults:
                    if keeps_faults:
                        self._finish(0)
                    raise BoxError(self._fault)
        except Timeout as error:
            raise BoxError("Another sync is going on. Wait for it.") from error
        finally:
            ended.set()

    def _yield_to_the_air(self, ended: threading.Event) -> None:
        while not ended.wait(LOOK_EVERY_S):
            if is_busy(self._home):
                print(f"captionbox: {ON_AIR}", file=sys.stderr, flush=True)
                if self._installer.trial:
                    self._installer.trial.kill()
                os._exit(1)


def _parsed(kind: type[Parsed], path: Path) -> Parsed:
    try:
        return kind.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise BoxError("The server has signed a file that this box cannot read. Update captionbox.") from error
