"""Carries out what the gamepad, a command, the console or a partner asks for."""

import base64
from collections import defaultdict
from contextlib import suppress
from typing import Any

import numpy as np

from decoder_core.network.sizes import Floats
from firmware.audio.pcm import samples_of
from firmware.control import actions
from firmware.control.pad_map import PadMap
from firmware.errors import BoxError
from firmware.on_air import health
from firmware.on_air.parts import Parts
from firmware.on_air.script_loader import ScriptLoader
from firmware.team.floor import BROWSER, OWN
from firmware.team.team import Person
from firmware.unit.places import ask_for


class Orders:
    def __init__(self, box: Parts) -> None:
        self._box = box
        self.follow_settings()
        self._scripts = ScriptLoader(box.home)
        self._browser_audio: defaultdict[str, list[Floats]] = defaultdict(list)
        self.wants_restart = self.console_listens = False
        self._pair_is_held = True  # so that a stuck button opens no window for pairing

    def follow_settings(self) -> None:
        settings = self._box.desk.settings
        self._pad_map = PadMap(settings.gamepad, list(settings.style.macros))

    def obey(self, now_s: float) -> None:
        box = self._box
        if box.panel:
            box.desk.follow(contacts := box.panel.contacts(now_s))
            was_held, self._pair_is_held = self._pair_is_held, contacts.get("pair", False)
            if self._pair_is_held and not was_held:
                with suppress(BoxError, OSError):
                    ask_for("pair")
        for press in box.gamepad.take():
            if action := self._pad_map.action(*press):
                try:
                    self._act(action, "gamepad", OWN, now_s)
                    box.gamepad.pads.rumble("muted" if action.startswith("mute") and box.desk.muted else "done")
                except BoxError:
                    box.gamepad.pads.rumble("refused")
        for action, reply in box.control.take() if box.control else []:
            reply.set_result(self._answer(action, "command", OWN, now_s))
        for message in box.console.take() if box.console else []:
            self._from_console(message, now_s)
        box.desk.follow_script(*self._scripts.fetch(box.desk.script))

    def hear_partners(self, now_s: float) -> None:
        box = self._box
        box.outputs.reserved = box.network.reserved if box.network else ()
        for event in box.network.take() if box.network else []:
            box.team.receive(*event)
            while box.team.orders:
                with suppress(BoxError):  # a host with nothing to air on
                    box.desk.act(box.team.orders.popleft(), "partner", now_s)
                box.desk.advance([], box.decoder.settled_s, now_s)

    def browser_audio(self) -> dict[str, Floats]:
        """What each browser's microphone has sent since the last call."""
        arrived, self._browser_audio = self._browser_audio, defaultdict(list)
        seats = [seat for seat in self._box.team.people if seat != OWN]
        return {seat: np.concatenate([np.zeros(0, np.float32), *arrived[seat]]) for seat in seats}

    def _answer(self, action: str | None, source: str, seat: str, now_s: float) -> dict[str, Any]:
        try:
            if action == "restart" and source == "command":
                if self._box.desk.is_on_air:
                    raise BoxError("The box is on air. Go off air to restart it.")
                self.wants_restart = True
            elif action is not None:
                self._act(actions.check(action), source, seat, now_s)
                self._box.desk.advance([], self._box.decoder.settled_s, now_s)
            next_slot = self._box.desk.settings.schedule.next_slot(self._box.clock.unix_at(now_s))
            return health.status(self._box) | {"next_slot": next_slot}
        except ValueError as error:
            return {"refused": f"Cannot do that: {error}."}
        except BoxError as error:
            return {"refused": str(error)}

    def _act(self, action: str, source: str, seat: str, now_s: float) -> None:
        box, (name, argument) = self._box, actions.parts(action)
        if name == "on-air" and source in ("gamepad", "console") and box.desk.is_practising:
            raise BoxError("This is a practice, so the outputs are disconnected. End it first.")
        if name == "inserter":
            if box.desk.is_on_air:
                raise BoxError("Go off air to change the inserter.")
            box.outputs.choose(argument)
        elif not box.team.order(action, seat):
            box.desk.act(action, source, now_s)

    def _from_console(self, message: dict[str, Any], now_s: float) -> None:
        box = self._box
        match message["kind"]:
            case "action" if box.console:
                answer = self._answer(message["action"], message["source"], message["seat"], now_s)
                box.console.tell("answer", number=message["number"], answer=answer)
            case "seat":
                box.team.seat(message["seat"], Person(*message["person"]) if message["person"] else None)
            case "voice":
                self._browser_audio[message["seat"]].append(samples_of(base64.b64decode(message["data"])))
            case "listening":
                self.console_listens = message["wanted"]
            case "event":
                box.team.is_private = message["is_open"]
            case "restart":
                self.wants_restart = not box.desk.is_on_air
            case "gone":
                for seat in [seat for seat in box.team.people if seat.startswith(BROWSER)]:
                    box.team.seat(seat, None)
                name = box.team.people[OWN].name  # consent that was given in the console lasts only while it is open
                box.team.seat(OWN, Person(name, name in box.desk.settings.agreed_to_recording))
