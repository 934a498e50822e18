"""Boot files and labels for a batch, the bench sheet, and a unit's life with its server."""

import re
import subprocess
import tempfile
import tomllib
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from firmware.errors import BoxError
from firmware.settings import load_settings
from firmware.store.home import SETTINGS
from firmware.sync.agent import Agent
from firmware.sync.firmware import fetched_update
from firmware.sync.membership import joined, sync_state
from firmware.sync.report import report
from firmware.unit import history
from firmware.unit.bench_report import BenchReport, Check, save_report
from firmware.unit.boot import boot
from firmware.unit.boot_file import read_boot_file
from firmware.unit.identity import identity
from provisioning.enrolment.boot_files import boot_document, checked
from provisioning.enrolment.enrolling import enrol
from provisioning.enrolment.unit_list import Row, read_units
from provisioning.server import boxes
from provisioning.server.networks import release_files
from tests.helpers import only_line
from tests.rig.fleet import FLEET, sync
from tests.rig.unit import NEW, OLD

BATCH = """name,serial,site,lang,inserter,time zone,hotspot,country,address
Gaspé 1,007,Gaspé,fr,/dev/ttyUSB0,America/Montreal,no,,192.168.1.20/24
Salle <b>,008,Moncton,en,,America/Moncton,yes,CA,
"""
AS_SAVED = [
    "\ufeffUnités de janvier;;\r\n\r\nNom;N° de série;Lieu;Langue;Encodeur;Fuseau horaire;Point d’accès;Pays;Adresse IP;Notes\r\n"  # noqa: RUF001, E501
    "Gaspé 1;007;Gaspé;Français;/dev/ttyUSB0;america/montreal;Non;;192.168.1.20/24;a\r\n;;;;\r\n"
    "Salle <b> ;008;Moncton;ANGLAIS;;America/Moncton;VRAI;CA;DHCP;\r\n",
    BATCH.replace(",", "\t").replace("name", "UNIT NAME").replace("é", "e\u0301"),
]


def fleet(*arguments, **options):
    return subprocess.run([*FLEET, *map(str, arguments)], capture_output=True, text=True, timeout=60, **options)


def enrolled(folder, text):
    folder.mkdir(exist_ok=True)
    (folder / "units.csv").write_text(text, newline="")
    enrol(read_units(folder / "units.csv", print), folder / "out", None, False)
    return {path.parent.name: path.read_text() for path in sorted(folder.glob("out/*/captionbox.toml"))}


def test_a_batch_gets_its_own_secrets_and_labels(tmp_path):
    (tmp_path / "units.csv").write_text(BATCH)
    (tmp_path / "site.toml").write_text('lang = "auto"\n[captions]\nrows = 2  # the station asks\n')
    flags = "--out", tmp_path / "out", "--protocol=EVERTZ", "--settings", tmp_path / "site.toml", "--panel"
    assert fleet("enrol", tmp_path / "units.csv", *flags).stderr == ""
    first, second = (read_boot_file(tmp_path / "out" / name / "captionbox.toml") for name in ("gaspe-1", "salle-b"))
    assert (first.unit.serial, first.lang, first.protocol, first.captions.rows) == ("007", "fr", "evertz", 2)
    assert (first.panel.inputs["pair"], first.network.hotspot_password, second.inserter) == (26, None, None)
    secrets = {first.unit.password, second.unit.password, second.network.hotspot_password}
    (labels,) = (tmp_path / "out").glob("*.html")
    assert set(re.findall(r"\w{4}(?:-\w{4}){3}", labels.read_text())) == secrets
    assert (len(secrets), labels.read_text().count("<svg"), "<b>" in labels.read_text()) == (3, 3, False)
    assert {path.stat().st_mode & 0o77 for path in (tmp_path / "out").rglob("*")} == {0}
    assert "has a boot file already" in only_line(fleet("enrol", tmp_path / "units.csv", *flags))


