"""The picture of word errors against delay in docs/benchmarks.md."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

PICTURE = Path(__file__).parents[2] / "docs/errors-and-delay.svg"


def draw(settings, live_peers, not_live):
    """The first two give (mean delay, errors) by name; the last gives errors alone."""
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    axes.plot(*zip(*settings.values(), strict=True), "o-", color="tab:blue", label="captionbox, by its delay setting")
    for name, point in settings.items():
        axes.annotate(name, point, xytext=(4, 5), textcoords="offset points", color="tab:blue")
    for name, point in live_peers.items():
        axes.plot(*point, "s", color="tab:red", label=name)
    for (name, errors), colour in zip(not_live.items(), ["tab:orange", "tab:gray"], strict=True):
        axes.axhline(errors, linestyle="--", linewidth=1, color=colour, label=f"{name} (not live)")
    axes.set(xlabel="Mean delay from a word's end, s", ylabel="Word errors, %", xlim=(0, None), ylim=(0, None))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper left", frameon=False, fontsize=9)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "captionbox"}):
        figure.savefig(PICTURE, metadata={"Date": None, "Creator": None})
