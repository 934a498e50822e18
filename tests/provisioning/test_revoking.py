"""A unit that is shut out stays out: from the server, from later sticks, and after a restore."""

import shutil

import pytest

from firmware.errors import BoxError
from firmware.sync.joining import join
from firmware.sync.membership import joined, save
from provisioning.server import boxes, revoking, roll_call
from provisioning.server.backup import back_up, restore
from provisioning.server.fleet import Fleet
from provisioning.server.stick import write_stick
from tests.helpers import only_line
from tests.provisioning.test_enrol import fleet
from tests.provisioning.test_server import PACK, release_of
from tests.rig.box import PASSWORD, Client
from tests.rig.fleet import RunningServer, sync


def listed(ours):
    with ours.server.fleet.reading() as db:
        found = roll_call.members(db, ours.id, 0)
    return [each["name"] for each in found["boxes"]], [each["name"] for each in found["awaited"]]


def test_a_revoked_box_cannot_open_a_later_stick_even_under_anothers_number(station, tmp_path):
    kept, stolen, server = station.box(name="Kept"), station.box(name="Stolen"), station.server.fleet
    station.release({PACK: b"private"})
    assert revoking.revoke(server, station.id, "stolen") == [f"Box {joined(stolen).box} (Stolen)"]
    write_stick(server, server.organisation(station.name), tmp_path)
    sync(kept, stick=tmp_path)
    assert release_of(kept) == 2
    for number in (joined(stolen).box, joined(kept).box):
        save(stolen, joined(stolen).model_copy(update={"box": number}))
        with pytest.raises(BoxError, match="no key for this box"):
            sync(stolen, stick=tmp_path)


def test_a_unit_that_is_lost_before_it_joins_can_be_revoked(ours, tmp_path):
    tokens = [boxes.new_token(ours.server.fleet, ours.id, "Gaspé", name) for name in ("Percé 1", "Percé 2", "Twin")]
    ours.box(name="Twin")
    for unit, said in (("Twin", "Several units"), ("Nobody", "There is no box")):
        with pytest.raises(BoxError, match=said):
            revoking.revoke(ours.server.fleet, ours.id, unit)
    revoking.revoke(ours.server.fleet, ours.id, "perce-1")
    ours.technician("DELETE", f"/api/tokens/{ours.technician('GET', '/api/fleet')['awaited'][-1]['digest']}")
    assert listed(ours) == (["Twin"], ["Percé 2"])
    for token in (tokens[0], tokens[2]):
        with pytest.raises(BoxError, match="no longer good"):
            join(tmp_path, ours.server.url, token, "Thief")


def test_a_restore_serves_nothing_until_it_is_admitted_and_boxes_give_back_the_revocations(tmp_path):
    with RunningServer() as server:
        ours = server.organisation("Ours")
        kept, stolen = ours.box(tmp_path / "a", "Kept"), ours.box(tmp_path / "b", "Stolen")
        token, signed_in = ours.token(), ours.technician
        back_up(server.fleet, tmp_path / "all.zip")
        join(tmp_path / "c", server.url, token, "Stolen later")
        for unit in ("Stolen", "Stolen later"):
            revoking.revoke(server.fleet, ours.id, unit)
        back_up(server.fleet, tmp_path / "newer.zip", new_keys_for=ours.id)
        sync(kept)
        server.stop()
        shutil.rmtree(server.home)
        restore(Fleet(server.home), tmp_path / "all.zip")
        server.start()

        assert (listed(ours), signed_in.attempt("GET", "/api/fleet")[0]) == ((["Kept", "Stolen"], ["Gaspé"]), 401)
        assert Client(server).attempt("POST", "/api/session", {"name": "Ours", "password": PASSWORD})[0] == 503
        for attempt in (
            lambda: sync(stolen),
            lambda: join(tmp_path / "d", server.url, token, "Thief"),
            lambda: write_stick(server.fleet, server.fleet.organisation("Ours"), tmp_path),
            lambda: sync(kept),
        ):
            with pytest.raises(BoxError, match="on hold"):
                attempt()
        assert "Kept, at Gaspé: heard" in server.command("admit", "--organisation=Ours").stdout
        assert listed(ours) == (["Kept"], [])
        with pytest.raises(BoxError, match="revoked"):
            sync(stolen)
        with pytest.raises(BoxError, match="not signed by"):  # that backup is older than the keys that it has seen
            sync(kept)
        sync(ours.box(kept))


def test_no_command_makes_a_second_server_by_mistake(home, tmp_path):
    enrol = "enrol", "A", "--lang=fr", "--site=B", "--server=https://127.0.0.1:1", "--out", tmp_path / "out"
    for command in (enrol, ("backup", tmp_path / "empty.zip")):
        assert "There is no server in" in only_line(fleet(*command))
    assert not {"out", "empty.zip"} & {path.name for path in tmp_path.iterdir()}
    (keys := home / "fleet/organisations/1/keys").mkdir(parents=True)
    (keys / "root.pem").touch()  # as when fleet.toml has lost its 'database'
    assert "its database is empty" in only_line(fleet("organisation", "add", "Second"))
