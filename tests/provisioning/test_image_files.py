"""What can be checked of an image without building one. `make test-image` builds and boots it."""

import os
import re
import shutil
import subprocess

import pytest

from firmware.errors import BoxError
from firmware.unit.__main__ import app
from firmware.unit.places import Job
from hw.panel.driver import STANDARD_PANEL
from provisioning.image import debian, disk
from provisioning.image.boards import BOARDS, FILES, Archive
from provisioning.image.keys import Keys
from provisioning.image.system import SERVICES
from tests.rig.fleet import Website
from tests.rig.unit import NEW


def test_every_job_has_its_watcher_and_every_service_its_job():
    started = {job for path in FILES.rglob("*.service") for job in re.findall(r"firmware.unit (\w+)", path.read_text())}
    assert started | {*Job.__args__} == {command.callback.__name__ for command in app.registered_commands}
    assert {f"captionbox-job@{job}.path" for job in Job.__args__} <= {*SERVICES}


def test_systemd_finds_the_box_well_confined():
    service = FILES / "unit/usr/lib/systemd/system/captionbox.service"
    rated = subprocess.run(["systemd-analyze", "security", "--offline=true", service], capture_output=True, text=True)
    assert (float(re.findall(r"exposure level .*: ([\d.]+)", rated.stdout)[0]) < 3, rated.stderr) == (True, "")


def test_a_raspberry_pi_holds_the_panels_pins_from_the_start():
    held = {"op,dl": set(), "ip,pu": set()}
    for pins, state in re.findall(r"^gpio=(.*)=(.*)", (FILES / "config.txt").read_text(), re.MULTILINE):
        for first, _, last in (part.partition("-") for part in pins.split(",")):
            held[state] |= set(range(int(first), int(last or first) + 1))
    assert held == {"op,dl": {*STANDARD_PANEL.outputs.values()}, "ip,pu": {*STANDARD_PANEL.inputs.values()}}


@pytest.mark.parametrize("trees", ["usr/lib/linux-image-{}", "usr/lib/modules/{}/dtb"])
def test_a_raspberry_pi_gets_every_file_that_its_config_names(tmp_path, trees):
    release = "6.12.47+rpt-rpi-2712"
    names = "bcm2712-rpi-5-b.dtb", "bcm2712-rpi-cm5-cm5io.dtb", "bcm2711-rpi-4-b.dtb"
    made = ["boot/vmlinuz-{}", "boot/initrd.img-{}", *(f"{trees}/broadcom/{name}" for name in names)]
    for name in [*made, f"{trees}/overlays/uart0-pi5.dtbo", f"{trees}/overlays/dwc2.dtbo"]:
        (path := tmp_path / name.format(release)).parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    (out := tmp_path / "out").mkdir()
    BOARDS["pi5"].gather_boot_files(tmp_path, out)
    config = (out / "config.txt").read_text()
    wanted = re.findall(r"^(?:kernel=|initramfs )(\S+)", config, re.MULTILINE)
    wanted += [f"overlays/{name}.dtbo" for name in re.findall(r"^dtoverlay=([\w-]+)", config, re.MULTILINE)]
    files = {str(path.relative_to(out)) for path in out.rglob("*") if path.is_file()}
    assert files == {*wanted, *names[:2], "config.txt", "cmdline.txt"}


def test_only_the_makers_own_key_is_trusted(tmp_path_factory):
    def keys_in(path):
        command = ["gpg", "--homedir", tmp_path_factory.mktemp("gpg"), "--show-keys", "--with-colons", path]
        return re.findall(
            r"^pub:.*\n(?:rvk:.*\n)*fpr:+(\w+)", subprocess.check_output(command, text=True), re.MULTILINE
        )

    first, *others = keys_in(debian.DEBIAN_KEYS)
    with Website({"/key": (200, {}, debian.DEBIAN_KEYS.read_bytes())}) as site:
        key = debian._key_of(Archive("", f"{site.url}/key", first), tmp_path_factory.mktemp("a"))
        assert (keys_in(key), bool(others)) == ([first], True)
        with pytest.raises(BoxError, match="is not the key"):
            debian._key_of(Archive("", f"{site.url}/key", "0" * 40), tmp_path_factory.mktemp("b"))


@pytest.mark.skipif(not shutil.which("rauc"), reason="it comes with the image's tools")
def test_rauc_follows_a_new_key_and_then_refuses_the_old_one(tmp_path):
    def build(name):
        (parts := tmp_path / name / "parts").mkdir(parents=True)
        for part in ("root.squashfs", "boot.vfat"):
            (parts / part).write_bytes(os.urandom(8192))
        disk.make_update(parts, NEW, keys.signing, tmp_path / f"{name}.raucb")
        (tmp_path / f"{name}.pem").write_text(keys.keyring())
        keys.note_build(NEW)

    def takes(system, update):
        command = ["rauc", "info", f"--keyring={tmp_path / system}.pem", f"{tmp_path / update}.raucb"]
        return subprocess.run(command, capture_output=True).returncode == 0

    (keys := Keys(tmp_path / "keys")).make_if_missing(print)
    build("old")
    keys.add_next()
    with pytest.raises(BoxError, match="No build trusts"):
        keys.switch()
    build("both")
    assert keys.switch() == NEW.version
    build("new")
    steps = ("old", "both"), ("both", "new"), ("new", "new"), ("old", "new"), ("new", "both")
    assert [takes(*step) for step in steps] == [True, True, True, False, False]
