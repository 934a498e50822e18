"""The whole box on its simulated site: how soon it reacts, and what it costs besides the decoder."""

import random
import time
from contextlib import closing
from unittest.mock import patch

import numpy as np
import psutil
from evdev import ecodes

from firmware.audio.headset import Headset
from hw.sound.headset import HeadsetSettings
from tests.bench.live import PAIR_ON_THE_WIRE_S, peak_mb, processor_s
from tests.bench.report import table, target
from tests.helpers import wait_until
from tests.rig import faults
from tests.rig.pulse import Pulse
from tests.rig.site import Site
from tests.speech import RATE

PRESSES = 30
KILLS = 4
LOAD_S = 30
CLICKS = 8


def report_faults(_options):
    with Site('schedule.trust_clock = "battery"') as site:
        faults.start_on_air(site)
        times = {
            fault.__name__: faults.inflict(fault, site) for fault in faults.FAULTS if faults.can_inflict(fault, site)
        }
        site.ask("on-air")
        kills = [faults.kill_and_restart(site, random.Random(seed).uniform(1, 4)) for seed in range(KILLS)]
    released_s, restart_s, unlogged_s = np.max(kills, axis=0)
    rows = [[name.replace("_", " "), f"{alarm_s:.1f}", f"{back_s:.1f}"] for name, (alarm_s, back_s) in times.items()]
    rows.append([f"SIGKILL, worst of {KILLS}", f"released in {released_s:.1f}", f"{restart_s:.1f}"])
    table("Faults", ["Fault", "To the webhook, s", "From its end to captions, s"], rows)
    target("Slowest alarm, s", max(alarm_s for alarm_s, _ in times.values()), 5)
    target("Slowest return of captions, s", max(restart_s, *(back_s for _, back_s in times.values())), 10)
    target("Log lost to SIGKILL, s", unlogged_s, 1)


def _press_delays(site):
    for number in range(PRESSES):
        time.sleep(random.Random(number).uniform(0.5, 0.7))
        seen, pressed_s = len(site.inserter.encoder.pairs), time.monotonic()
        site.pad.press(ecodes.BTN_TR, ecodes.BTN_Y)
        wait_until(lambda seen=seen: len(site.inserter.encoder.pairs) > seen)
        yield site.inserter.encoder.pairs[seen].received_s + PAIR_ON_THE_WIRE_S - pressed_s


def _headset_delays():
    """From a click in the programme to the same click in the headset, as PulseAudio's monitors give them."""
    settings = HeadsetSettings(output="pulse:ears", programme="pulse:programme.monitor")
    with Pulse() as pulse, patch.dict("os.environ", pulse.environment):
        pulse.plug("programme")
        pulse.plug("ears")
        with closing(Headset(settings)) as headset:
            wait_until(lambda: headset.is_playing)
            pulse.play("programme", np.pad(np.full(160, 0.5, np.float32), (RATE - 160, 0)), times=2 * CLICKS)
            yield from pulse.lags("programme.monitor", "ears.monitor", CLICKS)


def report_reactions(_options):
    extra = 'respeaker = "Marie"\nagreed_to_recording = ["Marie"]\nheadset = {{ output = "{0}", programme = "{1}" }}'
    with Site(extra.format("pulse:ears", "pulse:microphone.monitor")) as site:
        site.pulse.plug("ears")
        site.start("--on-air")
        time.sleep(3)
        presses = list(_press_delays(site))
        site.speak(times=100)
        time.sleep(3)
        parts = {"Live loop, links and log": psutil.Process(site.process.pid)}
        parts |= {"Microphone": site.child("sound.microphone"), "Headset": site.child("sound.headset")}
        parts["Guardian"] = site.child("outputs.guardian")
        parts["Decoder"] = site.child(faults.DECODER)
        before = {name: processor_s([process]) for name, process in parts.items()}
        time.sleep(LOAD_S)
        shares = {name: 100 * (processor_s([process]) - before[name]) / LOAD_S for name, process in parts.items()}
        rows = [[name, f"{shares[name]:.1f}", f"{peak_mb(process):.0f}"] for name, process in parts.items()]
    table("With every device attached, while someone talks", ["Process", "Share of a core, %", "Peak memory, MB"], rows)
    target("Everything outside the decoder, % of a core", sum(shares.values()) - shares["Decoder"], 5)
    target(
        f"Button to port, worst of {PRESSES} (median {1000 * np.median(presses):.0f}), ms", 1000 * max(presses), 100, 0
    )
    target(f"Programme to headset, worst of {CLICKS}, ms", 1000 * max(_headset_delays()), 150, 0)
