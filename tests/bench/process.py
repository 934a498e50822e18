"""What a command costs."""

import os
import subprocess
import time
from dataclasses import dataclass

ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Cost:
    output: str
    wall_s: float
    processor_s: float  # user plus system
    peak_mb: float


def measure(*command, typed=""):
    # GNU time stands between, because a child's peak memory otherwise starts at this process's own.
    started = time.monotonic()
    result = subprocess.run(
        ["time", "--format", "%U %S %M", *map(str, command)],
        input=typed,
        capture_output=True,
        text=True,
        env=os.environ | ONE_THREAD,
    )
    if result.returncode:
        raise RuntimeError(result.stderr)
    user, system, kibibytes = map(float, result.stderr.splitlines()[-1].split())
    return Cost(result.stdout, time.monotonic() - started, user + system, kibibytes * 1024 / 1e6)
