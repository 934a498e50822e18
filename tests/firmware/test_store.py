import csv
import json
import os
import shutil
import sqlite3
import wave
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime
from types import SimpleNamespace

import numpy as np
import pytest

from firmware.commands.log import export_log
from firmware.errors import BoxError
from firmware.store import resume
from firmware.store.database import MIGRATIONS, open_for_reading, open_for_writing
from firmware.store.home import LOG, made_home
from firmware.store.keeper import Keeper
from firmware.store.resume import Resume
from firmware.supervision.clock import Clock
from tests.helpers import captions
from tests.speech import RATE

NEW_YEAR = datetime.fromisoformat("2027-01-01T00:00-05:00").timestamp()
DAY = 86_400


@pytest.fixture
def now():
    return SimpleNamespace(s=0.0, offset=NEW_YEAR)


@pytest.fixture
def clock(now):
    return Clock(has_battery=True, monotonic=lambda: now.s, unix=lambda: now.s + now.offset)


@pytest.fixture
def keeper(home, clock):
    return Keeper(made_home(home), clock)


def air(keeper, now, text, at_s):
    now.s = at_s
    keeper.log.sent("port", captions(text, origin_s=at_s - 0.8), at_s)
    keeper.keep()


def stored(home, columns="text"):
    with closing(sqlite3.connect(home / LOG)) as connection:
        return connection.execute(f"SELECT {columns} FROM aired").fetchall()


def test_any_span_comes_out_in_each_format(keeper, now, tmp_path, capsys):
    air(keeper, now, "avant", DAY - 1)
    keeper.log.event("On air, by the contact.")
    air(keeper, now, "Bonsoir +. =1+1", DAY + 60)
    keeper.log.proved("port", "echoed", DAY, DAY + 61)
    now.s += 10
    keeper.log.dropped("port", captions("perdu"))
    air(keeper, now, "après", 2 * DAY)
    for out in (None, tmp_path / "a.csv", tmp_path / "a.jsonl"):
        export_log("2027-01-02", "2027-01-02", "America/Montreal", out)
    assert capsys.readouterr().out.splitlines() == [
        "2027-01-02 00:01:00   port  Bonsoir.",
        "2027-01-02 00:01:00   port  =1+1",
        "2027-01-02 00:01:10   port NOT AIRED  perdu",
    ]
    rows = list(csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    assert [row["text"] for row in rows] == ["Bonsoir", ".", "'=1+1", "perdu"]
    first = json.loads((tmp_path / "a.jsonl").read_text().splitlines()[0])
    assert (first["at"], first["delay_s"], first["outcome"]) == ("2027-01-02T00:01:00.000-05:00", 0.8, "echoed")


def test_rows_written_in_1970_get_their_true_date_once_it_is_known(home, now):
    now.offset = 0
    clock = Clock(has_battery=True, monotonic=lambda: now.s, unix=lambda: now.s + now.offset)
    air(keeper := Keeper(made_home(home), clock), now, "tôt", 10)
    assert stored(home, "at, clock_trusted") == [(10, 0)]
    now.offset = NEW_YEAR
    clock.check()
    keeper.keep()
    assert stored(home, "at, clock_trusted") == [(NEW_YEAR + 10, 1)]


def test_text_is_kept_two_years_and_a_clock_in_the_far_future_cannot_empty_the_log(keeper, now, home):
    for day in (0, 10, 400, 731):
        air(keeper, now, f"j{day}", day * DAY)
    assert len(stored(home)) == 4
    air(keeper, now, "j735", 735 * DAY)
    assert stored(home)[0] == ("j10",)
    air(keeper, now, "2099", 26_000 * DAY)
    assert stored(home)[0] == ("j400",)


def test_a_log_that_cannot_be_written_waits_in_memory(keeper, now, home):
    air(keeper, now, "un", 1)
    with closing(sqlite3.connect(home / LOG)) as other:
        other.execute("BEGIN IMMEDIATE")
        air(keeper, now, "deux", 2)
        assert "The log waits in memory" in keeper.fault
    air(keeper, now, "trois", 3)
    assert (stored(home), keeper.fault) == ([("un",), ("deux",), ("trois",)], None)


def test_a_log_from_a_later_release_is_left_alone(keeper, now, home):
    with closing(sqlite3.connect(home / LOG)) as connection:
        connection.execute("PRAGMA user_version = 99")
    air(keeper, now, "un", 1)
    assert "a later release" in keeper.fault
    with pytest.raises(BoxError, match="a later release"):
        export_log(None, None, None, None)


def test_a_log_from_an_earlier_release_is_read_before_the_box_has_run(home):
    open_for_writing(home / LOG, MIGRATIONS[:1]).close()
    with closing(open_for_reading(home / LOG)) as log:
        assert log.execute("SELECT confidence FROM aired").fetchall() == []


@pytest.mark.parametrize("is_new", [True, False])
def test_several_may_open_a_new_or_an_earlier_log_at_once(home, is_new):
    def opened(_):
        with closing(open_for_writing(home / LOG)) as log:
            return log.execute("SELECT count(confidence) FROM aired").fetchone()

    if not is_new:
        open_for_writing(home / LOG, MIGRATIONS[:1]).close()
    with ThreadPoolExecutor(4) as openers:
        assert list(openers.map(opened, range(4))) == 4 * [(0,)]


def test_the_oldest_recordings_go_first_when_space_runs_low_and_the_text_stays(keeper, now, home, monkeypatch):
    def free_bytes(amount):
        used = lambda: sum(path.stat().st_size for path in (home / "recordings").iterdir())  # noqa: E731
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=amount - used()))

    free_bytes(2e9)
    for turn in (1, 2, 3):
        keeper.recorder.add("../Marie", np.full(turn * RATE, 0.5, np.float32), 100 * turn)
        air(keeper, now, "mot", 100 * turn)
    free_bytes(1e9 + 4 * 2 * RATE)
    keeper.keep()
    (kept,) = (home / "recordings").iterdir()
    with wave.open(str(kept)) as file:
        assert file.getnframes() == 3 * RATE
    assert (len(stored(home)), keeper.fault, kept.stat().st_mode & 0o077) == (3, None, 0)


def test_an_idle_box_writes_nothing_to_its_card(keeper, now, home):
    def written():
        return {path: path.stat().st_mtime_ns for path in home.rglob("*") if not path.name.endswith("-shm")}

    keeper.state = Resume()
    air(keeper, now, "un", 1)
    before = written()
    for now.s in range(2, 3 * DAY, 3600):
        keeper.keep()
    assert written() == before


def test_an_idle_box_only_dates_its_saved_state_anew(home):
    now = [0.0]
    clock = Clock(has_battery=True, monotonic=lambda: now[0], unix=lambda: 1.8e9 + now[0])
    keeper, path = Keeper(home, clock), home / "resume.json"
    keeper.state = resume.Resume(muted=True)
    keeper._save_state()
    with path.open() as first:
        now[0] = 5 * 3600
        keeper._save_state()
        assert os.fstat(first.fileno()).st_nlink == 1  # it has not been replaced
    assert [resume.load(path, 1.8e9 + hours * 3600).muted for hours in (5.9, 6.1)] == [True, False]
