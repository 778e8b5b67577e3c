"""The marks that the study's charts share: curves with intervals, and an axis of blunders."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator, StrMethodFormatter

from ttt_core.learning.measures import Estimate
from ttt_core.plots.style import COLOURS, DASHES, MARKERS


def curve(
    axes: Axes, x: Sequence[float], estimates: Sequence[Estimate], look: int, label: str | None
) -> None:
    """Points joined by a line, in their 95% band. `look` picks a colour, a dash and a marker."""
    value, low, high = np.array(estimates, float).reshape(-1, 3).T
    colour, marker = COLOURS[look], MARKERS[look % len(MARKERS)]
    axes.fill_between(x, low, high, color=colour, alpha=0.18, linewidth=0)
    axes.plot(x, value, color=colour, linestyle=DASHES[look], marker=marker, ms=3.5, label=label)


def blunder_axis(axes: Axes) -> None:
    """Logarithmic, but for a straight piece from 1 down to 0. Call it after plotting."""
    axes.set_yscale("symlog", linthresh=1, linscale=0.5)
    axes.set(ylim=(-0.2, 1.5 * max(1, axes.dataLim.y1)), ylabel="Blunders in 10,000 positions")
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.yaxis.set_minor_locator(NullLocator())


def count_axis(axes: Axes, label: str) -> None:
    axes.set(xscale="log", xlabel=label)
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.xaxis.set_minor_locator(NullLocator())
