"""Whatever goes wrong in a sync, the box keeps a whole, good set."""

import hashlib
import io
import os
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np
import psutil
import pytest

from decoder_core.adapter.adapter import Adapter
from decoder_core.words.entry import Entry
from firmware.errors import BoxError
from firmware.store import sets
from firmware.sync import schedule
from firmware.sync.agent import Agent
from firmware.sync.membership import joined, sync_state
from firmware.sync.sources import Mirror, Server
from firmware.unit.places import BENCH_ALARM, set_bench_alarm
from firmware.voices.shelf import Shelf
from provisioning.server import signing
from provisioning.server.stick import write_stick
from tests.firmware.test_voices import profile
from tests.helpers import CAPTIONBOX, captionbox, only_line, wait_until
from tests.provisioning.test_server import PACK, put, release_of, words
from tests.rig.box import RunningBox
from tests.rig.fleet import Website, sync
from tests.rig.site import SENTENCE
from tests.speech import load

OTHER = "topics/world.fr.npz"


def files_of(home):
    """Each is checked against the set's own list."""
    listed = sets.contents(sets.current(home)).files
    found = {path: (sets.current(home) / path).read_bytes() for path in listed}
    assert {path: hashlib.sha256(content).hexdigest() for path, content in found.items()} == listed
    return found


@pytest.fixture
def synced(station):
    """A box on release 2, while release 3 waits."""
    station.release({PACK: b"old" * 1000, OTHER: b"same"})
    sync(home := station.box())
    station.earlier = {path.name: path.read_bytes() for path in station.publisher.repository.metadata.iterdir()}
    station.release({PACK: b"new" * 1000})
    return home


def tampered_file(station, _):
    station.publisher.path_of(station.publisher.newest_files()[PACK]).write_bytes(b"bad" * 1000)


def cut_off_file(station, _):
    station.publisher.path_of(station.publisher.newest_files()[PACK]).write_bytes(b"new" * 400)


def endless_file(station, _):
    station.publisher.path_of(station.publisher.newest_files()[PACK]).write_bytes(b"new" * 2_000_000)


def tampered_metadata(station, _):
    path = max(station.publisher.repository.metadata.glob("*.targets.json"))
    path.write_bytes(path.read_bytes().replace(b"3000", b"3001"))


def cut_off_metadata(station, _):
    os.truncate(station.publisher.repository.metadata / "timestamp.json", 100)


