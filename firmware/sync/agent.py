"""`python -m firmware.sync.agent HOME CONFIG FLAGS`: reports every minute, carries out orders, and starts each sync.

The box starts it, and it ends when its standard input does. It only ever connects outward.
"""

import json
import math
import os
import select
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from firmware.console.diagnosis import support_bundle
from firmware.control.socket import ask
from firmware.errors import BoxError
from firmware.settings import Settings, load_settings
from firmware.settings_edits import with_changes, write_settings
from firmware.store.home import INVITATION
from firmware.sync import schedule
from firmware.sync.joining import join_as_invited
from firmware.sync.membership import joined, save, sync_state
from firmware.sync.messages import REPORT_EVERY_S, Answer, Order
from firmware.sync.report import is_busy
from firmware.sync.revocations import check_in
from firmware.sync.sources import Server
from firmware.sync.uploads import has_unsent
from firmware.unit.places import set_bench_alarm

OWN_DECISIONS = ("agreed_to_recording", "sync.send_audio")  # a person's consent is not given from afar


class Agent:
    def __init__(self, home: Path, config: Path, flags: Mapping[str, Any]) -> None:
        self._home, self._config, self._flags = home, config, flags
        self._sync: subprocess.Popen[bytes] | None = None
        self._idle_since_s, self._is_asked = time.monotonic(), False
        self._tried_s = self._sent_s = -math.inf

    def turn(self) -> None:
        self._join()
        member, now_s, is_on_air = joined(self._home), time.monotonic(), is_busy(self._home)
        self._idle_since_s = now_s if is_on_air else self._idle_since_s
        with closing(Server(member)) as server:
            reply = check_in(self._home, server)
            for order in reply.orders:
                outcome = "Done."
                try:
                    self._carry_out(order, server)
                except (BoxError, OSError) as error:
                    outcome = str(error)[:1000]
                server.send(f"orders/{order.id}", Answer(outcome=outcome))
                if order.kind == "restart" and outcome == "Done.":  # after the answer, or it would be ordered for ever
                    ask(self._home, "restart")
        if is_on_air or (self._sync and self._sync.poll() is None):
            return
        settings, state, idle_s = self._settings(), sync_state(self._home), now_s - self._idle_since_s
        times = state.synced_at, idle_s, now_s - self._tried_s
        if self._is_asked or schedule.is_due(settings.sync, member.box or 0, reply.now, *times):
            self._tried_s, self._is_asked = now_s, False
            self._start_sync(settings)
        elif min(idle_s, now_s - self._sent_s) >= schedule.SETTLING_S and has_unsent(self._home, state):
            self._sent_s = now_s  # the server's night comes before the nightly sync, and must have the day's text
            self._start_sync(settings, "--send-only")

    def _start_sync(self, settings: Settings, *flags: str) -> None:
        model = [f"--model={settings.model}"] * bool(settings.model)
        self._sync = subprocess.Popen(
            [sys.executable, "-m", "firmware", "sync", "--config", str(self._config), *model, *flags],
            env=os.environ | {"CAPTIONBOX_HOME": str(self._home)},
            stdout=subprocess.DEVNULL,
            stdin=subprocess.DEVNULL,
        )

    def _join(self) -> None:
        """Until it has joined, the console is the only place that can say why not."""
        if not (self._home / INVITATION).exists():
            return
        fault = None
        try:
            join_as_invited(self._home, self._settings().name)
        except BoxError as error:
            fault = str(error)
        if (state := sync_state(self._home)).fault != fault:
            save(self._home, state.model_copy(update={"fault": fault}))

    def _carry_out(self, order: Order, server: Server) -> None:
        if order.kind == "settings":
            write_settings(self._config, with_changes(self._config, order.text, OWN_DECISIONS), self._flags)
        elif order.kind == "bundle":
            settings = None
            with suppress(BoxError):
                settings = self._settings()
            server.send("bundle", support_bundle(self._home, ask(self._home), settings))
        elif order.kind == "sync":
            self._is_asked = True
        elif order.kind == "waive":
            set_bench_alarm(self._home, None)
        elif order.kind != "restart":
            raise BoxError(f"This box does not know the order '{order.kind}'. Update it.")
        elif is_busy(self._home):
            raise BoxError("The box is on air, so it did not restart. Ask again later.")
        else:
            self._settings()  # with a spoilt file, it would not come back

    def _settings(self) -> Settings:
        return load_settings(self._config, **self._flags)


def main(home: str, config: str, flags: str) -> None:
    agent = Agent(Path(home), Path(config), json.loads(flags))
    while True:
        started_s = time.monotonic()
        with suppress(BoxError, OSError):  # the server raises the alarm, since it is the one that notices silence
            agent.turn()
        if select.select([sys.stdin], [], [], max(started_s + REPORT_EVERY_S - time.monotonic(), 1))[0]:
            return


if __name__ == "__main__":
    main(*sys.argv[1:])
