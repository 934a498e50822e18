"""The boot file, the network that it describes, the label's password, and the factory reset."""

import errno
import os
import re
import subprocess
import sys
import tomllib
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from firmware.console.accounts import Accounts, LabelPasswordError
from firmware.errors import BoxError
from firmware.settings import load_settings
from firmware.sync.membership import token_of
from firmware.unit import enrolment, network, reset
from firmware.unit.boot import boot
from firmware.unit.boot_file import read_boot_file
from firmware.unit.identity import Network, identity
from firmware.unit.places import Places, standing_problem
from hw.panel.driver import STANDARD_PANEL
from tests.helpers import captionbox, only_line, wait_until
from tests.rig.box import PASSWORD, Client, RunningBox
from tests.rig.pins import Header
from tests.rig.unit import BOOT_FILE, LABEL, Unit

TOKEN = token_of("0123456789abcdef" * 2, "ab" * 32)
WITH_SECRETS = f"""{BOOT_FILE}
[network]
wifi = "Mairie"
wifi_password = "the town's own"
country = "ca"

[server]
url = "fleet.example"
token = "{TOKEN}"

[[streams]]
service = "zoom"
url = "https://zoom.example/caption?key=meeting-key"
"""
LIGHTS = """
import pathlib, sys, hw.panel.pins, tests.rig.pins, firmware.unit.notices
hw.panel.pins.pin_factory = lambda _: tests.rig.pins.shared_factory(pathlib.Path(sys.argv[1]))
firmware.unit.notices.flash_lights()
"""
SECRETS = (LABEL, "the town's own", TOKEN, "meeting-key")


def is_enrolled_and_wiped(places):
    card = b"".join(path.read_bytes() for path in places.setup.iterdir())
    assert [secret for secret in SECRETS if secret.encode() in card] == []
    assert [path.name for path in places.setup.iterdir()] == ["captionbox.toml"]
    assert load_settings(places.home / "settings.toml").streams[0].url.get_secret_value().endswith("meeting-key")
    assert TOKEN in (places.home / "invitation.json").read_text()
    with pytest.raises(LabelPasswordError):
        Accounts(places.home).sign_in("engineer", LABEL)
    return True


@pytest.mark.parametrize("name", ["captionbox.toml", "CAPTIONBOX.TOML", "captionbox.toml.txt", "captionbox (1).toml"])
def test_a_boot_file_is_taken_and_its_own_blocks_are_wiped(unit, name):
    unit.put(("\ufeff" + WITH_SECRETS).replace("\n", "\r\n"), name)
    with (unit.setup / name).open("rb") as same_blocks:
        boot()
        left = same_blocks.read()
    assert (left.strip(), len(left) > len(WITH_SECRETS)) == (b"# The box has taken this file, and wiped it.", True)
    assert is_enrolled_and_wiped(unit)
    text = (unit.home / "settings.toml").read_text()
    assert (text.startswith("# Rack 3\n"), tomllib.loads(text)["console"]) == (True, "0.0.0.0:8021")
    assert (identity().host, identity().unit.serial, identity().unit.password) == ("gaspe-1", "CB-0001", None)
    assert (unit.run / "localtime").readlink().as_posix() == "/usr/share/zoneinfo/America/Montreal"
    private = unit.run / "wifi.conf", unit.system / "identity.json", unit.home / "invitation.json"
    assert [path.stat().st_mode & 0o7 for path in private] == [0, 0, 0]


def test_an_ordinary_boot_writes_nothing_to_the_card(unit):
    def stamps():
        return {path: path.stat().st_mtime_ns for each in (unit.setup, unit.home.parent) for path in each.rglob("*")}

    unit.put()
    boot()
    before = stamps()
    boot()
    assert stamps() == before


def test_two_units_make_their_own_keys(unit, tmp_path, monkeypatch):
    for each in (unit, other := Unit(tmp_path)):
        monkeypatch.setenv("CAPTIONBOX_ROOT", str(each.root))
        each.put()
        boot()
    assert (unit.home / "certificate.pem").read_text() != (other.home / "certificate.pem").read_text()


