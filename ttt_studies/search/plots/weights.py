"""Figures of blunder rates, and of how weights are learned."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ttt_core.support.arrays import Floats
from ttt_lab.plots.bands import rate_axis
from ttt_lab.plots.style import COLOURS, DASHES, GREY, in_our_style, new_figure
from ttt_studies.search.measures.testbed import FEATURES, PER
from ttt_studies.search.plots.lines import Lines, line_with_bars, plot_lines


@in_our_style
def plot_blunders(places: Sequence[float], lines: Lines, x: str) -> Figure:
    """As `plot_lines`, on a logarithmic axis whose lower edge marks each rate of 0."""
    figure = plot_lines(places, lines, x, "")
    _blunder_axis(figure.axes[0])
    return figure


@in_our_style
def plot_weights(paths: Sequence[Floats], depths: Sequence[int], blunders: Lines) -> Figure:
    """Left: the mean of MMTO's paths. Right: each line of blunder rates, by depth."""
    figure = new_figure(2.9)
    left, right = figure.subplots(1, 2)
    mean_path = np.mean(paths, axis=0)
    left.axhline(0, color=GREY, linewidth=0.6)
    for i, name in enumerate(FEATURES):
        # One colour for each side, and one kind of dash for each number of marks.
        left.plot(mean_path[:, i], label=name, color=COLOURS[3 + i // 3], ls=DASHES[2 - i % 3])
    left.set(xlabel="MMTO's step", ylabel="Weight")
    left.legend(loc="upper center", bbox_to_anchor=(0.5, -0.22), ncols=2)
    for look, (name, line) in enumerate(blunders.items()):
        line_with_bars(right, depths, line, look, name)
    _blunder_axis(right)
    right.set(xlabel="Depth of the search", xticks=depths)
    right.legend(loc="upper center", bbox_to_anchor=(0.5, -0.22))
    return figure


def _blunder_axis(axes: Axes) -> None:
    rate_axis(axes, f"Blunders in {PER:,} positions")
