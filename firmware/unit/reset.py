"""The factory reset."""

import shutil
from pathlib import Path

from decoder_core.files import replacing, sync_to_disk
from firmware.programs import run
from firmware.store import home as names
from firmware.unit.card import BENCH_TEST_DUE
from firmware.unit.firmware_name import running
from firmware.unit.identity import IDENTITY
from firmware.unit.places import as_the_box, places

ORDERED = "reset"  # so that a reset that loses its power is finished at the next boot
# A home may be any folder, so only what the box puts there is erased.
OURS = (
    *(names.LOG, names.WORDS, names.CONSOLE, names.RESUME, names.MEMBERSHIP, names.INVITATION, names.SETTINGS),
    *(names.PARTNERS, names.CERTIFICATE, names.RECORDINGS, names.TAKEN, names.TOPICS, names.VOICES, names.SYNC),
    *(names.SETS, names.BENCH_REPORTS, names.REPEATS),
)


def erase(home: Path) -> None:
    for name in OURS:
        for path in [*home.glob(f"{name}*"), *home.glob(f".{name}*")] if "." in name else [home / name]:
            _remove(path)
    sync_to_disk(home)


def reset_unit() -> None:
    with replacing(places().system / ORDERED) as made:
        made.touch()
    run("systemctl", "stop", "captionbox.service")
    finish_on_a_unit()
    if running():
        run("fstrim", "--quiet-unsupported", places().system)
        run("systemctl", "reboot")


def finish_on_a_unit() -> None:
    """The history of updates stays: it belongs to the system."""
    if (order := places().system / ORDERED).exists():
        with as_the_box():
            for path in places().home.iterdir():
                _remove(path)
            sync_to_disk(places().home)
        for path in [
            *places().system.glob(f"**/{IDENTITY}*"),  # with the copies that an update made
            places().system / BENCH_TEST_DUE,
            *(places().system / "bluetooth").iterdir(),
        ]:
            _remove(path)
        order.unlink()
        sync_to_disk(places().system)


def _remove(path: Path) -> None:
    shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)
