"""Makes a root into one slot's whole system: read-only, with nothing in it that is secret or belongs to one unit."""

from pathlib import Path

from firmware.programs import run
from firmware.unit.firmware_name import Firmware
from firmware.unit.places import Places
from provisioning.image.boards import FILES, Board
from provisioning.image.keys import Keys
from provisioning.image.software import add_software, lay_over, write

SERVICES = (
    *("captionbox.service", "captionbox-boot.service", "captionbox-lights.service", "captionbox-trial.service"),
    *(f"captionbox-job@{job}.path" for job in ("bench", "explain", "pair", "reset", "update")),
)
SYSTEM_SERVICES = ("captionbox-wifi.service", "systemd-networkd.service")
MASKED = (
    *("getty.target", "systemd-networkd-wait-online.service", "wpa_supplicant.service", "alsa-restore.service"),
    *("dpkg-db-backup.timer", "e2scrub_all.timer", "e2scrub_reap.service", "systemd-random-seed.service"),
    *("ctrl-alt-del.target", "sleep.target", "suspend.target", "systemd-pstore.service", "grub-common.service"),
)
LINKS = {"etc/localtime": "../run/captionbox/localtime", "etc/resolv.conf": "../run/systemd/resolve/stub-resolv.conf"}


def fill_root(root: Path, debian: Path, board: Board, model: Path, keys: Keys) -> None:
    run("cp", "--archive", "--link", debian, root)
    run("cp", "--archive", "--remove-destination", debian / "etc", root)  # programs change these in place
    add_software(root, board.architecture, model)
    lay_over(root, FILES / "image")
    write(root / "etc/rauc/system.conf", (FILES / "rauc.conf").read_text().format(board=board.name))
    write(root / "etc/rauc/keyring.pem", keys.keyring())
    write(root / "etc/machine-id", "")
    for link, target in LINKS.items():
        (root / link).unlink(missing_ok=True)
        (root / link).symlink_to(target)
    for folder in (Places(root).setup, Places(root).grub_environment.parent):
        folder.mkdir(parents=True)
    run("chroot", root, "systemctl", "enable", *SERVICES, *SYSTEM_SERVICES)
    run("chroot", root, "systemctl", "mask", *MASKED)


def name_root(root: Path, firmware: Firmware) -> None:
    write(Places(root).firmware_name, firmware.file_name)
