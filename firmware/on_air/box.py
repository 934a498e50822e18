"""Opens the box's parts in order, runs them, and releases them whatever happens."""

import logging
import signal
from collections.abc import Mapping
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any, Literal

from firmware.audio.address import kind_of
from firmware.audio.headset import Headset
from firmware.audio.sources import open_audio
from firmware.control.gamepad import GamepadReader
from firmware.control.socket import ControlServer, is_running
from firmware.errors import BoxError
from firmware.on_air.agent_link import AgentLink
from firmware.on_air.console_link import ConsoleLink
from firmware.on_air.decoder_process import DecoderProcess
from firmware.on_air.desk import Desk
from firmware.on_air.feed import Feed
from firmware.on_air.loop import LiveLoop
from firmware.on_air.parts import Bell, Parts
from firmware.on_air.stop import Stop
from firmware.outputs.devices import open_device
from firmware.outputs.outputs import Outputs
from firmware.recognition import recogniser_maker
from firmware.settings import Settings, load_settings
from firmware.store import resume, sets
from firmware.store.console import has_accounts
from firmware.store.home import RESUME, TAKEN
from firmware.store.keeper import Keeper
from firmware.supervision import systemd
from firmware.supervision.alarms import Alarms, Change
from firmware.supervision.clock import Clock
from firmware.supervision.monitors import Monitors
from firmware.supervision.senders import senders
from firmware.supervision.surroundings import Surroundings
from firmware.team.network import Network
from firmware.team.team import Team
from hw.panel.driver import Panel

log = logging.getLogger(__name__)
Ending = Literal["ended", "stopped", "restart"]


def run_box(config: Path, flags: Mapping[str, Any], home: Path) -> Ending:
    """`flags` override the settings, where they are not None."""
    if is_running(home):  # before a second model is loaded, which could starve the first of memory
        raise _second_box(home)
    with ExitStack() as stack:
        stop = stack.enter_context(Stop())
        box = _open(stack, config, flags, home)
        stop.catch_signals()
        loop = LiveLoop(box)
        _announce(box)
        box.feed.start()
        try:
            loop.run(stop)
        finally:
            # A reboot sends SIGTERM, and a crash nothing: both resume. A person's Control-C does not.
            if box.feed.ended or stop.signal == signal.SIGINT:
                loop.forget()
        if box.control and not stop.failure:
            box.control.note_orderly_stop()
    return "stopped" if stop.is_set() else "restart" if loop.orders.wants_restart else "ended"


def _open(stack: ExitStack, config: Path, flags: Mapping[str, Any], home: Path) -> Parts:
    load = partial(load_settings, config, **flags)
    settings, bell = load(), Bell()
    blocks, capture = open_audio(settings.audio, settings.audio_channel)
    if not (settings.all_outputs or settings.streams or settings.console_address) and (
        settings.on_air or settings.schedule.slots
    ):
        raise BoxError(
            "There is no inserter to go on air with. Give --inserter PORT, or --console HOST:PORT for screens."
        )
    if capture:
        stack.callback(capture.close)
    elif kind_of(settings.audio) != "none":  # a live box waits for its devices; a job with an end does not
        for output in settings.all_outputs:
            open_device(output).close()
    panel = stack.enter_context(closing(Panel(settings.panel))) if settings.panel else None
    make, hung_s = recogniser_maker(settings, home, is_live=True), settings.alarms.hung_decoder_s
    decoder = stack.enter_context(closing(DecoderProcess(make, hung_s, partial(sets.roll_back, home))))
    while not decoder.is_idle:
        decoder.exchange(wait_s=0.5)

    clock = Clock(has_battery=settings.schedule.clock_has_battery)
    control = _open_control(stack, home, bell)
    resumed = resume.load(home / RESUME, clock.unix_at(clock.monotonic())) if control else resume.Resume()
    if resumed.air and flags.get("on_air") is not None:
        ordered = resumed.air.model_copy(update={"wanted": settings.on_air, "reason": "settings", "latest_end_s": None})
        resumed = resumed.model_copy(update={"air": ordered})
    keeper = stack.enter_context(closing(Keeper(home, clock)))
    keeper.start()
    keeper.log.event("The box started.")
    stack.callback(keeper.log.event, "The box stopped.")
    gamepad = GamepadReader(settings.gamepad.layout, bell.ring)
    headset = stack.enter_context(closing(Headset(settings.headset))) if settings.headset else None
    far_away = [stack.enter_context(closing(sender)) for sender in senders(settings.alarms, settings.name)]
    monitors = Monitors(far_away, resumed.alarms)
    outputs = stack.enter_context(closing(Outputs(settings.all_outputs, keeper.log, home / TAKEN)))
    console = _open_console(stack, settings, home, config, flags, bell) if control else None
    if control:
        stack.enter_context(closing(AgentLink(home, config, flags)))
    if settings.console_address:
        outputs.add_screens(settings.captions)
    outputs.add_streams(settings.streams, settings.captions)
    team = Team(outputs, keeper.log, keeper.log.event, settings.name, own_is_programme=settings.source == "programme")
    team.now_s = clock.monotonic()
    if resumed.holder:
        team.host.wait_for(resumed.holder, clock.monotonic())
    has_partners = control and settings.partner_address != "off"
    team.links = network = Network(home, settings.name, settings.partner_address, bell.ring) if has_partners else None
    return Parts(
        home=home,
        bell=bell,
        clock=clock,
        feed=Feed(blocks, kind_of(settings.audio), bell.ring),
        capture=capture,
        decoder=decoder,
        desk=Desk(settings, resumed, team, keeper.log.event, decoder.stock.topics),
        outputs=outputs,
        keeper=keeper,
        alarms=Alarms([partial(_tell_nearby, keeper, gamepad, headset), monitors]),
        monitors=monitors,
        surroundings=stack.enter_context(closing(Surroundings(clock, settings, config, load, home))),
        gamepad=gamepad,
        headset=headset,
        panel=panel,
        control=control,
        team=team,
        network=network,
        console=console,
    )


