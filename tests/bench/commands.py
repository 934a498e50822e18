"""Every command that no other part times: at a usual station, and with ten times its data and ten times the input."""

import json
import shlex
import sys
from contextlib import chdir
from dataclasses import asdict
from datetime import UTC, date, datetime
from pathlib import Path
from unittest.mock import patch

import numpy as np
from sqlalchemy import select
from typer.main import get_command

from decoder_core.adapter.adapter import SHIPPED
from firmware.commands.app import app_for
from firmware.sync.membership import SyncState, save
from firmware.unit.bench_report import BenchReport, Check, save_report
from provisioning.__main__ import app as fleet_app
from provisioning.server import tables
from tests.bench import station
from tests.bench.names import new_home, saved
from tests.bench.process import measure
from tests.bench.report import table, target
from tests.bench.station import DAY_S, PROGRAMME_WORDS, SIZES, YESTERDAY
from tests.bench.streams import sources
from tests.helpers import CAPTIONBOX, spoken, write_wav
from tests.rig.box import PASSWORD, RunningBox
from tests.rig.fleet import FLEET
from tests.speech import silence, synthetic

PROGRAMS = {"captionbox": (CAPTIONBOX, app_for([])), "captionbox-fleet": (FLEET, fleet_app)}
LEFT_OUT = {
    "other parts time them": {
        "captionbox": ["caption", "align", "run", "convert", "report", "build-model", "voice shift"],
        "captionbox-fleet": ["serve", "nightly", "corpus"],
    },
    "they need root, hardware or MicroPython": {
        "captionbox": ["selftest", "bench-test", "pico flash", "pico video"],
        "captionbox-fleet": ["image", "install", "firmware-key new", "firmware-key switch"],
    },
    "they train": {"captionbox-fleet": ["train", "train-phones", "train-programme", "voice train"]},
    "they last a set time": {"captionbox": ["demo", "partner find"]},
    "they are `captionbox`'s own": {
        "captionbox-fleet": ["voice list", "voice shift", "voice rollback", "voice discard", "voice delete"]
    },
}
STARTS = 5
SHOWN = 12


def _names(command, name):
    inner = getattr(command, "commands", {})
    return [each for word in inner for each in _names(inner[word], f"{name} {word}")] or [name]


class Shell:
    """Keeps each command's cost. A `note` tells apart several runs of one."""

    def __init__(self):
        self.costs = {}
        self._known = [name for program, (_, app) in PROGRAMS.items() for name in _names(get_command(app), program)]

    def __call__(self, line, note=""):
        program, *arguments = shlex.split(line)
        name = next(name for name in self._known if f"{line} ".startswith(f"{name} "))
        cost = self.costs[f"`{name}` {note}".strip()] = measure(*PROGRAMS[program][0], *arguments, typed=PASSWORD)
        return cost.output.strip()

    def finished(self):
        left_out = {f"{program} {name}" for each in LEFT_OUT.values() for program in each for name in each[program]}
        untimed = set(self._known) - left_out - {name.split("`")[1] for name in self.costs}
        assert not untimed, f"Time these, or say in LEFT_OUT why not: {untimed}"
        return self.costs


def _words(run, size):
    saved(Path("roster.txt"), station.names(200 * size, "roster"))
    saved(Path("script.txt"), [station.text(station.SCRIPT_WORDS * size, "today")])
    saved(Path("archive.txt"), [station.text(20_000 * size, "archive")])
    write_wav(Path("name.wav"), np.tile(np.concatenate([synthetic("Jacaille", "fr"), silence(1)]), 3))
    for rest in ("add Jacaille", "say Jacaille --lang fr --audio name.wav", "pronounce Jacaille --lang fr"):
        run(f"captionbox words {rest}")
    for rest in ("import roster.txt", "export a.csv", "list", "accept --all", "reject Jacaille", "remove Jacaille"):
        run(f"captionbox words {rest}")
    run("captionbox prepare script.txt --topic world --lang fr")
    run("captionbox topic add council")
    for rest in ("learn council archive.txt", "export council a.arpa", "score council script.txt"):
        run(f"captionbox topic {rest} --lang fr")
    for rest in ("list", "remove council", "forget world --scripts --lang fr"):
        run(f"captionbox topic {rest}")


def _recorded(run, size):
    first, last = (datetime.fromtimestamp(YESTERDAY - DAY_S * ago, UTC).date() for ago in (size - 1, 0))
    run(f"captionbox log --from {first} --to {last} --time-zone UTC --out log.csv")
    words = spoken(station.text(1000 * size, "match"))
    saved(Path("match.jsonl"), (json.dumps(asdict(word)) for word in words))
    speech = sources()["fr Canadian voice"].samples
    write_wav(Path("match.wav"), np.resize(speech, len(silence(words[-1].end))))
    run("captionbox highlights match.wav --lang fr --topic hockey --transcript match.jsonl --out a.edl")


