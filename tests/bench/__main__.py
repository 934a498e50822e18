"""`make bench`: prints the tables of docs/benchmarks.md, and draws its picture. Run nothing else meanwhile."""

import argparse
import compileall
import os
import sys
import tempfile

from decoder_core.live.schedule import SCHEDULES
from decoder_core.model.model import prepare
from tests.bench import (
    accuracy,
    appliance,
    best,
    caption_files,
    commands,
    confidence,
    console,
    corpus,
    delay,
    everything,
    fleet,
    highlights,
    names,
    night,
    pages,
    processor,
    programme,
    robustness,
    scripts,
    soak,
    sounds,
    topics,
    voices,
)
from tests.bench.process import measure
from tests.bench.report import table, target, targets
from tests.helpers import CAPTIONBOX
from tests.speech import SHARED


def report_build(_options):
    with tempfile.TemporaryDirectory() as folder:
        cost = measure(*CAPTIONBOX, "build-model", f"{folder}/model")
    target(f"Memory to build the model (in {cost.wall_s:.0f} s), MB", cost.peak_mb, 2000, 0)


PARTS = {
    "errors": accuracy.report,
    "confidence": confidence.report,
    "noise": robustness.report_noise,
    "level": robustness.report_levels,
    "auto": robustness.report_auto,
    "sounds": sounds.report,
    "cost": processor.report,
    "delay": delay.report,
    "settings": delay.report_trade,
    "pi": delay.report_pi,
    "build": report_build,
    "names": names.report_errors,
    "topics": topics.report_errors,
    "perplexity": topics.report_perplexity,
    "words-cost": names.report_cost,
    "kenlm": topics.report_building,
    "voices": voices.report_training,
    "gate": voices.report_gate,
    "shift": voices.report_shift,
    "speakers": programme.report_speakers,
    "labels": programme.report_labels,
    "programme-cost": programme.report_cost,
    "files": caption_files.report_files,
    "files-cost": caption_files.report_cost,
    "highlights": highlights.report,
    "best": best.report_errors,
    "best-topic": best.report_topic,
    "best-cost": best.report_cost,
    "best-memory": best.report_memory,
    "align": scripts.report_alignment,
    "align-cost": scripts.report_cost,
    "following": scripts.report_following,
    "summaries": scripts.report_summaries,
    "corpus": corpus.report_yield,
    "corpus-training": corpus.report_training,
    "conditions": corpus.report_conditions,
    "ltc": corpus.report_time_code,
    "console": console.report,
    "handovers": console.report_handovers,
    "replay": night.report_replay,
    "classifier": night.report_classifier,
    "news-names": night.report_harm,
    "night": night.report_scale,
    "dask": night.report_dask,
    "boxes": fleet.report,
    "commands": commands.report,
    "pages": pages.report,
    "everything": everything.report,
    "faults": appliance.report_faults,
    "reactions": appliance.report_reactions,
    "soak": soak.report,
}


def main():
    parser = argparse.ArgumentParser(prog="make bench BENCH=...")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--delay", choices=SCHEDULES, default="normal")
    parser.add_argument("--live-s", type=float, default=50, help="of each source, played in real time")
    options = parser.parse_args()
    if not SHARED.is_dir():
        sys.exit(f"The benchmark's recordings are not in {SHARED}. See docs/benchmarks.md.")
    prepare()
    for package in ("decoder_core", "firmware", "hw", "provisioning"):  # as an install is, even if Python may not write
        compileall.compile_dir(package, quiet=1)
    with tempfile.TemporaryDirectory() as os.environ["CAPTIONBOX_HOME"]:
        for part in options.parts:
            PARTS[part](options)
    table("Targets", ["Measure", "Measured", "At most", ""], targets)


main()
