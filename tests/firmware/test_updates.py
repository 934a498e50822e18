"""An update's steps, its trial and the way back, and both boot loaders."""

import errno
import re
import shutil
import sqlite3
import subprocess
import threading
from contextlib import closing

import pytest

from firmware.errors import BoxError
from firmware.store.database import MIGRATIONS, open_for_writing
from firmware.unit import health, history, slots, stick, updates, verdict
from firmware.unit.bench_report import BenchReport, Check, save_report
from firmware.unit.boot import boot
from firmware.unit.firmware_name import Firmware, running
from firmware.unit.identity import identity
from provisioning.enrolment import sheet
from tests.helpers import wait_until
from tests.rig.box import RunningBox
from tests.rig.unit import BOOT_FILE, NEW, OLD

OLDER = Firmware("pi5", "0.2.0+20261212000000")


@pytest.fixture
def enrolled(unit, monkeypatch):
    """Its decoder hears well, unless a test says otherwise."""
    monkeypatch.setattr(health, "fault_on_known_speech", lambda: None)
    unit.put('console = "off"\n' + BOOT_FILE)
    boot()
    return unit


def reboot(unit):
    unit.reset()
    boot()


def install(unit, firmware=NEW):
    updates.install(unit.update(firmware), may_be_older=False)
    assert unit.orders()[-2:] == ["stop captionbox.service", "reboot"]
    reboot(unit)
    assert running() == firmware


def test_a_healthy_update_is_kept(enrolled):
    install(enrolled)
    verdict.judge()
    reboot(enrolled)
    assert (running(), history.read().last) == (NEW, f"Updated to {NEW.version}.")
    assert not (enrolled.home / "before-update").exists()


def test_one_that_fails_goes_back_with_its_migration_undone_and_is_not_tried_again(enrolled, monkeypatch):
    def log(script, migrations=MIGRATIONS):
        with closing(open_for_writing(enrolled.home / "as-aired.sqlite3", migrations)) as database, database:
            return database.execute(script).fetchall()

    log("INSERT INTO events VALUES (1, 0, 1, 'before')")
    install(enrolled)
    log("INSERT INTO events VALUES (2, 0, 1, 'on trial')", [*MIGRATIONS, "CREATE TABLE later (x);"])
    (enrolled.system / "identity.json").write_text('{"version": 2}')
    monkeypatch.setattr(health, "fault_on_known_speech", lambda: "the decoder crashed")
    with pytest.raises(BoxError, match="goes back"):
        verdict.judge()
    reboot(enrolled)
    assert (running(), log("SELECT text FROM events"), identity().host) == (OLD, [("before",)], "gaspe-1")
    with closing(sqlite3.connect(enrolled.home / f"as-aired.sqlite3.from-{NEW.version}")) as set_aside:
        assert len(set_aside.execute("SELECT * FROM events").fetchall()) == 2
    with pytest.raises(BoxError, match=r"failed its trial \(the decoder crashed\)"):
        install(enrolled)


def test_a_trial_that_is_cut_short_is_made_again_but_not_for_ever(enrolled):
    for _ in range(3):
        install(enrolled)
        reboot(enrolled)
        assert running() == OLD
    with pytest.raises(BoxError, match="did not last through 3 starts"):
        install(enrolled)


