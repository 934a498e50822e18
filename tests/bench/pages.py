"""Every route of the console and of the fleet page, at a usual station and at one with ten times the data."""

import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import PurePosixPath
from urllib.parse import urlsplit

import numpy as np
from sqlalchemy import insert

from firmware.console import app as console_app
from firmware.store import export
from firmware.transcripts.output import FORMATS
from provisioning.server import app as server_app
from provisioning.server import tables
from tests.bench import station
from tests.bench.names import new_home
from tests.bench.report import table, target
from tests.bench.station import DAY_S, PROGRAMME_S, SIZES, YESTERDAY
from tests.bench.streams import sources
from tests.helpers import captionbox, wait_until, write_wav
from tests.rig.box import PASSWORD, Client, RunningBox
from tests.rig.sockets import LiveSocket
from tests.speech import silence

ROUTES = {
    "Console": [f"{method} {path}" for method, path, *_ in console_app.ROUTES],
    # The rest are the boxes', which `boxes` and `commands` time.
    "Fleet": [f"{method} {path}" for method, path, *_ in server_app.ROUTES if not path.startswith("/box/")],
}
LEFT_OUT = {
    "POST /api/voice/shift": "it runs `voice shift`, which `shift` times",
    "POST /api/partners/search": "it listens to the network for a fixed time",
    "POST /api/partners": "it needs a second box; `commands` times the same exchange",
    "POST /api/unit/pair": "it needs a unit, and only makes an empty file",
    "POST /api/unit/bench-test": "the same",
    "POST /api/unit/reset": "the same, after the work of its GET",
}
LEAST_S = 0.005  # a ratio to a shorter time is noise
SHOWN = 12


class Stopwatch:
    """Times the requests of `client` to one server. A `note` tells apart several to one route."""

    def __init__(self, name, pid, client):
        self.name, self.client, self.times, self._untimed = name, client, {}, set(ROUTES[name]) - set(LEFT_OUT)
        self._processor_clock = ~pid << 3 | 2  # clock_getcpuclockid's, since /proc counts in steps of 10 ms

    @contextmanager
    def timing(self, request, note=""):
        method, path = request.partition("?")[0].split()
        route = next((each for each in ROUTES[self.name] if _matches(each, method, path)), f"{method} {path}")
        started, processor_s = time.monotonic(), time.clock_gettime(self._processor_clock)
        yield
        self.times[f"{self.name}: `{route}` {note}".strip()] = (
            time.monotonic() - started,
            time.clock_gettime(self._processor_clock) - processor_s,
        )
        self._untimed.discard(route)

    def __call__(self, request, body=None, note=""):
        with self.timing(request, note):
            return self.client(*request.split(), body)

    def finished(self):
        assert not self._untimed, f"Time these, or say in LEFT_OUT why not: {self._untimed}"
        return self.times


def _matches(route, method, path):
    pattern = "/".join("*" if "{" in part else part for part in route.split()[1].split("/"))
    return route.startswith(f"{method} ") and PurePosixPath(path).match(pattern)


def _on_air(ask, box):
    for path in ("/", "/static/app.js", "/screen", "/api/session", "/api/status", "/metrics"):
        ask(f"GET {path}")
    ask("PUT /api/consent", {"may_record": True})
    with ask.timing("GET /api/live"):
        live = LiveSocket(f"{box.url}/api/live", ask.client.headers)
    with live:
        ask("POST /api/seat")
        ask("POST /api/actions", {"action": "practice:on"})
        box.say((reading := sources()["fr Canadian voice"].first(10)).samples)
        wait_until(lambda: not box.is_speaking and live.of_kind("own"))
        ask("POST /api/practice", {"script": " ".join(reading.texts)})
        ask.client.act("practice:off")
        ask("DELETE /api/seat")


def _preparing(ask, box, size):
    ask("GET /api/words")
    ask("GET /api/words?text=mar", note="a search")
    ask("GET /api/words.csv")
    ask("GET /api/words/sound?text=Jacaille&language=fr")
    ask("PUT /api/words", {"written": "Jacaille"})
    ask("POST /api/words/import?name=a.txt", "\n".join(roster := station.names(200 * size, "roster")).encode())
    ask("POST /api/words/status", {"words": roster, "status": "removed"})
    ask("POST /api/topics", {"name": "council"})
    script = station.text(station.SCRIPT_WORDS * size, "today").encode()
    number = ask("POST /api/scripts?name=a.txt&topic=world", script)["id"]
    for request in ("GET /api/scripts", f"GET /api/scripts/{number}", f"DELETE /api/scripts/{number}"):
        ask(request)
    ask("PUT /api/style", ask("GET /api/style"))
    ask(f"GET /api/recordings/{ask('GET /api/recordings')[0]['id']}?format=txt")
    recording = write_wav(box.home / "a.wav", silence(600 * size)).read_bytes()
    number = ask("POST /api/recordings?name=a.wav&language=fr", recording)["id"]
    wait_until(lambda: (job := ask.client("GET", "/api/recordings")[0])["share"] or job["state"] != "working")
    ask(f"DELETE /api/recordings/{number}")


