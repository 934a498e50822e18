"""The live path with everything on at once, beside a plain run on the same speech."""

from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import numpy as np

from firmware.console.accounts import Accounts
from firmware.store.home import RECORDINGS
from hw.inserter.simulator import SimulatedInserter
from tests.bench import station
from tests.bench.live import run_live
from tests.bench.name_lists import news
from tests.bench.names import LONG_LIST, do, do_caption, long_list, new_home, saved
from tests.bench.processor import loads
from tests.bench.report import table, target
from tests.bench.streams import sources
from tests.helpers import pairs_of, rows_shown
from tests.rig.box import PASSWORD, Client, free_tcp_port
from tests.rig.faults import DECODER
from tests.rig.sockets import LiveSocket

PROCESSES = {
    "Decoder": DECODER,
    "Live loop, links and log": "firmware run",
    "Console": "firmware.console",
    "Guardian": "outputs.guardian",
}
SETTINGS = """topic = "world"
script = "{home}/script.txt"
respeaker = "Marie"
agreed_to_recording = ["Marie"]
speaker_marks = true
sound_labels = true
console = "{address}"
outputs = [{{ inserter = "{0.port}", protocol = "evertz" }}, {{ inserter = "{1.port}" }}]
"""


def with_everything(stream, delay):
    with new_home() as home, ExitStack() as stack:
        do("words", "import", saved(home / "names.txt", long_list(LONG_LIST)))
        do("topic", "learn", "world", saved(home / "news.txt", (row["text"] for row in news("fr"))), "--lang=fr")
        do_caption(stream, ["--topic=world"])  # a list's first use is slower, and `words-cost` times that
        saved(home / "script.txt", stream.texts)
        station.give_a_voice(home, "Marie")
        Accounts(home).set_user("Marie", "respeaker", PASSWORD)
        others = [stack.enter_context(SimulatedInserter(make)) for make in ("evertz", "eeg")]
        address = f"127.0.0.1:{free_tcp_port()}"
        (home / "box.toml").write_text(SETTINGS.format(*others, home=home, address=address))

        @contextmanager
        def watched():
            marie = Client(SimpleNamespace(url=f"http://{address}"), "Marie")
            marie("PUT", "/api/consent", {"may_record": True})
            with LiveSocket(f"http://{address}/api/live", marie.headers) as live:
                yield
            assert live.of_kind("captions")
            assert all(live.of_kind("status")[-1][name] for name in ("topic", "script", "recording"))

        result = run_live(stream, delay, more=["--config", home / "box.toml"], beside=watched)
        assert all(">>" in " ".join(rows_shown(pairs_of(each))) for each in others)
        assert any((home / RECORDINGS).iterdir())
    return result


def report(options):
    stream = sources()["fr commonvoice"].first(options.live_s)
    with new_home():
        plain = run_live(stream, options.delay)
    full = with_everything(stream, options.delay)

    def used(run, part):
        """Per cent of a core, and MB."""
        found = [(0, 0), *(cost for line, cost in run.processes.items() if part in line)]
        return np.sum(found, axis=0) * [100 / stream.seconds, 1]

    rows = [
        ["Mean delay, s", *(f"{np.mean(run.delays):.2f}" for run in (plain, full))],
        ["99 % of words, s", *(f"{np.percentile(run.delays, 99):.2f}" for run in (plain, full))],
        *(
            [name, *("{:.1f} % of a core, {:.0f} MB".format(*used(run, part)) for run in (plain, full))]
            for name, part in (PROCESSES | {"All processes": ""}).items()
        ),
    ]
    table("With everything on", ["", "Plain", "Everything"], rows)
    target("Everything on: mean delay, s", np.mean(full.delays), 0.75, 2)
    target("Everything on: delay of 99 % of words, s", np.percentile(full.delays, 99), 1.5, 2)
    target("Everything on: delay added, s", np.mean(full.delays) - np.mean(plain.delays), 0.1, 2)
    # Words may add a fifth, and a voice with marks and labels a tenth.
    target("Everything on: the decoder's time, against plain", used(full, DECODER)[0] / used(plain, DECODER)[0], 1.3, 2)
    target("Everything on: outside the decoder, % of a core", used(full, "")[0] - used(full, DECODER)[0], 5)
    against_onnx = used(full, "")[0] / 100 / loads("onnx")[0]
    target("Everything on: processor time, against ONNX Runtime", against_onnx, 0.5, 2)
    target("Everything on: memory, MB", full.peak_mb, 1200 + 300, 0)
    target("Everything on: start to on air, s", full.ready_s, 5)
