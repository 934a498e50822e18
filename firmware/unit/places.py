"""Where things are on a unit, and how the unprivileged box asks for a job that needs root."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from decoder_core.files import replacing
from firmware.errors import BoxError
from firmware.store.home import BENCH_REPORTS, home

Job = Literal["bench", "explain", "pair", "reset", "update"]
BENCH_ALARM = f"{BENCH_REPORTS}/alarm.txt"


class Places:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.models, self.firmware_name = root / "opt/captionbox/models", root / "usr/lib/captionbox/firmware"
        self.setup, self.grub_environment = root / "etc/captionbox/setup", root / "etc/captionbox/efi/grubenv"
        self.partitions = root / "dev/disk/by-partlabel"
        self.home, self.cache, self.system = (
            root / "var/lib/captionbox" / each for each in ("home", "cache", "system")
        )
        self.run = root / "run/captionbox"
        self.jobs, self.problems = self.run / "jobs", self.run / "problems"


def places() -> Places:
    return Places(Path(os.environ.get("CAPTIONBOX_ROOT", "/")))


def is_a_unit() -> bool:
    return home() == places().home and os.access(places().jobs, os.W_OK)


def ask_for(job: Job) -> None:
    """The folder is in memory, so this never waits for a disk. The name is all that root is told."""
    if not is_a_unit():
        raise BoxError("This needs a box that runs an image, or that 'make install-box' set up.")
    (places().jobs / job).touch()


def standing_problem() -> str | None:
    said = []
    with suppress(OSError):
        said += [path.read_text() for path in sorted(places().problems.iterdir())]
    with suppress(OSError):
        said.append((places().home / BENCH_ALARM).read_text())
    return " ".join(said) or None


def set_bench_alarm(home: Path, text: str | None) -> None:
    """It is on the disk, so it stands through any boot. None ends it."""
    if text is None:
        (home / BENCH_ALARM).unlink(missing_ok=True)
        return
    (home / BENCH_REPORTS).mkdir(exist_ok=True)
    with replacing(home / BENCH_ALARM) as made:
        made.write_text(text)


@contextmanager
def as_the_box() -> Iterator[None]:
    """Root touches the box's files only with the box's own rights."""
    owner, before = places().home.stat(), (os.geteuid(), os.getegid())
    os.setegid(owner.st_gid)
    os.seteuid(owner.st_uid)
    try:
        yield
    finally:
        os.seteuid(before[0])
        os.setegid(before[1])


def box_command(*arguments: str | Path) -> list[str | Path]:
    """Python, as the box's user and in its groups."""
    owner = places().home.stat()
    becoming = ["setpriv", f"--reuid={owner.st_uid}", f"--regid={owner.st_gid}", "--init-groups"]
    return [*becoming * (owner.st_uid != os.geteuid()), "env", f"--chdir={places().home}", sys.executable, *arguments]
