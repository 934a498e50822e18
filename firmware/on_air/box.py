"""Opens the box's parts in order, runs them, and releases them whatever happens."""

import logging
import signal
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from firmware.audio.address import kind_of
from firmware.audio.headset import Headset
from firmware.audio.sources import open_audio
from firmware.control.gamepad import GamepadReader
from firmware.control.socket import ControlServer
from firmware.errors import BoxError
from firmware.on_air.decoder_process import DecoderProcess
from firmware.on_air.desk import Desk
from firmware.on_air.feed import Feed
from firmware.on_air.loop import LiveLoop
from firmware.on_air.parts import Bell, Parts
from firmware.on_air.stop import Stop
from firmware.outputs.devices import open_device
from firmware.outputs.outputs import Outputs
from firmware.recognition import recogniser_maker
from firmware.settings import Settings
from firmware.store import resume
from firmware.store.home import RESUME, TAKEN
from firmware.store.keeper import Keeper
from firmware.supervision import systemd
from firmware.supervision.alarms import Alarms, Change
from firmware.supervision.clock import Clock
from firmware.supervision.senders import senders
from firmware.supervision.surroundings import Surroundings
from hw.panel.driver import Panel

log = logging.getLogger(__name__)


def run_box(load: Callable[[], Settings], config: Path | None, home: Path, *, resume_air: bool = True) -> bool:
    """Return whether the audio ran to its end, rather than being stopped by a signal."""
    with ExitStack() as stack:
        stop = stack.enter_context(Stop())
        box = _open(stack, load, config, home, resume_air)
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
    return not stop.is_set()


def _open(stack: ExitStack, load: Callable[[], Settings], config: Path | None, home: Path, resume_air: bool) -> Parts:
    settings, bell = load(), Bell()
    blocks, capture = open_audio(settings.audio, settings.audio_channel)
    if not settings.all_outputs and (settings.on_air or settings.schedule.slots):
        raise BoxError("There is no inserter to go on air with. Give --inserter PORT.")
    if capture:
        stack.callback(capture.close)
    else:  # a live box waits for its devices, but a job with an end reports a wrong port at once
        for output in settings.all_outputs:
            open_device(output).close()
    panel = stack.enter_context(closing(Panel(settings.panel))) if settings.panel else None
    decoder = stack.enter_context(closing(DecoderProcess(recogniser_maker(settings, home, is_live=True))))
    while not decoder.is_idle:
        decoder.exchange(wait_s=0.5)

    clock = Clock(has_battery=settings.schedule.clock_has_battery)
    control = _open_control(stack, home, bell)
    resumed = resume.load(home / RESUME, clock.unix_at(clock.monotonic())) if control else resume.Resume()
    if resumed.air and not resume_air:
        ordered = resumed.air.model_copy(update={"wanted": settings.on_air, "reason": "settings"})
        resumed = resumed.model_copy(update={"air": ordered})
    keeper = stack.enter_context(closing(Keeper(home, clock)))
    keeper.start()
    gamepad = GamepadReader(settings.gamepad.layout, bell.ring)
    headset = stack.enter_context(closing(Headset(settings.headset))) if settings.headset else None
    far_away = [stack.enter_context(closing(sender)) for sender in senders(settings.alarms, settings.name)]
    outputs = stack.enter_context(closing(Outputs(settings.all_outputs, keeper.log, home / TAKEN)))
    return Parts(
        bell=bell,
        clock=clock,
        feed=Feed(blocks, kind_of(settings.audio), bell.ring),
        capture=capture,
        decoder=decoder,
        desk=Desk(settings, resumed, outputs, keeper.log.event, decoder.stock.topics),
        outputs=outputs,
        keeper=keeper,
        alarms=Alarms([partial(_tell_nearby, keeper, gamepad, headset), *far_away]),
        surroundings=stack.enter_context(closing(Surroundings(clock, settings, config, load))),
        gamepad=gamepad,
        headset=headset,
        panel=panel,
        control=control,
    )


def _open_control(stack: ExitStack, home: Path, bell: Bell) -> ControlServer | None:
    try:
        return stack.enter_context(closing(ControlServer(home, bell.ring)))
    except OSError as error:
        cause = "another box has it; set CAPTIONBOX_HOME" if isinstance(error, BlockingIOError) else error.strerror
        log.warning("This box takes no commands and resumes nothing: it cannot use %s (%s).", home, cause)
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
        where = ", ".join(f"{each.captions.channel} through {each.inserter}" for each in desk.settings.all_outputs)
        log.warning("Ready, on air on %s.", where)
    else:
        log.warning("Ready, off air: words show here only. Add --on-air, or run 'captionbox do on-air'.")
    if desk.muted:
        log.warning("The microphone is muted, as it was when the box stopped. Run 'captionbox do mute:off'.")
    desk.advance([], 0, box.clock.monotonic())
    systemd.notify("READY=1")
