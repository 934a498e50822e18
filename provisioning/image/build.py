"""`captionbox-fleet image`, step by step."""

import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from firmware.errors import BoxError
from firmware.programs import run
from firmware.unit.firmware_name import Firmware
from provisioning.image import disk, system
from provisioning.image.boards import Board
from provisioning.image.debian import DEBIAN_KEYS, debian_root
from provisioning.image.keys import Keys

TOOLS = {
    "mmdebstrap": "mmdebstrap",
    "genimage": "genimage",
    "rauc": "rauc",
    "mksquashfs": "squashfs-tools",
    "mcopy": "mtools",
    "mkdosfs": "dosfstools",
    "gpg": "gpg",
}
BYTES_NEEDED = 10e9


def check_machine(board: Board) -> None:
    if os.geteuid():
        raise BoxError("Building a system needs root. Run 'make image', or use sudo.")
    missing = [package for tool, package in TOOLS.items() if not shutil.which(tool)]
    if missing := missing + ["debian-archive-keyring"] * (not DEBIAN_KEYS.exists()):
        raise BoxError(f"Some tools are missing. Run 'sudo apt-get install {' '.join(missing)}'.")
    emulator = Path("/proc/sys/fs/binfmt_misc", {"arm64": "qemu-aarch64", "amd64": "qemu-x86_64"}[board.architecture])
    if run("dpkg", "--print-architecture").strip() != board.architecture and not emulator.exists():
        raise BoxError(
            f"This machine cannot run {board.architecture} programs. Run 'sudo apt-get install qemu-user-static "
            "binfmt-support' and 'sudo update-binfmts --enable'."
        )


def build(board: Board, model: Path, keys: Keys, mirror: str, out: Path, say: Callable[[str], None]) -> None:
    os.umask(0o022)  # or the box's user could not read its own programs
    (cache := user_cache_path("captionbox") / "images").mkdir(0o700, parents=True, exist_ok=True)
    out.mkdir(parents=True, exist_ok=True)
    if min(shutil.disk_usage(cache).free, shutil.disk_usage(out).free) < BYTES_NEEDED:
        raise BoxError(f"The disk is too full. Free {BYTES_NEEDED / 1e9:.0f} GB under {cache} and {out}.")
    with FileLock(cache / f".{board.name}.lock"), tempfile.TemporaryDirectory(dir=cache) as scratch:
        root, parts, firmware = Path(scratch, "root"), Path(scratch, "parts"), Firmware.new(board.name)
        say("1/4 Debian")
        debian = debian_root(board, cache, mirror)
        say("2/4 The firmware, its wheels and the model")
        system.fill_root(root, debian, board, model, keys)
        system.name_root(root, firmware)
        say("3/4 The card")
        disk.make_slot(root, board, parts)
        disk.make_card(root, board, parts, card := (out / firmware.file_name).with_suffix(".img"))
        say("4/4 The update")
        disk.make_update(parts, firmware, keys.signing, out / firmware.file_name)
        keys.note_build(firmware)
    say(f"{card}\n{out / firmware.file_name}")