def _open_control(stack: ExitStack, home: Path, bell: Bell) -> ControlServer | None:
    try:
        return stack.enter_context(closing(ControlServer(home, bell.ring)))
    except BlockingIOError as error:
        raise _second_box(home) from error
    except OSError as error:  # captions matter more than the disk
        log.warning("This box takes no commands and resumes nothing: it cannot use %s (%s).", home, error.strerror)
        return None


def _second_box(home: Path) -> BoxError:
    """It would release the first one's inserters, or write among its words."""
    return BoxError(f"A box is already running in {home}. Stop it, or give this one its own CAPTIONBOX_HOME.")


def _open_console(
    stack: ExitStack, settings: Settings, home: Path, config: Path, flags: Mapping[str, Any], bell: Bell
) -> ConsoleLink | None:
    if not (address := settings.console_address):
        return None
    try:
        return stack.enter_context(closing(ConsoleLink(address, settings, home, config, flags, bell.ring)))
    except (OSError, BoxError) as error:  # captions do not depend on it
        log.warning("There is no console on port %s: %s", address[1], getattr(error, "strerror", None) or error)
        return None


def _tell_nearby(keeper: Keeper, gamepad: GamepadReader, headset: Headset | None, change: Change) -> None:
    log.warning("%s", change)
    keeper.log.event(str(change))
    if headset and (change.raised or not change.is_warning):
        headset.sound(("warning" if change.is_warning else "alarm") if change.raised else "clear")
    if change.raised and not change.is_warning:
        gamepad.pads.rumble("alarm")


def _announce(box: Parts) -> None:
    desk = box.desk
    if box.panel:
        desk.follow(box.panel.contacts(box.clock.monotonic()))
    if desk.air.is_on and box.outputs.links:
        where = ", ".join(f"{link.channel} through {link.name}" for link in box.outputs.links)
        log.warning("Ready, on air on %s.", where)
    else:
        log.warning("Ready, off air: words show here only. Add --on-air, or run 'captionbox do on-air'.")
    if box.console and has_accounts(box.home):
        log.warning("The console is at %s", box.console.url)
    elif box.console:
        log.warning(
            "The console is at %s#setup=%s (this link makes its first account).",
            box.console.url,
            box.console.setup_code,
        )
    if desk.muted:
        log.warning("The microphone is muted, as it was when the box stopped. Run 'captionbox do mute:off'.")
    if box.control and box.control.follows_a_crash:
        box.alarms.update({"restart": "The box has started again after a crash or a power cut."}, box.clock.monotonic())
    desk.advance([], 0, box.clock.monotonic())
    systemd.notify("READY=1")
