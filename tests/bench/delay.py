"""Delay in real time at the default setting, at the others, and on a processor as slow as a Pi 5's."""

import sys
from functools import cache

import numpy as np

from decoder_core.live.schedule import SCHEDULES
from tests.bench import arithmetic, plot
from tests.bench.accuracy import CEILING, heard_by, pooled_percent, scores, scores_of
from tests.bench.live import delays_of, run_live, timed_words
from tests.bench.processor import loads
from tests.bench.report import table, target
from tests.bench.streams import HEADLINE, sources
from tests.bench.systems import PEERS, hear_all, ours
from tests.helpers import CAPTIONBOX

SHORTER_RUNS = 0.5  # of the default setting's seconds


@cache
def _live(delay, seconds, program=tuple(CAPTIONBOX)):
    return {name: run_live(sources()[name].first(seconds), delay, program) for name in HEADLINE}


def _delays(results):
    return np.concatenate([each.delays for each in results.values()])


def _figures(delays):
    return [len(delays), *(f"{value:.2f}" for value in (np.mean(delays), *np.percentile(delays, [50, 99, 100])))]


def report(options):
    results = _live(options.delay, options.live_s)
    rows = [[name, *_figures(each.delays), each.lost, each.unaligned] for name, each in results.items()]
    header = ["Source", "Words", "Mean", "Median", "99 %", "Worst", "Lost", "Not aligned"]
    table("Delay at the serial port, s", header, rows)
    target("Mean delay, s", _delays(results).mean(), 0.75, 2)
    target("Delay of 99 % of words, s", np.percentile(_delays(results), 99), 1.5, 2)
    seconds = sum(sources()[name].first(options.live_s).seconds for name in results)
    load = sum(each.processor_s for each in results.values()) / seconds
    target(f"Processor time of `run` in real time ({load:.3f}), against ONNX Runtime", load / loads("onnx")[0], 0.5, 2)
    target("Memory of `run`, MB", max(each.peak_mb for each in results.values()), 1200, 0)
    target("Start to on air, s", max(each.ready_s for each in results.values()), 5)


def report_pi(options):
    estimate = arithmetic.report(options.delay)
    factor = estimate / loads(options.delay)[0]
    slowed = (sys.executable, "-m", "tests.bench.slowed", f"{factor:.2f}")
    delays = _delays(_live(options.delay, SHORTER_RUNS * options.live_s, slowed))
    rows = [[f"{factor:.1f} times", *_figures(delays)]]
    table("Delay with the decoder slowed to that, s", ["Slowed", "Words", "Mean", "Median", "99 %", "Worst"], rows)


def _onnx_delays(seconds):
    """On a simulated clock, with its own computing time but no serial line."""
    for name in HEADLINE:
        stream, pieces = sources()[name].first(seconds), heard_by("onnx")[name].words
        pieces = [(text, at) for text, at in pieces if at < stream.seconds + 4.5]
        times = [at for text, at in pieces for _ in text]
        yield from delays_of(stream, timed_words("".join(text for text, _ in pieces), times, stream.language))[0]


def report_trade(options):
    headline = {name: sources()[name] for name in HEADLINE}
    rows, settings = [], {}
    for delay in SCHEDULES:
        default = delay == options.delay
        scored = scores_of(delay) if default else scores(headline, hear_all(ours, headline, delay))
        delays = _delays(_live(delay, options.live_s * (1 if default else SHORTER_RUNS)))
        settings[delay] = (delays.mean(), pooled_percent([scored[name] for name in HEADLINE]))
        errors = [f"{scored[name].percent:.1f}" for name in HEADLINE]
        rows.append([f"`{delay}`", *_figures(delays)[:2], _figures(delays)[3], *errors, f"{loads(delay)[0]:.3f}"])
    header = ["Setting", "Words timed", "Mean delay, s", "99 %, s", *(f"{name}, %" for name in HEADLINE), "Processor"]
    table("The `delay` setting", header, rows)

    def errors_of(peer):
        return pooled_percent([scores_of(peer)[name] for name in HEADLINE])

    live_peers = {PEERS["onnx"]: (np.mean(list(_onnx_delays(options.live_s))), errors_of("onnx"))}
    not_live = {f"{PEERS['whisper']}, whole file": errors_of("whisper"), CEILING: errors_of("ceiling")}
    plot.draw(settings, live_peers, not_live)
