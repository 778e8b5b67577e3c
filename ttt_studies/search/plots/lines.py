"""Lines of estimates that lie close together, where bands would hide one another."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, StrMethodFormatter

from ttt_lab.plots.bands import count_axis
from ttt_lab.plots.style import COLOURS, DASHES, GREY, MARKERS, in_our_style, new_figure
from ttt_lab.support.errors import check_labelled
from ttt_lab.support.estimates import Estimate

Lines = Mapping[str, Sequence[Estimate]]


def line_with_bars(
    axes: Axes, x: Sequence[float], estimates: Sequence[Estimate], look: int, label: str
) -> None:
    """Each point has its 95% interval as a thin bar. `look` picks a colour, dash and marker."""
    value, low, high = np.array(estimates, float).reshape(-1, 3).T
    colour, dash, marker = (each[look % len(each)] for each in (COLOURS, DASHES, MARKERS))
    axes.vlines(x, low, high, color=colour, linewidth=0.7)
    axes.plot(x, value, color=colour, linestyle=dash, marker=marker, ms=3.5, label=label)


@in_our_style
def plot_lines(places: Sequence[float], lines: Lines, x: str, y: str) -> Figure:
    """A line with bars for each label, over places on a logarithmic axis."""
    check_labelled(lines, list, tuple, np.ndarray)
    figure = new_figure(2.2)
    axes = figure.add_subplot(ylabel=y)
    for look, (label, estimates) in enumerate(lines.items()):
        line_with_bars(axes, places, estimates, look, label)
    count_axis(axes, x)
    axes.set_xticks(places)
    figure.legend(loc="outside right center")
    return figure


@in_our_style
def plot_speed_ups(workers: Sequence[int], lines: Lines, x: str) -> Figure:
    """On two logarithmic axes, beside the ideal in which n workers are n times as fast."""
    figure = plot_lines(workers, lines, x, "Speed-up")
    axes = figure.axes[0]
    axes.plot(workers, workers, color=GREY, linewidth=0.8, label="ideal", zorder=1)
    axes.set(yscale="log", yticks=sorted({1, *workers}))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axes.yaxis.set_minor_locator(NullLocator())
    figure.legends.pop()
    figure.legend(loc="outside right center")
    return figure
