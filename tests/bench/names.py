"""What a word list does for names, and what it costs."""

import os
import random
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from firmware.words.library import Library
from tests.bench.accuracy import heard_by
from tests.bench.live import run_live
from tests.bench.name_lists import decoys, errors, names_in, news, news_names
from tests.bench.report import table, target
from tests.bench.streams import sources
from tests.bench.systems import hear_all, ours
from tests.helpers import CAPTIONBOX, wait_until

LONG_LIST = 20_000
TOPICS = 10
COST_S = 180


@contextmanager
def new_home():
    before = os.environ["CAPTIONBOX_HOME"]
    with tempfile.TemporaryDirectory() as os.environ["CAPTIONBOX_HOME"]:
        yield Path(os.environ["CAPTIONBOX_HOME"])
    os.environ["CAPTIONBOX_HOME"] = before


def do(*arguments):
    """Return how long it took."""
    started = time.monotonic()
    subprocess.run([*CAPTIONBOX, *map(str, arguments)], check=True, capture_output=True)
    return time.monotonic() - started


def saved(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines))
    return path


def of_language(language):
    return {name: stream for name, stream in sources().items() if stream.language == language}


def lists(language):
    texts = [text for stream in of_language(language).values() for text in stream.texts]
    names = names_in(texts, language)
    return names, decoys(texts, language, names)


def report_errors(options):
    rows, total = [], 0
    for language in ("fr", "en"):
        names, unspoken = lists(language)
        with new_home() as home:
            listed = saved(home / "names.txt", sorted(names + unspoken))
            heard = hear_all(ours, of_language(language), options.delay, "--words", listed)
        for name, stream in of_language(language).items():
            texts = heard_by(options.delay)[name].text, heard[name].text
            before, after = (errors(stream.texts, text, language, names, names + unspoken) for text in texts)
            false = (after.wrong_names - before.wrong_names).total()
            counts = [
                before.names,
                before.name_errors,
                after.name_errors,
                before.others,
                before.other_errors,
                after.other_errors,
                false,
            ]
            rows, total = [*rows, [name, *counts]], total + np.array(counts)
    header = [
        "Source",
        "Name words",
        "Errors",
        "With the list",
        "Other words",
        "Errors",
        "With the list",
        "False names",
    ]
    table("Names", header, [*rows, ["All", *total]])
    spoken, before, after, others, others_before, others_after, false = total
    target("Errors on listed names, against no list", after / before, 0.5, 2)
    target("Errors on other words, points more", 100 * (others_after - others_before) / others, 0.2, 2)
    target("False names in 2,000 words", 2000 * false / (spoken + others), 1, 2)


def long_list(count):
    """The spoken names, those of the news, and then first names and surnames paired at random."""
    rng, real = random.Random(0), [name.split() for name in news_names() if name.count(" ") == 1]
    names = dict.fromkeys([*lists("fr")[0], *rng.sample(news_names(), min(count * 3 // 4, len(news_names())))])
    while len(names) < count:
        names[f"{rng.choice(real)[0]} {rng.choice(real)[1]}"] = None
    return list(names)


def report_cost(options):
    stream = sources()["fr moteu"].first(COST_S)
    with new_home() as home:
        listed, archive = (
            saved(home / "names.txt", long_list(LONG_LIST)),
            saved(home / "news.txt", (row["text"] for row in news("fr"))),
        )
        script = saved(home / "script.txt", (row["text"] for row in news("fr")[-15:]))
        times = {"`words import`, 20,000 entries": do("words", "import", listed)}
        for topic in (f"topic{number}" for number in range(TOPICS)):
            do("topic", "add", topic)
            times.setdefault(
                "`topic learn`, 330,000 words, the first time", do("topic", "learn", topic, archive, "--lang=fr")
            )
        times[f"`prepare`, {len(script.read_text().split()):,} words"] = do(
            "prepare", script, "--topic=topic0", "--lang=fr"
        )
        flags = ["--topic", "topic0"]
        times["`caption` of one sentence, the first time with that list"] = do_caption(stream, flags)
        times["The same again"] = do_caption(stream, flags)
        loaded, spoken = ours(stream, options.delay, *flags), stream.first(2 * options.live_s)
        with new_home():
            plain, live = ours(stream, options.delay), run_live(spoken, options.delay)
        live_loaded = run_live(spoken, options.delay, more=flags)
    with new_home() as home:
        edits = {count: edit_s(home, long_list(count)) for count in (1000, LONG_LIST)}
    times |= {f"From saving a list of {count:,} to its use, worst of 5": seconds for count, seconds in edits.items()}
    table("Working with words, s", ["", "Time"], [[name, f"{seconds:.1f}"] for name, seconds in times.items()])
    rows = [
        [
            name,
            f"{file.processor_s / stream.seconds:.3f}",
            f"{run.processor_s:.1f}",
            f"{np.mean(run.delays):.2f}",
            f"{run.peak_mb:.0f}",
            f"{run.ready_s:.1f}",
        ]
        for name, file, run in [("Neither", plain, live), ("20,000 entries, and ten topics", loaded, live_loaded)]
    ]
    table(
        "The cost of words",
        ["", "`caption`, processor", "`run`, processor s", "Mean delay, s", "Memory, MB", "Ready, s"],
        rows,
    )
    target("Processor time of `caption` with words, against none", loaded.processor_s / plain.processor_s, 1.2, 2)
    target("Processor time of `run` with words, against none", live_loaded.processor_s / live.processor_s, 1.2, 2)
    target("Delay added by words, s", np.mean(live_loaded.delays) - np.mean(live.delays), 0.1, 2)
    target("Memory added by the words and ten topics, MB", live_loaded.peak_mb - live.peak_mb, 300, 0)
    target("From an edit to its use, s", max(edits.values()), 1, 2)


def do_caption(stream, flags):
    started = time.monotonic()
    ours(stream.first(9), "normal", *flags)
    return time.monotonic() - started


def edit_s(home, names):
    listed, times = saved(home / "names.txt", names), []
    library = Library(home, listed, None, ["fr"])
    library.follow_edits(["fr", "en"])
    for new in ("Zorglub", "Zantafio", "Fantasio", "Champignac", "Seccotine", "Marsupilami"):
        saved(listed, [*names, new])
        started = time.monotonic()
        wait_until(lambda new=new: library.configurations(None)["fr"].listed((new.lower(),)))
        times.append(time.monotonic() - started)
        time.sleep(2 if times[1:] else 15)  # the first finds it still loading the other topics
    library.close()
    return max(times[1:])
