"""What a unit keeps of its enrolment, its updates and its server."""

import shutil
import tomllib
from types import SimpleNamespace
from unittest.mock import patch

from firmware.store import sets
from firmware.store.home import made_home
from firmware.sync import joining, membership, messages, revocations
from firmware.unit import bench_report, history, identity, slots, trial
from firmware.unit.boot_file import read_boot_file
from firmware.unit.places import places
from hw.pico import flashing, release
from provisioning.enrolment import boot_files
from provisioning.enrolment.enrolling import enrol
from provisioning.enrolment.unit_list import Row

from tests.stored import typed
from tests.stored.format import Format
from tests.stored.pretence import KEY, NOW, PASSWORD

SYSTEM = "var/lib/captionbox/system"
URL, FIRMWARE = "https://fleet.invalid:8030", "0.1.0+20260302230000"


def lay_out_a_unit():
    for folder in (places().system, places().home, places().setup, places().grub_environment.parent):
        folder.mkdir(parents=True)


class BootFile(Format):
    defined_by, marked = identity.Unit, "gaspe-1/captionbox.toml"
    holds = tomllib.loads(typed.BOOT_FILE)

    def write(self, folder):
        given = {name: self.holds[name] for name in ("name", "lang", "audio")} | self.holds["network"]
        cells = given | {name: self.holds["unit"][name] for name in ("serial", "site", "time_zone")}
        centre = SimpleNamespace(invitation=lambda *_: self.holds["server"])
        with patch.object(boot_files, "new_password", lambda: PASSWORD):
            enrol([Row("", cells)], folder, centre, True).unlink()

    def read(self, folder):
        return read_boot_file(folder / self.marked)


class Identity(Format):
    defined_by, marked, is_dispensable = identity.Identity, f"{SYSTEM}/identity.json", True
    holds = {
        "host": "gaspe-1",
        "unit": {"serial": "CB-0001", "site": "Gaspé", "time_zone": "America/Montreal"},
        "network": BootFile.holds["network"],
    }

    def write(self, folder):
        lay_out_a_unit()
        identity.save(self.defined_by(**self.holds))

    def read(self, folder):
        return identity.identity()


class UpdateTrial(Format):
    defined_by, marked = trial.Trial, f"{SYSTEM}/trial.json"
    holds = {"firmware": FIRMWARE, "slot": "b", "signs": ["audio", "console"], "fault": "no audio"}
    is_dispensable = True

    def write(self, folder):
        lay_out_a_unit()
        trial.save(self.defined_by(**self.holds))

    def read(self, folder):
        return trial.saved()


class UpdateHistory(Format):
    defined_by, marked, is_dispensable = history.History, f"{SYSTEM}/updates.json", True
    holds = {"cut_short": {FIRMWARE: 2}, "refused": {FIRMWARE: "No audio."}, "last": "No.", "last_failed": True}

    def write(self, folder):
        lay_out_a_unit()
        history.note("No.", failed=True, history=self.defined_by(**self.holds))

    def read(self, folder):
        return history.read()


class BootSlot(Format):
    holds = "b", "b"

    def write(self, folder):
        lay_out_a_unit()
        places().grub_environment.write_bytes(slots.grub_environment({"primary": "b", "try": ""}))
        (places().setup / "autoboot.txt").write_bytes(slots.autoboot("b"))

    def read(self, folder):
        return slots.Grub().primary(), slots.Tryboot().primary()


class BenchReport(Format):
    defined_by, marked = bench_report.BenchReport, "bench-reports/*.json"
    holds = {
        "serial": "CB-0001",
        "name": "Gaspé 1",
        "firmware": FIRMWARE,
        "number": 3,
        "at": "2026-03-02T23:00:00Z",
        "checks": [
            {"check": "audio", "result": result, "detail": "Écho."} for result in ("passed", "failed", "skipped")
        ],
    }

    def write(self, folder):
        bench_report.save_report(folder, self.defined_by(**self.holds))

    def read(self, folder):
        return bench_report.last_report(folder)


class Invitation(Format):
    defined_by, marked = joining.Invitation, "invitation.json"
    holds = URL, BootFile.holds["server"]["token"]

    def write(self, folder):
        joining.expect_to_join(folder, *self.holds)

    def read(self, folder):
        with patch.object(joining, "join") as join:
            joining.join_as_invited(folder, "Gaspé 1")
        return join.call_args.args[1:3]


class Membership(Format):
    defined_by, marked = membership.Membership, "server.json"
    holds = {
        "url": URL,
        "fingerprint": "ab" * 32,
        "key": KEY,
        "token": "cd" * 32,
        "box": 4,
        "organisation": "Télé-Est",
        "root": "{}",
        "mark": "ef",
    }

    def write(self, folder):
        membership.save(folder, self.defined_by(**self.holds))

    def read(self, folder):
        return membership.joined(folder)


class SyncState(Format):
    defined_by, marked, is_dispensable = membership.SyncState, "sync/state.json", True
    holds = {
        "epoch": "ab",
        "server_time": NOW,
        "synced_at": NOW - 1,
        "fault": "Coupé.",
        "aired_to": 42,
        "corrected_to": NOW - 2,
        "recorded_to": "000000001-ab.wav",
        "forgotten": {"cd": NOW - 3},
    }

    def write(self, folder):
        membership.save(folder, self.defined_by(**self.holds))

    def read(self, folder):
        return membership.sync_state(folder)


class Revocations(Format):
    defined_by, marked, is_dispensable = messages.Revocations, "sync/revocations.json", True
    holds = ["ab" * 10, "cd" * 10]

    def write(self, folder):
        self._given_back(made_home(folder), self.holds)

    def read(self, folder):
        return self._given_back(folder, [])

    @staticmethod
    def _given_back(folder, known):
        marks = []

        def ask(path, body, _):
            if path == "report":
                return messages.Reply(now=NOW, epoch="ab", revocations={"marks": known})
            marks.extend(body.marks)
            return body

        revocations.check_in(folder, SimpleNamespace(ask=ask))
        return marks


class RefusedFiles(Format):
    defined_by, marked, is_dispensable = sets.Refusals, "sets/refused.json", True
    holds = {"release": 3, "groups": [["ab" * 32, "cd" * 32]]}

    def write(self, folder):
        sets.refuse(made_home(folder), 3, self.holds["groups"][0])

    def read(self, folder):
        return sets.refusals(folder)


class PicoSettings(Format):
    """They stay on the board, and are carried over when it is flashed again."""

    holds = 4800, 750

    def write(self, folder):
        (flash := folder / "flash").mkdir()
        release.lay_out(flash, release.BoardSettings(baud=4800, sync_delay_ns=750))
        (flash / "line21.json").rename(folder / "line21.json")
        shutil.rmtree(flash)

    def read(self, folder):
        installed = (folder / "line21.json").read_text()
        survey = flashing.Survey(is_rp2=True, micropython=(9, 9), installed=installed, has_main=True)
        found = flashing._checked("a", survey.model_dump_json())
        return found.baud, found.sync_delay_ns