def _after(ask):
    span, end = f"start={YESTERDAY}&end={YESTERDAY + PROGRAMME_S}", YESTERDAY + PROGRAMME_S
    ask("GET /api/programmes")
    ask("PUT /api/corrections", {"id": ask(f"GET /api/transcript?{span}")["words"][0][0], "text": "Jacaille"})
    ask(f"GET /api/sound?start={end - 10}&end={end}")
    for suffix in FORMATS:
        ask(f"GET /api/transcript/export?{span}&format={suffix[1:]}", note=f"as {suffix}")
    for suffix in export.FORMATS:
        ask(f"GET /api/log?{span}&format={suffix[1:]}", note=f"as {suffix}")
    ask(f"POST /api/report?{span}&name=a.txt", station.text(station.PROGRAMME_WORDS, "aired").encode(), "with a text")
    ask(f"POST /api/report?start={end - station.DAYS * DAY_S}&end={end}", b"", "of a month")


def _venue(ask, box):
    ask("POST /api/events", {"name": "Council"})
    ask("PATCH /api/events/current", {"audience": True})
    path = urlsplit((event := ask("GET /api/events")["current"])["address"]).path
    ask(f"GET {path}")
    for live in (f"{path}/live", "/screen/live"):
        with ask.timing(f"GET {live}"), closing(HTTPConnection(urlsplit(box.url).netloc)) as connection:
            connection.request("GET", live, headers=ask.client.headers)
            assert any(line.startswith(b"data:") for line in connection.getresponse())
    ask("GET /api/events/current/qr.svg")
    ask("DELETE /api/events/current")
    ask(f"POST /api/events/{event['id']}/erase")


def _engineer(ask, box):
    for path in ("selftest", "support.zip", "unit", "unit/saved.toml", "unit/reset", "accounts", "partners", "voice"):
        ask(f"GET /api/{path}")
    ask("GET /api/box.pem")
    ask("PUT /api/settings", ask("GET /api/settings"))
    code = ask("POST /api/partners/invitation", {"role": "guest"})["code"]
    with new_home():
        wait_until(lambda: not captionbox("partner", "pair", box.partner_address, code, "--name=booth").returncode)
    ask("DELETE /api/partners/booth")
    ask("POST /api/accounts", {"name": "Anne", "role": "respeaker", "password": PASSWORD})
    ask("DELETE /api/accounts/Anne")
    ask("DELETE /api/voice")
    ask("PUT /api/password", {"old": PASSWORD, "new": PASSWORD})
    ask("POST /api/session", {"name": "Marie", "password": PASSWORD})
    ask.client = Client(box, "Luc")
    ask("DELETE /api/session")
    ask.client = Client(box, "Eve")
    ask("POST /api/restart")


def console_times(size):
    with new_home() as home:
        station.fill_home(home, size)
        with RunningBox(home=home) as box:
            Client(box, "Eve")("POST", "/api/accounts", {"name": "Marie", "role": "engineer", "password": PASSWORD})
            ask = Stopwatch("Console", box.console_process.pid, Client(box, "Marie"))
            _on_air(ask, box)
            _after(ask)
            _preparing(ask, box, size)
            _venue(ask, box)
            _engineer(ask, box)
    return ask.finished()


def fleet_times(size):
    with station.used_server(size) as ours:
        ask = Stopwatch("Fleet", ours.server.process.pid, ours.technician)
        with ours.server.fleet.writing() as db:
            db.execute(insert(tables.displaced).values(organisation=ours.id, written="Jacaille", what="a spelling"))
        (ours.server.fleet.folder_of(ours.id, "bundles") / "1.zip").write_bytes(bytes(100_000 * size))
        for path in ("/", "/api/session", "/api/fleet", "/api/nights", "/api/boxes/1/support.zip"):
            ask(f"GET {path}")
        ask("POST /api/tokens", {"name": "Matane"})
        ask("PATCH /api/boxes/1", {"early": True})
        ask("POST /api/boxes/1/orders", {"kind": "sync"})
        ask("GET /api/boxes/1/orders")
        ask("DELETE /api/boxes/2")
        ask(f"DELETE /api/tokens/{ours.technician('GET', '/api/fleet')['awaited'][0]['digest']}")
        ask("POST /api/stable", {"number": 1})
        words = ask("GET /api/words")
        ask("POST /api/words", {"written": words["proposed"][0]["written"], "status": "active"})
        ask(f"DELETE /api/displaced/{words['displaced'][0]['number']}")
        first, second, *_ = (voice["name"] for voice in ask("GET /api/voices"))
        ask("POST /api/voices/rollback", {"name": first})
        ask(f"DELETE /api/voices?name={second}")
        ask("POST /api/session", {"name": ours.name, "password": PASSWORD})
        ask("DELETE /api/session")
    return ask.finished()


def report(_options):
    usual, large = (console_times(size) | fleet_times(size) for size in SIZES)
    growths = {name: large[name][1] / max(usual[name][1], LEAST_S) for name in usual}
    rows = [
        [name, f"{usual[name][0]:.2f}", f"{large[name][0]:.2f}", f"{growths[name]:.1f}"]
        for name in sorted(large, key=large.get, reverse=True)[:SHOWN]
    ]
    medians = [f"{np.median([wall_s for wall_s, _ in each.values()]):.3f}" for each in (usual, large)]
    rows.append([f"The median of all {len(usual)}", *medians, ""])
    table("The slowest requests", ["Request", "Usual, s", "Ten times the data, s", "Processor time, times"], rows)
    table("Routes that are not timed", ["Route", "Because"], [[f"`{name}`", why] for name, why in LEFT_OUT.items()])
    target("Slowest request at a usual station, s", max(wall_s for wall_s, _ in usual.values()), 5)
    worst = max(growths, key=growths.get)
    target(f"Most growth of a request, with ten times the data ({worst})", growths[worst], SIZES[1])