def test_a_full_disk_after_a_trial_is_no_boot_loop(enrolled, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    install(enrolled)
    monkeypatch.setattr(history, "note", full)
    enrolled.reset()
    verdict.judge()
    assert slots.answer("get-primary") == "a"
    boot()
    assert not (enrolled.system / "trial.json").exists()


def test_the_power_may_go_just_after_the_slot_is_kept(enrolled):
    install(enrolled)
    slots.answer("set-state", "b", "good")
    reboot(enrolled)
    assert (running(), history.read().last_failed, (enrolled.system / "trial.json").exists()) == (NEW, False, False)


@pytest.mark.parametrize(
    ("firmware", "said"),
    [
        (OLD, "no newer"),
        (OLDER, "no newer"),
        (NEW._replace(board="uefi-arm64"), "for uefi-arm64"),
        (None, "not signed"),
    ],
)
def test_the_wrong_update_is_not_written(enrolled, firmware, said):
    with pytest.raises(BoxError, match=said):
        updates.install(enrolled.update(firmware) if firmware else enrolled.root / "restarts", may_be_older=False)
    assert not (enrolled.root / "slot-b").exists()


def test_no_update_starts_before_a_scheduled_programme(enrolled):
    days = '["mon", "tue", "wed", "thu", "fri", "sat", "sun"]'
    hourly = ", ".join(
        f'{{ days = {days}, start = "{h}:{m}0", end = "{h}:{m}2" }}' for h in range(24) for m in (0, 2, 4)
    )
    with (enrolled.home / "settings.toml").open("a") as config:
        config.write(f'[schedule]\ntime_zone = "UTC"\nslots = [{hourly}]\n')
    with pytest.raises(BoxError, match="soon will be"):
        install(enrolled)


@pytest.mark.usefixtures("model_folder")
def test_an_update_yields_to_the_air_and_is_judged_on_the_real_box(unit, monkeypatch):
    monkeypatch.setattr(verdict, "PATIENCE_S", 0)
    with RunningBox('lang = "fr"\nconsole = "127.0.0.1:1"', home=unit.home) as box:
        box.config.write_text(box.config.read_text().replace("127.0.0.1:1", box.url.removeprefix("http://")))
        signs = {"the box", "the console", "decoder", f"inserter {box.inserters[0].port}"}
        wait_until(lambda: signs <= health.signs_of_life())
        monkeypatch.setenv("WRITING_S", "20")
        threading.Thread(target=lambda: (wait_until((unit.root / "writing").exists), box.ask("on-air"))).start()
        with pytest.raises(BoxError, match="on air"):
            updates.install(unit.update(NEW), may_be_older=False)
        assert unit.orders() == ["stop rauc.service"]
        box.ask("off-air")
        monkeypatch.delenv("WRITING_S")
        install(unit)
        assert verdict._fault(set(verdict.trials.saved().signs)) is None
    with pytest.raises(BoxError, match=r"worked before, and not now: .*the box, the console"):
        verdict.judge()


def test_a_stick_offers_its_newest_update_for_this_board_and_is_otherwise_left_alone(enrolled, tmp_path):
    (tmp_path / "holiday.jpg").touch()
    assert (stick.use_stick(tmp_path), len(list(tmp_path.iterdir()))) == (None, 1)
    for firmware in (OLDER, Firmware("uefi-amd64", "0.1.0+20280101000000")):
        enrolled.update(firmware, tmp_path)
    assert stick.use_stick(tmp_path) is None
    assert "No update here is newer and for pi5" in (tmp_path / "gaspe-1.txt").read_text()
    for firmware in (NEW, NEW._replace(version="0.1.0+20270115000000")):
        enrolled.update(firmware, tmp_path)
    assert stick.use_stick(tmp_path) == NEW.file_name


def test_a_stick_holds_only_a_units_latest_report_even_after_a_reset(enrolled, tmp_path):
    (tmp_path / "bench-reports").mkdir()
    for number, result in ((2, "passed"), (1, "failed")):
        shutil.rmtree(enrolled.home / "bench-reports", ignore_errors=True)
        checks = [Check(check="relay", result=result, detail="")]
        save_report(enrolled.home, BenchReport(serial="7", name="a", firmware="", number=number, at=0, checks=checks))
        stick.use_stick(tmp_path)
    assert [line.verdict for line in sheet.lines_of(tmp_path, [])] == ["FAILED"]


def test_grubs_own_tool_reads_the_block_and_what_it_writes_is_kept(unit):
    def editenv(*arguments):
        return subprocess.check_output(["grub-editenv", unit.grub_environment, *arguments], text=True).split()

    editenv("set", "extra=debug")
    slots.answer("set-primary", "b")
    assert (editenv("list"), slots.answer("get-primary")) == (["primary=a", "try=b", "extra=debug"], "a")
    slots.answer("set-state", "b", "bad")
    assert "try=" in editenv("list")
    with pytest.raises(BoxError, match="only good one"):
        slots.answer("set-state", "a", "bad")


def test_a_raspberry_pi_tries_the_other_slot_once_and_keeps_it_only_when_told(unit):
    def root_booted(*, tryboot):
        """As the maker's documents describe its boot loader."""
        text, values, applies = (unit.setup / "autoboot.txt").read_text(), {}, True
        assert len(text) <= 512
        for line in text.splitlines():
            if line.startswith("["):
                applies = {"[all]": True, "[tryboot]": tryboot}[line]
            elif applies:
                values |= [line.split("=")]
        assert values["tryboot_a_b"] == "1"
        partition = unit.partitions / {"2": "captionbox-boot-a", "3": "captionbox-boot-b"}[values["boot_partition"]]
        arguments = subprocess.check_output(["mtype", "-i", partition, "::cmdline.txt"], text=True)
        return re.fullmatch(r"root=PARTLABEL=captionbox-root-(.) .* rauc.slot=\1 .*\n", arguments)[1]

    (unit.partitions / "captionbox-efi").unlink()
    (unit.setup / "autoboot.txt").write_bytes(slots.autoboot("a"))
    for slot in "ab":  # an update's boot partition is made for slot a
        partition = unit.partitions / f"captionbox-boot-{slot}"
        subprocess.run(["mformat", "-C", "-f", "1440", "-i", partition], check=True)
        arguments = f"{slots.kernel_arguments('a')}\n".encode()
        subprocess.run(["mcopy", "-i", partition, "-", "::cmdline.txt"], input=arguments, check=True)
    for old, new in ("ab", "ba"):
        slots.answer("set-state", new, "bad")
        slots.answer("set-primary", new)
        assert (root_booted(tryboot=True), root_booted(tryboot=False), slots.answer("get-primary")) == (new, old, old)
        slots.answer("set-state", new, "good")
        assert (root_booted(tryboot=False), slots.answer("get-state", new)) == (new, "good")
    assert slots.boot_loader().reboot_to_try[-1].endswith("=0 tryboot")
