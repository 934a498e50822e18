"""Checks of what is plugged into the box."""

import threading
import time
from contextlib import ExitStack, closing, suppress
from typing import get_args

from decoder_core.live.words import Word
from decoder_core.network.sizes import SAMPLE_RATE_HZ
from firmware.audio.address import kind_of
from firmware.audio.capture import Capture
from firmware.audio.headset import Headset
from firmware.audio.meter import AUDIBLE_DBFS, Meter
from firmware.captions.items import Caption
from firmware.errors import BoxError
from firmware.outputs.devices import open_device
from firmware.outputs.release import Visit
from firmware.outputs.settings import OutputSettings
from firmware.settings import Settings
from firmware.unit.bench_report import SkippedError
from hw.gamepad.driver import Gamepads
from hw.panel.driver import Lamp, Panel
from hw.panel.pins import PanelError

LISTEN_S = 2
DEVICE_WAIT_S = 8
TEST_CAPTION = "Test captionbox : à Noël, où êtes-vous ?"


def check_audio(settings: Settings) -> str:
    if not settings.audio or kind_of(settings.audio) in ("file", "pipe", "none"):
        raise SkippedError("No device or stream is set. Give --audio NAME; a wrong name lists those that are here.")
    meter, heard = Meter(), 0
    with closing(Capture(settings.audio, settings.audio_channel)) as capture:
        (timer := threading.Timer(DEVICE_WAIT_S, capture.close)).start()
        for block in capture.blocks(once=True):
            meter.push(block)
            if (heard := heard + len(block)) >= LISTEN_S * SAMPLE_RATE_HZ:
                break
        timer.cancel()
    if heard < LISTEN_S * SAMPLE_RATE_HZ:
        raise BoxError(capture.why_silent)
    if meter.is_clipping or meter.level_dbfs < AUDIBLE_DBFS:
        advice = "It clips: turn it down" if meter.is_clipping else "Speak during the test, or turn it up"
        raise BoxError(f"It reached {meter.level_dbfs:.0f} dBFS. {advice}.")
    return f"It reached {meter.level_dbfs:.0f} dBFS, with {capture.overruns} overruns."


def check_headset(settings: Settings) -> str:
    if not settings.headset:
        raise SkippedError("None is set.")
    with closing(Headset(settings.headset)) as headset:
        while not (headset.is_playing or headset.fault):
            time.sleep(0.05)
        if headset.fault:
            raise BoxError(headset.fault)
        headset.sound("alarm")
        time.sleep(1)
    return "It played the alarm tone."


def check_gamepad(settings: Settings) -> str:
    pads = Gamepads(settings.gamepad.layout)
    pads.scan()
    if not pads.names:
        if settings.gamepad.model_fields_set:
            raise BoxError("There is none. Wake it, and add this user to the 'input' group.")
        raise SkippedError("There is none.")
    pads.rumble("muted")
    time.sleep(0.5)
    return f"{', '.join(pads.names)}."


def check_panel(settings: Settings) -> str:
    if not settings.panel:
        raise SkippedError("None is set.")
    with closing(Panel(settings.panel)) as panel:
        lamps: tuple[Lamp, ...] = get_args(Lamp)
        for lit in lamps:
            panel.show({lamp: lamp == lit for lamp in lamps})
            time.sleep(0.3)
        contacts = [f"{name} is {'closed' if closed else 'open'}" for name, closed in panel.contacts(0).items()]
    return f"{'; '.join(['Each light was lit in turn', *contacts])}."


def check_through_the_relay(settings: Settings, output: OutputSettings, on_air: bool) -> str:
    with ExitStack() as stack:
        if on_air and settings.panel:
            with suppress(PanelError):  # its own check has said so
                stack.enter_context(stack.enter_context(closing(Panel(settings.panel))).beating())
        return check_inserter(output, on_air)


def check_inserter(output: OutputSettings, on_air: bool) -> str:
    if not on_air:
        with closing(open_device(output)) as device:
            answers = device.probe()
        said = {True: "It answers", False: "Its port opens, but it does not answer", None: "Its port opens"}[answers]
        return f"{said}. Add --test-caption to put a caption on air."
    visit = Visit(output, [Caption(Word(TEST_CAPTION, 0, 0, 1, 0, "en"), origin_s=time.monotonic())], reading_s=2)
    if fault := visit.wait():
        raise BoxError(fault)
    return f"It was sent '{TEST_CAPTION}'{f', and {visit.proof}' if visit.proof else ''}. Check the picture."