def test_the_power_may_go_at_any_step_of_an_enrolment(unit, tmp_path, monkeypatch):
    unit.put(WITH_SECRETS)
    subprocess.run([sys.executable, "-m", "tests.rig.killed", "boot", unit.root, tmp_path], check=True, timeout=300)
    assert len(list(tmp_path.iterdir())) > 20
    for root in tmp_path.iterdir():
        monkeypatch.setenv("CAPTIONBOX_ROOT", str(root))
        boot()
        assert is_enrolled_and_wiped(Places(root))
        assert identity().network.wifi == "Mairie"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('lang = "fr"', 'lang = "french"', "captionbox.toml, line 3: bad value for 'lang'"),
        ('lang = "fr"', "lang = fr", "is not TOML"),
        ('lang = "fr"', "", 'put lang = "fr" at the top of captionbox.toml'),
        ('audio = "none"', "", "'audio' is missing"),
        ('audio = "none"', 'audio = "-"', "line 4: bad value for 'audio'"),
        ("time_zone", "timezone", "line 9: there is no setting 'unit.timezone'. Did you mean 'unit.time_zone'?"),
        ("America/Montreal", "Gaspé", 'write a time zone as "America/Montreal"'),
        (f'password = "{LABEL}"', "", "needs lang, audio and, under [unit], a password"),
        ('country = "ca"', "", "the radio needs its country's two letters"),
        ('country = "ca"', 'country = "ca"\naddress = "10.0.0.5"', "as in 192.168.1.20/24"),
        ('country = "ca"', 'country = "ca"\naddress = "10.0.0.5/24"\ngateway = "10.0.1.1"', "line 17: bad value"),
        (TOKEN, TOKEN[:-3], "line 19: bad value for 'server.token'"),
        ("[[streams]]", "[panel]\n[[streams]]", "no Raspberry Pi GPIO header"),
        ('lang = "fr"', 'lang = "fr"\nwords = "/home/me/names.txt"', "no /home/me/names.txt on this unit"),
        (WITH_SECRETS, "", "captionbox.toml is empty"),
        ("Gaspé 1", "Gaspé\\n1", "line 2: bad value for 'name'"),
        ("Rack", "Rack\0", "is not text in UTF-8"),
    ],
)
def test_a_mistake_is_explained_beside_the_file_and_nothing_is_taken(unit, old, new, said):
    unit.put(text := WITH_SECRETS.replace(old, new))
    boot()
    assert said in unit.note()
    assert ((unit.setup / "captionbox.toml").read_text(), list(unit.home.iterdir())) == (text, [])
    assert "captionbox-problem.txt" in standing_problem()
    unit.put(WITH_SECRETS)
    boot()
    assert (unit.note(), standing_problem()) == (None, None)


def test_two_boot_files_are_not_chosen_between(unit):
    unit.put()
    unit.put(b"\0\5\26\7", "._captionbox.toml")
    unit.put(name="captionbox 2.toml")
    boot()
    assert "captionbox 2.toml, captionbox.toml. Leave only one" in unit.note()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(st.integers(0, len(WITH_SECRETS)), st.integers(0, 30), st.text("[]=\"'.\n#{},0-a\\é", max_size=6))
def test_no_damage_to_a_boot_file_is_more_than_a_message(tmp_path, at, cut, added):
    (path := tmp_path / "captionbox.toml").write_text(WITH_SECRETS[:at] + added + WITH_SECRETS[at + cut :])
    with suppress(BoxError):
        assert read_boot_file(path).unit.version == 1