def expired(station, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(signing, "FRESH_FOR", timedelta(hours=-1))
        station.publisher.publish()


def wrongly_signed(station, _):
    own, other = station.publisher.repository.metadata, station.server.organisation(f"{station.name} b").publisher
    other.repository.rotate()
    for _ in range(6):
        other.publish()
    for path in other.repository.metadata.glob("*.json"):
        shutil.copy(path, own / path.name) if "root" not in path.name else None


@pytest.mark.parametrize(
    ("spoil", "why"),
    [
        (tampered_file, "not the file that was signed"),
        (cut_off_file, "not the file that was signed"),
        (endless_file, "not the file that was signed"),
        (tampered_metadata, "not signed by"),
        (cut_off_metadata, "damaged"),
        (expired, "have expired"),
        (wrongly_signed, "not signed by"),
    ],
)
def test_a_bad_file_is_refused_and_the_next_good_one_is_taken(station, synced, spoil, why, monkeypatch):
    spoil(station, monkeypatch)
    put(synced, Entry("Still"))
    with pytest.raises(BoxError, match=why):
        sync(synced)
    assert files_of(synced)[PACK] == b"old" * 1000
    assert why in station.technician("GET", "/api/fleet")["boxes"][0]["report"]["sync_fault"]
    for _ in range(6):
        station.publisher.publish()
    station.release({PACK: b"good"})
    sync(synced)
    assert (files_of(synced)[PACK], sync_state(synced).fault) == (b"good", None)


def test_old_metadata_played_again_is_refused(station, synced):
    sync(synced)
    for name, content in station.earlier.items():
        (station.publisher.repository.metadata / name).write_bytes(content)
    with pytest.raises(BoxError, match="older than"):
        sync(synced)
    assert files_of(synced)[PACK] == b"new" * 1000


def test_a_sync_resumes_and_fetches_only_what_changed(synced, monkeypatch):
    read, asked = Server.read, []

    def cut_once(self, path, start=0):
        content = b"".join(read(self, path, start))
        asked.append((content[:3], start))
        if content == b"new" * 1000:
            yield content[:1200]
            raise BoxError("The line was cut.")
        yield content

    monkeypatch.setattr(Server, "read", cut_once)
    with pytest.raises(BoxError, match="was cut"):
        sync(synced)
    sync(synced)
    assert ([each for each in asked if each[0] in (b"new", b"sam")], release_of(synced)) == (
        [(b"new", 0), (b"new", 1200)],
        3,
    )


def test_the_base_model_comes_from_any_web_server_and_nothing_private_does(station, monkeypatch):
    content, home = bytes(range(256)) * 20, station.box()
    name = station.publisher.store(content, is_public=True)
    station.publisher.release({"model/encoder.tflite": name, PACK: station.publisher.store(b"private")}, "A model")
    (station.server.fleet.public / name).write_bytes(bytes(len(content)))
    with Website({f"/{name}": (200, {"Content-Length": len(content)}, content[:1000])}) as mirror:
        ask = Server.ask
        monkeypatch.setattr(Server, "ask", lambda *given: ask(*given).model_copy(update={"mirror": mirror.url}))
        with pytest.raises(BoxError, match="was cut"):
            list(Mirror(mirror.url).read(name))
        mirror.pages[f"/{name}"] = (200, {}, content)
        sync(home)
        with Website({f"/{name}": (302, {"Location": f"{mirror.url}/{name}"}, b"")}) as front:
            assert b"".join(Mirror(front.url).read(name, 1000)) == content[1000:]
    (station.server.fleet.public / name).unlink()
    assert files_of(home) == {"model/encoder.tflite": content, PACK: b"private"}
    assert (set(mirror.paths), any("Authorization" in headers for _, headers in mirror.asked)) == ({f"/{name}"}, False)


@pytest.mark.parametrize("clock", ["1980-01-01 00:00:00", "2062-01-01 00:00:00"])
def test_a_box_from_the_shelf_syncs_through_new_keys_whatever_its_clock_says(station, clock):
    home = station.box()
    for _ in range(3):
        station.publisher.repository.rotate()
    put(other := station.box(), Entry("Meanwhile"))
    station.publisher.publish()
    sync(other)
    result = subprocess.run(
        ["faketime", clock, *CAPTIONBOX, "sync"], env=os.environ | {"CAPTIONBOX_HOME": str(home)}, capture_output=True
    )
    assert (result.stderr, release_of(home), list(words(home))) == (b"", 1, ["Meanwhile"])
    assert len(list(station.publisher.home.glob("keys/*"))) == 4


def test_a_stick_carries_the_same_files_and_shows_nothing_to_whoever_finds_it(station, synced, tmp_path):
    put(other := station.box(), Entry("Pohénégamook"))
    sync(other)
    fleet = station.server.fleet
    with pytest.raises(BoxError, match="holds nothing"):
        sync(synced, stick=tmp_path)
    folder = write_stick(fleet, fleet.organisation(station.name), tmp_path)
    assert not any(
        secret in path.read_bytes() for path in folder.rglob("*.*") for secret in (b"newnew", b"gamook", b"sports")
    )
    (sealed := folder / f"files/{station.publisher.newest_files()[PACK]}.sealed").write_bytes(sealed.read_bytes()[:-9])
    with pytest.raises(BoxError, match="damaged"):
        sync(synced, stick=tmp_path)
    assert release_of(synced) == 2
    write_stick(fleet, fleet.organisation(station.name), tmp_path)
    sync(synced, stick=tmp_path)
    assert (files_of(synced)[PACK], list(words(synced))) == (b"new" * 1000, ["Pohénégamook"])


def test_sigkill_at_every_change_to_the_disk(station, synced, tmp_path):
    put(synced, Entry("Mine"))
    old, new = files_of(synced), {PACK: b"new" * 1000, OTHER: b"same"}
    subprocess.run([sys.executable, "-m", "tests.rig.killed", "sync", synced, tmp_path], check=True)
    homes = sorted(tmp_path.iterdir(), key=lambda path: int(path.name))
    is_new = [[old, new].index(files_of(home)) for home in homes]
    assert (len(homes) > 30, is_new[0], is_new[-1], sorted(is_new)) == (True, 0, 1, is_new)
    for home in homes:
        sync(home)
        assert (files_of(home), list(words(home))) == (new, ["Mine"])
        assert [path.name for path in (home / "sets").glob(".*")] == []


def adapter_bytes(change):
    adapter = Adapter.load()
    replace(adapter, up=change(adapter.up)).save(file := io.BytesIO())
    return file.getvalue()


def test_a_signed_but_useless_network_is_refused_and_one_that_rots_is_given_up(station, home, model_folder):
    def captions():
        return "le seul participant" in captionbox("caption", SENTENCE.path, "--lang=fr").stdout

    station.box(home)
    station.release({"adapter.npz": adapter_bytes(lambda up: up * 0.99)})
    sync(home, tries=True)
    station.release({"adapter.npz": adapter_bytes(lambda up: up * 50)})
    assert "Release 3 failed its trial (with its network" in only_line(captionbox("sync"))
    station.release({OTHER: b"with it"})
    with pytest.raises(BoxError, match="failed on this box before"):
        sync(home, tries=True)
    assert (release_of(home), station.technician("GET", "/api/fleet")["boxes"][0]["report"]["refused"]) == (2, 4)
    station.publisher.give_everyone(2)
    station.release({PACK: b"not a model"})
    with pytest.raises(BoxError, match="is damaged"):
        sync(home, tries=True)
    os.truncate(sets.current(home) / "adapter.npz", 1000)
    assert (captions(), sets.current(home).exists()) == (True, False)
    station.publisher.give_everyone(2)
    for name in ("Marie", "Luc"):
        Shelf(station.publisher.home, name).add_profile("fr", profile(is_deaf=name == "Luc"))
    station.publisher.publish()
    with pytest.raises(BoxError, match=r"luc/fr.npz failed its trial, and is left out"):
        sync(home, tries=True)
    assert list(files_of(home)) == ["adapter.npz", "voices/marie/fr.npz"]


def test_a_network_that_kept_killing_the_decoder_does_not_come_back_with_the_next_release(station, synced):
    station.release({"adapter.npz": b"fatal"})
    sync(synced)
    assert (sets.roll_back(synced), release_of(synced)) == (True, 2)
    station.release({PACK: b"newer"})
    with pytest.raises(BoxError, match="failed on this box before"):
        sync(synced)


def test_a_running_box_reports_obeys_yields_to_the_air_and_takes_up_a_new_network(station, model_folder):
    with RunningBox(console="off") as box:

        def decoder():
            with suppress(psutil.Error):
                return {each.pid for each in box.children if "spawn_main" in " ".join(each.cmdline())}
            return set()

        def seen():
            return station.technician("GET", "/api/fleet")["boxes"][0]

        box.ask("on-air")
        station.box(box.home)
        wait_until(lambda: seen()["report"].get("on_air"))
        assert "on air" in only_line(box.command("sync"))
        path = f"/api/boxes/{joined(box.home).box}"
        for kind, text in [
            ("settings", 'topic = "sports"'),
            ("settings", "delay = 7"),
            ("settings", "sync.send_audio = true"),
            ("bundle", ""),
            ("restart", ""),
            ("waive", ""),
        ]:
            station.technician("POST", f"{path}/orders", {"kind": kind, "text": text})
        set_bench_alarm(box.home, "It failed.")
        Agent(box.home, box.config, {"lang": "fr"}).turn()
        assert not (box.home / BENCH_ALARM).exists()
        outcomes = [each["outcome"] for each in station.technician("GET", f"{path}/orders")["orders"]][::-1]
        for outcome, wanted in zip(
            outcomes, ["Done", "bad value for 'delay'", "only at the box", "Done", "on air", "Done"], strict=True
        ):
            assert wanted in outcome
        assert station.technician("GET", f"{path}/support.zip")[:2] == b"PK"
        wait_until(lambda: box.ask()["topic"] == "sports")
        assert "# on its label" in box.config.read_text()

        station.release({"adapter.npz": adapter_bytes(lambda up: up * 0.99)})
        box.ask("off-air")
        first, syncing = decoder(), subprocess.Popen([*CAPTIONBOX, "sync"], env=box.env, stderr=subprocess.PIPE)
        wait_until(lambda: list(box.home.glob("sets/*/adapter.npz")))
        box.ask("on-air")
        assert (syncing.wait(3), b"sync stopped" in syncing.stderr.read(), sets.current(box.home).exists()) == (
            1,
            True,
            False,
        )
        box.ask("off-air")
        assert box.command("sync").stderr == ""
        wait_until(lambda: decoder() - first)
        station.server.stop()
        box.ask("on-air")
        box.say(load(SENTENCE.path) / 2)
        wait_until(lambda: "conférence" in box.text())
        station.server.start()


def test_each_night_has_its_own_moment_and_a_box_that_is_never_on_at_night_syncs_by_day():
    settings, start = schedule.SyncSettings(), datetime(2027, 1, 4, 12).timestamp()

    def syncs(box, is_on):
        times = [start]
        for now in np.arange(start, start + 6 * 86_400, 300).tolist():
            if is_on(datetime.fromtimestamp(now).hour) and schedule.is_due(
                settings, box, now, times[-1], 9999, now - times[-1]
            ):
                times.append(now)
        return times[1:]

    nightly = [datetime.fromtimestamp(at) for box in range(4) for at in syncs(box, lambda _: True)]
    assert (
        len(nightly),
        {each.hour for each in nightly} <= {3, 4, 5},
        len({each.time() for each in nightly}) > 10,
    ) == (24, True, True)
    assert all(
        after - before < 2.1 * 86_400 for before, after in pairwise([start, *syncs(1, lambda hour: 9 <= hour < 17)])
    )
    assert len(syncs(1, lambda hour: 9 <= hour < 17)) >= 3
    assert not schedule.is_due(settings, 1, start + 9e5, start, idle_s=60, since_try_s=9e5)