@pytest.mark.parametrize("text", AS_SAVED)
def test_a_list_as_people_save_it_gives_the_same_files(tmp_path, text):
    clean, saved = (
        {name: re.sub(r"password = .*", "", each) for name, each in enrolled(tmp_path / folder, given).items()}
        for folder, given in (("clean", BATCH), ("saved", text))
    )
    assert (saved, len(clean)) == (clean, 2)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("name,", "who,", "no column called 'name'"),
        ("inserter", "insreter", "line 1: there is no column 'insreter'. Did you mean 'inserter'?"),
        ("Salle <b>", "GASPE-1", "line 3: another unit has the name 'gaspe-1'"),
        ("Salle <b>", "", "line 3: the unit has no name"),
        ("008", "007", "line 3: another unit has the serial number '007'"),
        ("008", "1.23457E+11", "line 3: the spreadsheet has rounded 'serial'"),
        (",en,", ",de,", "line 3: bad value for 'lang'"),
        (",yes,CA", ",yes,", "line 3: bad value for 'network.country'"),
        (",yes,", ",maybe,", "line 3: 'hotspot' is yes or no"),
        ("/24", "", "line 2: bad value for 'network.address'"),
        ("Moncton,en", "Moncton, NB,en,", "line 3: it has more cells"),
        ("1.20/24", "1.255/24", "that is the network's own address"),
        (",CA,", ",UK,", 'such as "CA" or "GB"'),
        ("/dev/ttyUSB0", "COM1", "line 2: bad value for 'inserter'"),
        ("Salle", '"Salle', "is not CSV"),
        ("Salle", "Sal\tle", "line 3: bad value for 'name': take out its line break, tab"),
        ("Salle", "# A", "line 3: it may be a unit or a comment"),
    ],
)
def test_one_wrong_row_stops_the_whole_batch(tmp_path, old, new, said):
    with pytest.raises(BoxError, match=re.escape(said)):
        enrolled(tmp_path, BATCH.replace(old, new))
    assert not (tmp_path / "out").exists()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=100)
@given(st.integers(0, len(BATCH)), st.integers(0, 20), st.text(",;\t\"'\n\r#=\\/.é\x01", max_size=5))
def test_no_damage_to_a_list_is_more_than_a_message(tmp_path, at, cut, added):
    (path := tmp_path / "units.csv").write_text(BATCH[:at] + added + BATCH[at + cut :])
    with suppress(BoxError):
        assert all(checked(boot_document(row.cells, False)).name for row in read_units(path, print))


def test_saved_settings_keep_their_own_topic_and_are_checked_whole(unit, tmp_path):
    def made(more, **cells):
        (saved := tmp_path / "saved.toml").write_text(f'name = "a"\nlang = "fr"\ntopic = "conseil"\n{more}')
        out = Path(tempfile.mkdtemp(dir=tmp_path))
        enrol([Row("", {"settings": str(saved), **cells})], out, None, False)
        return (out / "a/captionbox.toml").read_text()

    for more, said in (
        ('network.adress = "10.0.0.2/8"', "Did you mean"),
        ('console = "off"', "could reach its console"),
    ):
        with pytest.raises(BoxError, match=said):
            made(more)
    unit.put(made('network = { wifi = "Mairie", country = "CA" }', hotspot="yes"))
    boot()
    assert (unit.note(), load_settings(unit.home / SETTINGS).topic, identity().network.wifi) == (None, "conseil", None)


def test_the_sheet_has_each_units_last_test_and_those_with_none(tmp_path):
    (tmp_path / "units.csv").write_text(f"{BATCH}Spare,009\n")
    for serial, number, result in [
        ("007", 1, "failed"),
        ("007", 2, "passed"),
        ("008", 9, "passed"),
        ("008", 10, "failed"),
    ]:
        checks = [Check(check="relay", result=result, detail="<stuck>")]
        at = datetime(2027 - number, 1, 1, tzinfo=UTC)
        save_report(tmp_path, BenchReport(serial=serial, name="=x", firmware="1", number=number, at=at, checks=checks))
    done = fleet("bench-sheet", tmp_path, "--units", tmp_path / "units.csv")
    assert (done.returncode, [line[:14] for line in done.stdout.splitlines()]) == (
        1,
        ["passed     007", "FAILED     008", "NOT TESTED 009", "1 of 3 units p"],
    )
    for name, safely in (("sheet.html", "relay: &lt;stuck&gt;"), ("sheet.csv", "008,'=x,FAILED")):
        fleet("bench-sheet", tmp_path, "--out", tmp_path / name)
        assert safely in (tmp_path / name).read_text()