@pytest.mark.parametrize(
    ("text", "flashing"), [(None, {"ready"}), ("lang = fr", {"ready", "audio", "captions", "fault"})]
)
def test_the_lights_tell_a_missing_file_from_a_wrong_one(unit, tmp_path, text, flashing):
    if text:
        unit.put(text)
    boot()
    assert ("is not TOML" if text else "is not enrolled") in unit.note()
    (green := unit.root / "sys/class/leds/ACT").mkdir(parents=True)
    header, pins = Header(tmp_path / "pins"), STANDARD_PANEL.outputs
    with subprocess.Popen([sys.executable, "-c", LIGHTS, tmp_path / "pins"]) as lights:
        wait_until(lambda: header.edges[pins["ready"]] >= 4)
        lights.kill()
    assert {name for name, pin in pins.items() if header.edges[pin] > 2} == flashing
    assert (green / "brightness").exists()


def test_a_later_file_changes_only_what_it_gives_and_the_old_settings_are_kept(unit):
    unit.put(WITH_SECRETS)
    boot()
    Accounts(unit.home).sign_in("engineer", LABEL, PASSWORD)
    before = (unit.home / "settings.toml").read_text()
    unit.put('[network]\naddress = "10.1.2.3/16"\ngateway = "10.1.0.1"')
    boot()
    assert "Address=10.1.2.3/16\nGateway=10.1.0.1\n" in (unit.root / "run/systemd/network/10-main.network").read_text()
    assert ((unit.home / "settings.toml").read_text(), identity().unit.site) == (before, "Gaspé")
    assert Accounts(unit.home).sign_in("engineer", PASSWORD)
    unit.put('lang = "en"\naudio = "none"\nunit.password = 12345678901')
    boot()
    assert ((unit.home / "settings.before.toml").read_text(), identity().host) == (before, "gaspe-1")
    assert Accounts(unit.home).sign_in("engineer", PASSWORD) is None
    assert Accounts(unit.home).sign_in("engineer", "12345678901", PASSWORD)


def test_a_later_file_leaves_the_settings_that_it_does_not_name(unit):
    unit.put(f'{BOOT_FILE}\n[style]\nupper_case = true # as agreed\nmacros.fin = "À demain."')
    boot()
    config = unit.home / "settings.toml"
    for text in ('lang = "en"\naudio = "none"', 'delay = "long"\n[style.macros]\nback = "Back soon."'):
        unit.put(text)
        boot()
        assert load_settings(config).style.upper_case
    now = load_settings(config)
    assert (now.lang, now.delay, now.style.macros) == ("en", "long", {"fin": "À demain.", "back": "Back soon."})
    assert "# as agreed" in (before := config.read_text())
    unit.put('delay = "short"\n[style]\nupper_case = 7')
    boot()
    assert ("line 3: bad value for 'style.upper_case'" in unit.note(), config.read_text()) == (True, before)


@pytest.mark.parametrize("spoilt", ["lang = fr", 'lang = "fr"\naudio = "none"\nwords = "gone.txt"'])
def test_settings_that_a_box_cannot_start_with_are_replaced_and_kept(unit, spoilt):
    unit.put(BOOT_FILE)
    boot()
    (config := unit.home / "settings.toml").write_text(spoilt)
    for text in ('lang = "en"\naudio = "none"', 'delay = "long"'):
        unit.put(text)
        boot()
    assert (load_settings(config).lang, load_settings(config).words) == ("en", None)
    assert (unit.home / "settings.unusable.toml").read_text() == spoilt


def test_the_radios_key_is_that_of_the_standards_own_example():
    text = network.radio_file("box", Network(wifi="IEEE", wifi_password="password", country="ca"))
    assert "ssid=49454545\npsk=f42c6fc52df0ebef9ebb4b90b38a5f902e83fe1b135a70e23aed762e9710a12e\n" in text


@given(st.text(min_size=1, max_size=8), st.text(min_size=8, max_size=63))
def test_no_name_or_password_adds_a_line_to_the_radios_file(name, password):
    text = network.radio_file("box", Network(wifi=name, wifi_password=password, country="CA"))
    assert (text.isascii(), text.count("\n"), text.count('"')) == (True, 10, 0)


