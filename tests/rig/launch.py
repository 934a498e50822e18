"""`python -m tests.rig.launch ARGUMENTS` is `captionbox`, with the pads, pins and sensor that lie in $RIG."""

import os
import select
import sys
import time
from pathlib import Path

from firmware.__main__ import main

if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    from firmware.supervision import surroundings
    from hw.gamepad import simulator
    from hw.panel import pins
    from tests.rig.pins import shared_factory

    if os.environ.pop("LD_PRELOAD", None):  # libfaketime 0.9.10 breaks the call behind Python's sleep
        time.sleep = lambda seconds: select.select([], [], [], seconds)
    rig = Path(os.environ["RIG"])
    simulator.install(rig)
    surroundings.THERMAL_ZONES = rig
    pins.pin_factory = lambda _: shared_factory(rig / "pins")
    sys.exit(main())