def test_a_unit_joins_when_it_can_and_a_dead_one_is_replaced_and_revoked(station, unit, tmp_path):
    def enrol_here(*arguments, **options):
        flags = "--server", station.server.url, "--organisation", station.name, "--out", tmp_path / arguments[0]
        assert station.server.command("enrol", *arguments[1:], *flags, **options).stderr == ""
        return (tmp_path / arguments[0] / "perce/captionbox.toml").read_text()

    first = enrol_here("a", "Percé", "--site=Gaspé", "--lang=fr", "--wifi=Mairie", "--country=CA", input="the town's\n")
    unit.put(first.replace(station.server.url, "https://127.0.0.1:1"))
    boot()
    agent = Agent(unit.home, unit.home / SETTINGS, {})
    agent._join()
    assert "Cannot reach" in sync_state(unit.home).fault
    unit.put(first)
    boot()
    agent._join()
    unit.put(first)  # as if the power had gone before the invitation was removed
    boot()
    agent._join()
    assert (sync_state(unit.home).fault, (unit.home / "invitation.json").exists()) == (None, False)
    with (unit.home / SETTINGS).open("a") as config:
        config.write("[captions]\nrows = 2  # set on site\n")
    sync(unit.home)
    assert "the town's" not in boxes.saved_settings(station.server.fleet, station.id, joined(unit.home).box).read_text()

    second = enrol_here("b", "--replace", joined(unit.home).box, "--serial=2", input="the town's\n")
    old, new = tomllib.loads(first), tomllib.loads(second)
    assert ("rows = 2  # set on site" in second, new["network"], new["unit"]["site"]) == (True, old["network"], "Gaspé")
    assert (new["unit"]["password"] == old["unit"]["password"], new["server"] == old["server"]) == (False, False)
    with pytest.raises(BoxError, match="revoked"):
        sync(unit.home)


def test_firmware_comes_by_the_sync_and_goes_to_all_only_once_an_early_box_runs_it(station, unit, tmp_path, request):
    request.addfinalizer(lambda: [path.unlink() for path in station.server.fleet.public.iterdir()])

    def publish(firmware):
        (path := tmp_path / firmware.file_name).write_bytes(b"hsqs" + firmware.file_name.encode())
        return release_files(station.server.fleet, station.id, None, None, [path])

    def synced(**options):
        unit.reset()
        unit.firmware_name.write_text(runs.file_name)
        sync(unit.home, **options)
        update = fetched_update(unit.home)
        assert unit.asked_for() == ["update"] * bool(update)
        return update and update.read_text().removeprefix("hsqs")

    runs = OLD
    station.box(unit.home)
    boxes.change(station.server.fleet, station.id, joined(unit.home).box, early=True)
    for other in (NEW._replace(board="uefi-amd64"), OLD._replace(version="0.1.0+20200101000000")):
        publish(other)
        assert synced() is None
    before, number = publish(OLD), publish(NEW)
    assert (synced(), station.publisher.promote_if_proven()) == (NEW.file_name, None)
    history.note("", failed=True, history=history.History(refused={NEW.version: "It failed its trial."}))
    with pytest.raises(BoxError, match="It failed its trial"):
        synced()
    assert (report(unit.home).refused, fetched_update(unit.home)) == (number, None)
    history.note("", failed=False, history=history.History())
    runs = NEW
    assert (synced(), report(unit.home).version, station.publisher.promote_if_proven()) == (None, NEW.version, number)
    station.publisher.give_everyone(before)
    assert station.server.command("stick", tmp_path, "--organisation", station.name).returncode == 0
    assert synced(stick=tmp_path) == OLD.file_name
    (tmp_path / "renamed.raucb").write_bytes(b"hsqs")
    with pytest.raises(BoxError, match="made and named it"):
        release_files(station.server.fleet, station.id, None, None, [tmp_path / "renamed.raucb"])