def _on_air(run, home):
    with RunningBox(home=home) as box:
        run("captionbox status")
        run("captionbox do clear")
        code = run("captionbox partner invite")
        with new_home():
            run(f"captionbox partner pair {box.partner_address} {code} --name booth")
    for rest in ("partner list", "partner remove booth", "release"):
        run(f"captionbox {rest}")
    for kind in ("user", "token"):
        for rest in ("add Anne", "list", "remove Anne"):
            run(f"captionbox {kind} {rest}")
    for rest in ("list", "discard Marie --lang fr", "rollback Marie --lang fr", "delete Marie"):
        run(f"captionbox voice {rest}")


def _fleet(run, home, size):
    saved(Path("units.csv"), ["name,serial", *(f"Unit {number},CB-{number}" for number in range(10 * size))])
    for number in range(10 * size):
        facts = {"serial": f"CB-{number}", "name": f"Unit {number}", "firmware": "0.1.0", "number": 1, "at": YESTERDAY}
        save_report(Path(), BenchReport(**facts, checks=[Check(check="audio", result="passed", detail="")] * 10))
    run("captionbox-fleet bench-sheet . --units units.csv --out sheet.html")
    Path("stick").mkdir()
    with station.used_server(size) as ours:

        def on_the_server(rest):
            with patch.dict("os.environ", ours.server.env):
                return run(f"captionbox-fleet {rest}")

        run(f"captionbox join {ours.server.url} {on_the_server('token Matane --organisation Ours')}")
        with ours.server.fleet.reading() as db:  # it has all but the last programmes
            sent = (station.DAYS - 1) * size * PROGRAMME_WORDS
            save(home, SyncState(epoch=db.scalar(select(tables.server.c.epoch)), aired_to=sent))
        run("captionbox sync")
        run("captionbox sync", "with nothing new")
        enrol = f"enrol units.csv --site Matane --lang fr --server {ours.server.url}"
        for rest in (enrol, "boxes", f"log 1 {date.fromtimestamp(YESTERDAY)}", "revoke 1", "user add Anne"):
            on_the_server(f"{rest} --organisation Ours")
        for rest in ("stick stick", f"publish --adapter {SHIPPED}", "rotate-keys rotated.zip"):
            on_the_server(f"{rest} --organisation Ours")
        for rest in ("user remove Anne", "organisation add Theirs", "backup backup.zip"):
            on_the_server(rest)
    with new_home():
        run("captionbox-fleet restore backup.zip")
        run("captionbox-fleet admit --organisation Ours")


def costs(size):
    with new_home() as files, new_home() as home, chdir(files):
        station.fill_home(home, size)
        _words(run := Shell(), size)
        _recorded(run, size)
        _on_air(run, home)
        _fleet(run, home, size)
        run("captionbox reset --erase --even-what-is-only-here")
    return run.finished()


def report(_options):
    usual, large = map(costs, SIZES)
    times = {name: large[name].processor_s / usual[name].processor_s for name in usual}
    memory = {name: large[name].peak_mb / usual[name].peak_mb for name in usual}

    def figures(name):
        costs = usual[name].wall_s, large[name].wall_s, times[name], usual[name].peak_mb, large[name].peak_mb
        return np.array(costs)

    rows = {name: figures(name) for name in sorted(large, key=lambda name: -large[name].wall_s)[:SHOWN]}
    rows[f"The median of all {len(usual)}"] = np.median(list(map(figures, usual)), axis=0)
    header = ["Command", "Usual, s", "Ten times, s", "Processor time, times", "Usual, MB", "Ten times, MB"]
    lines = [[name, *map("{:.1f}".format, row[:3]), *map("{:.0f}".format, row[3:])] for name, row in rows.items()]
    table("The slowest commands", header, lines)
    for what, growths in (("time", times), ("memory", memory)):
        worst = max(growths, key=growths.get)
        target(f"Most growth of a command's {what}, with ten times the job ({worst})", growths[worst], SIZES[1])

    def start_s(*command):
        return min(measure(*command).processor_s for _ in range(STARTS))

    yardstick_s = start_s(sys.executable, "-c", "import numpy, pydantic.main, typer")
    for program, (command, _) in PROGRAMS.items():
        own_s = start_s(*command, "--help")
        target(f"`{program} --help` ({own_s:.2f} s), against importing its libraries", own_s / yardstick_s, 2)
