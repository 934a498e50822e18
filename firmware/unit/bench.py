"""The bench test. It needs no keyboard or screen: each step waits until the technician has done what it asks."""

import string
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, nullcontext, suppress
from datetime import datetime
from functools import partial
from importlib import metadata
from pathlib import Path

from decoder_core.adapter.adapter import Language
from decoder_core.live.words import whole_words
from decoder_core.network.sizes import FRAME_SAMPLES, SAMPLE_RATE_HZ
from decoder_core.voices.targets import word_errors
from firmware.audio.files import first_seconds, read_audio
from firmware.audio.prompts import KNOWN, known_recording
from firmware.control.schedule import ScheduleSettings
from firmware.errors import BoxError
from firmware.outputs.settings import OutputSettings
from firmware.recognition import recogniser_maker
from firmware.settings import Settings
from firmware.sync.trial import MOST_WRONG
from firmware.unit import device_checks, system_checks
from firmware.unit.bench_report import BenchReport, SkippedError, last_report, save_report
from firmware.unit.checks import outcome
from firmware.unit.firmware_name import running
from firmware.unit.identity import serial_number
from firmware.unit.places import places, set_bench_alarm
from hw.gamepad.buttons import Button
from hw.gamepad.driver import Gamepads
from hw.inserter.errors import InserterError
from hw.inserter.port import NETWORK_ADDRESS, Port
from hw.panel import loopback
from hw.panel.driver import Lamp, Panel

SPEECH_S = 60  # long enough for a board with no fan to throttle
MOST_OF_REAL_TIME = 0.8
BUTTONS: tuple[Button, ...] = ("south", "east", "west", "north", "up", "down", "left", "right", "l1", "r1")
POLL = b"\x01S\r"  # harmless to an inserter, if one is there in the plug's place
LOOPED = (string.ascii_letters + string.digits + "{|}~").encode()  # every data bit, and both parities
ECHO_S = 1.5
LEAST_BATTERY_V = 2.4  # of a 3 V cell