@pytest.mark.usefixtures("model_folder")
def test_the_first_sign_in_replaces_the_label_and_a_reset_first_says_what_would_be_lost(unit):
    unit.put()
    boot()
    unit.put("lang = fr")
    boot()
    with RunningBox(users=False, home=unit.home) as box:
        stranger, label = Client(box), {"name": "engineer", "password": LABEL}
        for same in ("", LABEL, f"{LABEL.upper()}!"):
            assert stranger.attempt("POST", "/api/session", label | {"new_password": same})[0] == 428
            assert "Set-Cookie" not in stranger.reply_headers
        stranger("POST", "/api/session", label | {"new_password": PASSWORD})
        assert stranger.attempt("POST", "/api/session", label | {"new_password": "another one again"})[0] == 401
        engineer = Client(box, "engineer")
        assert "boot file was not taken" in box.ask()["alarms"]["unit"]
        assert engineer("GET", "/api/unit")["serial"] == "CB-0001"
        assert tomllib.loads(engineer("GET", "/api/unit/saved.toml").decode())["unit"]["site"] == "Gaspé"

        for action in ("on-air", "text:Bonsoir"):
            box.ask(action)
        wait_until(lambda: box.logged("SELECT 1 FROM aired WHERE kind = 'word'"))
        losing = {"words of the as-aired log": 1}
        for path in ("reset", "bench-test"):
            assert "off air first" in engineer.attempt("POST", f"/api/unit/{path}", {"losing": losing})[1]["error"]
        box.ask("off-air")
        status, answer = engineer.attempt("POST", "/api/unit/reset", {})
        assert (status, "words of the as-aired log: 1" in answer["error"]) == (409, True)
        assert "as-aired log: 1" in only_line(box.command("reset", "--erase"))
        engineer("POST", "/api/unit/pair")
        assert unit.asked_for() == ["pair"]
        engineer("POST", "/api/unit/reset", engineer("GET", "/api/unit/reset"))
        assert unit.asked_for() == ["pair", "reset"]
    (unit.system / "bluetooth/pad").touch()
    reset.reset_unit()
    assert [path.name for each in (unit.home, unit.system) for path in each.rglob("*")] == ["bluetooth"]
    assert unit.orders() == ["stop captionbox.service", "reboot"]


def test_a_reset_that_lost_its_power_is_finished_before_a_new_file_is_taken(unit):
    unit.put(WITH_SECRETS)
    boot()
    (unit.system / reset.ORDERED).touch()
    unit.put()
    boot()
    assert ((unit.home / "invitation.json").exists(), identity().network.wifi) == (False, None)
    assert (unit.home / "settings.toml").exists()


def test_elsewhere_a_reset_erases_only_what_is_the_boxs_own(home):
    for name in ("fleet", "syncthing", "sync"):
        (home / name).mkdir()
    assert captionbox("words", "add", "Gaspé").returncode == 0
    assert "entries of the dictionary: 1" in only_line(captionbox("reset", "--erase"))
    (home / "as-aired.sqlite3").write_text("damaged" * 100)
    assert captionbox("reset", "--erase", "--even-what-is-only-here").returncode == 0
    assert sorted(os.listdir(home)) == ["fleet", "syncthing"]  # noqa: PTH208


def test_the_manuals_boot_file_is_taken(unit):
    manual = (Path(__file__).parents[2] / "docs/technician.md").read_text()
    unit.put(re.findall(r"```toml boot\n(.*?)```", manual, re.DOTALL)[0])
    boot()
    unit.reset()  # the power goes in mid-test
    boot()
    assert (unit.note(), unit.asked_for()) == (None, ["bench"])


def test_a_file_that_cannot_be_wiped_is_not_taken_twice(unit, monkeypatch):
    def read_only(_):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(enrolment, "wipe", read_only)
    unit.put()
    boot()
    Accounts(unit.home).sign_in("engineer", LABEL, PASSWORD)
    boot()
    assert ("cannot be wiped" in standing_problem(), bool(Accounts(unit.home).sign_in("engineer", PASSWORD))) == (
        True,
        True,
    )
