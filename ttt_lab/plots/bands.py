"""Estimates drawn as a curve in its band, and a logarithmic axis for counts."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator, StrMethodFormatter

from ttt_core.support.estimates import Estimate
from ttt_lab.plots.style import COLOURS, DASHES, MARKERS


def curve(
    axes: Axes, x: Sequence[float], estimates: Sequence[Estimate], look: int, label: str | None
) -> None:
    """Points joined by a line, in their 95% band. `look` picks a colour, a dash and a marker."""
    value, low, high = np.array(estimates, float).reshape(-1, 3).T
    colour, dash, marker = (each[look % len(each)] for each in (COLOURS, DASHES, MARKERS))
    axes.fill_between(x, low, high, color=colour, alpha=0.18, linewidth=0)
    axes.plot(x, value, color=colour, linestyle=dash, marker=marker, ms=3.5, label=label)


def count_axis(axes: Axes, label: str) -> None:
    axes.set(xscale="log", xlabel=label)
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.xaxis.set_minor_locator(NullLocator())


def draw_stages(
    axes: Axes, games: Sequence[int], courses: Mapping[str, Sequence[Estimate]], measure: str
) -> None:
    for look, (label, course) in enumerate(courses.items()):
        curve(axes, games, course, look, label)
    count_axis(axes, "Training games")
    axes.set(ylabel=measure, xticks=games)
    axes.figure.legend(loc="outside right center")
