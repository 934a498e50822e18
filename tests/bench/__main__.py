"""`make bench`: prints the tables of docs/benchmarks.md. Run nothing else meanwhile."""

import argparse
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from decoder_core.live.schedule import SCHEDULES
from decoder_core.model.model import prepare
from tests.bench import accuracy
from tests.bench.live import run_live
from tests.bench.process import measure
from tests.bench.sounds import after_sounds
from tests.helpers import CAPTIONBOX
from tests.speech import RATE, SHARED, join, long_prompts, shared_sentences, shared_sounds

TARGET_PERCENT = {"fr commonvoice": 7, "fr Canadian voice": 8, "en commonvoice": 9}
LIVE_S = 100
targets = []


def table(title, header, rows):
    print(f"\n### {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def target(name, measured, most, digits=1):
    targets.append([name, f"{measured:.{digits}f}", most, "met" if measured <= most else "**missed**"])


def load_streams():
    sources = {f"{lang} {name}": rows for lang in ("fr", "en") for name, rows in shared_sentences(lang, "test").items()}
    sources["fr Canadian voice"] = long_prompts("fr")
    return {
        name: join(name[:2], sources[name]) for name in sorted(sources, key=lambda name: name not in TARGET_PERCENT)
    }


def compare(streams, scratch, options):
    accuracy.prepare_peers()
    us, results = "captionbox", {"captionbox": {}} | {label: {} for label in accuracy.PEERS.values()}
    for name, stream in streams.items():
        print(f"{name}, {stream.seconds:.0f} s", file=sys.stderr)
        results[us][name] = accuracy.ours(stream, scratch, options.delay)
        if options.peers == "all" or (options.peers == "targets" and name in TARGET_PERCENT):
            for peer, label in accuracy.PEERS.items():
                results[label][name] = accuracy.peer(stream, scratch, peer)
    results = {system: by_source for system, by_source in results.items() if by_source}
    common = [name for name in streams if all(name in by_source for by_source in results.values())]

    rows = [
        [name, results[us][name].score.words.sum()]
        + [f"{each[name].score.percent:.1f}" if name in each else "not run" for each in results.values()]
        for name in streams
    ]
    for language in ("fr", "en"):
        ours, *peers = ([each[name] for name in common if name.startswith(language)] for each in results.values())
        gaps = [
            "{:.1f} (ours less this: {:+.1f} to {:+.1f})".format(
                accuracy.pooled_percent(peer), *accuracy.paired_interval(ours, peer)
            )
            for peer in peers
        ]
        words = sum(result.score.words.sum() for result in ours)
        rows.append([f"{language}, pooled", words, f"{accuracy.pooled_percent(ours):.1f}", *gaps])
    table("Word errors, %", ["Source", "Words", *results], rows)

    seconds = sum(streams[name].seconds for name in common)
    load = {system: sum(each[name].processor_s for name in common) / seconds for system, each in results.items()}
    lost = {system: sum(result.score.lost for result in each.values()) for system, each in results.items()}
    strayed = {system: sum(result.wrong_language for result in each.values()) for system, each in results.items()}
    peak = {system: max(result.peak_mb for result in each.values()) for system, each in results.items()}
    rows = [
        ["Processor seconds for each second of speech", *(f"{value:.3f}" for value in load.values())],
        ["Peak memory, MB", *(f"{value:.0f}" for value in peak.values())],
        ["Sentences heard", *(sum(len(streams[name].texts) for name in each) for each in results.values())],
        ["Sentences lost whole", *lost.values()],
        ["Sentences in the wrong language", *strayed.values()],
    ]
    table("Cost and gross faults", ["", *results], rows)

    for name, most in TARGET_PERCENT.items():
        target(f"Word errors, {name}, %", results[us][name].score.percent, most)
    target("Sentences lost whole", lost[us], 0, 0)
    target("Sentences in the wrong language", strayed[us], 0, 0)
    for system in list(results)[1:]:
        target(f"Processor time of `caption`, against {system}", load[us] / load[system], 0.5, 2)
    return list(load.values())[1:]


def time_live(streams, options, peer_loads):
    results, seconds = {}, 0
    for name in TARGET_PERCENT:
        stream = streams[name]
        count = sum(end <= options.live_s for _, end in stream.spans)
        samples = stream.samples[: round(stream.spans[count - 1][1] * RATE)]
        print(f"{name}, in real time", file=sys.stderr)
        results[name] = run_live(
            replace(stream, samples=samples, texts=stream.texts[:count], spans=stream.spans[:count]), options.delay
        )
        seconds += len(samples) / RATE
    rows = [
        [name, len(each.delays), each.lost, each.unaligned]
        + [f"{value:.2f}" for value in (np.mean(each.delays), *np.percentile(each.delays, [50, 99, 100]))]
        for name, each in results.items()
    ]
    table(
        "Delay at the serial port, s",
        ["Source", "Words", "Lost", "Not aligned", "Mean", "Median", "99 %", "Worst"],
        rows,
    )
    delays = np.concatenate([each.delays for each in results.values()])
    target("Mean delay, s", delays.mean(), 1.5, 2)
    target("Delay of 99 % of words, s", np.percentile(delays, 99), 2.5, 2)
    if peer_loads:
        load = sum(each.processor_s for each in results.values()) / seconds
        target(
            f"Processor time of `run` in real time ({load:.3f}), against the quicker peer",
            load / min(peer_loads),
            0.5,
            2,
        )
    target("Memory of `run`, MB", max(each.peak_mb for each in results.values()), 1200, 0)
    target("Start to on air, s", max(each.ready_s for each in results.values()), 5)


def try_sounds(scratch, options):
    kinds = {}
    for name, samples in shared_sounds("test").items():
        kinds.setdefault(name.partition("_4-")[0], []).append(samples)
    recorded = {kind: np.concatenate(clips) for kind, clips in kinds.items()}
    results = {
        language: after_sounds(
            recorded, shared_sentences(language, "test")["commonvoice"], language, scratch, options.delay
        )
        for language in ("fr", "en")
    }
    rows = [
        [
            language,
            ", ".join(f"{name} {count}" for name, count in invented.items() if count)
            or f"none in {len(invented)} sounds",
            *(f"{scored.percent:.1f} ({scored.lost} lost)" for scored in scores),
        ]
        for language, (invented, *scores) in results.items()
    ]
    table(
        "Sounds with no words", ["Language", "Words invented", "Errors after the sounds, %", "With no sounds, %"], rows
    )
    target("Words invented", sum(sum(invented.values()) for invented, *_ in results.values()), 0, 0)


def main():
    parser = argparse.ArgumentParser(prog="make bench BENCH=...")
    parts = ["compare", "live", "sounds", "build"]
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--peers", choices=["all", "targets", "none"], default="all", help="the sources that they hear")
    parser.add_argument("--delay", choices=list(SCHEDULES), default="normal")
    parser.add_argument("--live-s", type=float, default=LIVE_S, help="of each source, played in real time")
    options = parser.parse_args()
    if not SHARED.is_dir():
        sys.exit(f"The benchmark's recordings are not in {SHARED}. See docs/benchmarks.md.")
    prepare()
    streams = load_streams()
    with tempfile.TemporaryDirectory() as folder:
        peer_loads = compare(streams, Path(folder), options) if "compare" in options.parts else []
        if "live" in options.parts:
            time_live(streams, options, peer_loads)
        if "sounds" in options.parts:
            try_sounds(Path(folder), options)
        if "build" in options.parts:
            cost = measure(*CAPTIONBOX, "build-model", Path(folder) / "model")
            target(f"Memory to build the model (in {cost.wall_s:.0f} s), MB", cost.peak_mb, 2000, 0)
    table("Targets", ["Measure", "Measured", "At most", ""], targets)


main()