class Bench:
    def __init__(self, settings: Settings, patience_s: float, say: Callable[[str], None]) -> None:
        self._settings, self._patience_s, self._say = settings, patience_s, say
        self._panel: Panel | None = None

    def run(self, home: Path) -> BenchReport:
        """The alarm is set first, so that a test that is cut short has not passed."""
        results = []
        set_bench_alarm(home, "The bench test was cut short. Run it again.")
        with ExitStack() as self._stack:
            for name, check in self._steps():
                results.append(outcome(name, check))
                self._say(str(results[-1]))
        own, last = running(), last_report(home)
        report = BenchReport(
            serial=serial_number(),
            name=self._settings.name,
            firmware=own.version if own else metadata.version("captionbox"),
            number=last.number + 1 if last else 1,
            at=datetime.now().astimezone(),
            checks=results,
        )
        save_report(home, report)
        failed = ", ".join(each.check for each in report.failures)
        set_bench_alarm(home, f"The bench test failed: {failed}. Mend that, and run it again." if failed else None)
        return report

    def _steps(self) -> Iterator[tuple[str, Callable[[], str]]]:
        settings = self._settings
        yield "pins", self._pins
        yield "relay", self._relay
        for output in settings.all_outputs:
            yield f"loopback {output.inserter}", partial(self._loopback, output)
        yield (
            "audio",
            partial(self._until, "audio", "Speak into the microphone.", partial(device_checks.check_audio, settings)),
        )
        yield "headset", partial(device_checks.check_headset, settings)
        yield "gamepad", self._gamepad
        yield "processor", self._processor
        yield "heat", partial(system_checks.check_heat, settings)
        yield "storage", partial(system_checks.check_storage, settings)
        yield "clock", partial(system_checks.check_clock, settings.model_copy(update={"schedule": ScheduleSettings()}))
        yield "clock battery", check_clock_battery
        for output in settings.all_outputs:
            yield f"test caption {output.inserter}", partial(self._test_caption, output)

    def _pins(self) -> str:
        if not self._settings.panel:
            raise SkippedError("No panel is set.")
        self._panel = self._stack.enter_context(closing(Panel(self._settings.panel)))
        return loopback.check_pins(self._panel, self._settings.panel)

    def _relay(self) -> str:
        if not (self._panel and self._settings.panel and "heartbeat" in self._settings.panel.outputs):
            raise SkippedError("No heartbeat pin is driven.")
        return loopback.check_relay(self._panel)

    def _loopback(self, output: OutputSettings) -> str:
        if NETWORK_ADDRESS.fullmatch(output.inserter) or "ttyACM" in str(Path(output.inserter).resolve()):
            raise SkippedError("It has no RS-232 port.")

        def is_echoed() -> str:
            if _echo(output, POLL) != POLL:
                raise BoxError("Nothing came back. Check the plug, the line driver and the wiring.")
            if (echo := _echo(output, LOOPED)) != LOOPED:
                raise BoxError(
                    f"{len(echo)} of {len(LOOPED)} bytes came back, not as sent. Check the plug and the wiring."
                )
            return f"{len(LOOPED)} bytes came back as they were sent."

        return self._until("captions", f"Fit the loopback plug on {output.inserter}.", is_echoed)

    def _test_caption(self, output: OutputSettings) -> str:
        def is_connected() -> str:
            if not NETWORK_ADDRESS.fullmatch(output.inserter) and _echo(output, POLL) == POLL:
                raise BoxError("The loopback plug is still fitted. Connect the inserter in its place.")
            return device_checks.check_inserter(output, on_air=False)

        self._until("captions", f"Connect the inserter to {output.inserter}.", is_connected)
        with self._panel.beating() if self._panel else nullcontext():
            return device_checks.check_inserter(output, on_air=True)

    def _gamepad(self) -> str:
        """A unit that captions a programme by itself needs none."""
        pads, unpressed = Gamepads(self._settings.gamepad.layout), list(BUTTONS)
        pads.scan()
        if not pads.names and self._settings.source == "programme":
            raise SkippedError("There is none.")

        def all_are_pressed() -> str:
            for press in pads.presses():
                if press.button in unpressed:
                    unpressed.remove(press.button)
                    pads.rumble("done")
            if unpressed:
                raise BoxError(
                    f"These never came: {', '.join(unpressed)}." if pads.names else "There is none. Wake it."
                )
            return f"{len(BUTTONS)} buttons of {', '.join(pads.names)} work."

        return self._until("ready", "Press the pad's four buttons, four arrows and two bumpers.", all_are_pressed, 0)

    def _processor(self) -> str:
        """In the blocks that a microphone gives: with more at once, the decoder would take longer and cheaper steps."""
        language: Language = "en" if self._settings.lang == "en" else "fr"
        speech = first_seconds(read_audio(known_recording(language)), SPEECH_S)
        times = round(SPEECH_S * SAMPLE_RATE_HZ / len(speech))
        recogniser, started, words = recogniser_maker(self._settings)(), time.monotonic(), []
        for at in [*range(0, len(speech), FRAME_SAMPLES)] * times:
            words += recogniser.push(speech[at : at + FRAME_SAMPLES])
        share = (time.monotonic() - started) * SAMPLE_RATE_HZ / (times * len(speech))
        heard = " ".join(word.text for word in whole_words(words + recogniser.finish()))
        count, errors = word_errors(" ".join([KNOWN[language]] * times), heard)
        if errors > MOST_WRONG * count:
            raise BoxError(f"{errors} of {count} known words were wrong. Write the card again, or replace the board.")
        if share > MOST_OF_REAL_TIME:
            raise BoxError(f'It needs {share:.0%} of real time. Check its fan and its power, or set delay = "long".')
        return f"It needed {share:.0%} of real time, with {errors} of {count} words wrong."

    def _until(self, lamp: Lamp, prompt: str, attempt: Callable[[], str], pause_s: float = 0.3) -> str:
        """The lamp is lit while it waits."""
        self._say(f"  {prompt}")
        deadline = time.monotonic() + self._patience_s
        self._light(lamp, True)
        try:
            while time.monotonic() < deadline:
                with suppress(BoxError, InserterError):
                    return attempt()
                time.sleep(pause_s)
            return attempt()
        finally:
            self._light(lamp, False)

    def _light(self, lamp: Lamp, is_lit: bool) -> None:
        if self._panel:
            self._panel.show({lamp: is_lit})


def check_clock_battery() -> str:
    """With a time server on the bench, nothing else would show that the unit will wake in the past at its site."""
    if not (sensor := places().root / "sys/class/rtc/rtc0/battery_voltage").exists():
        raise SkippedError("This board does not measure one.")
    if (volts := int(sensor.read_text()) / 1e6) < LEAST_BATTERY_V:
        raise BoxError(f"It has {volts:.1f} V, so the clock stops when the power goes. Fit a new one.")
    return f"{volts:.1f} V."


def _echo(output: OutputSettings, sent: bytes) -> bytes:
    with closing(Port(output.inserter, output.link.completed(output.protocol))) as port:
        port.write(sent)
        echo, deadline = b"", time.monotonic() + ECHO_S
        while len(echo := echo + port.read()) < len(sent) and time.monotonic() < deadline:
            time.sleep(0.02)
    return echo
