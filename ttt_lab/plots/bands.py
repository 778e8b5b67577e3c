"""Estimates drawn as a curve in its band, and logarithmic axes."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator, StrMethodFormatter

from ttt_lab.plots.style import COLOURS, DASHES, MARKERS
from ttt_lab.support.estimates import Estimate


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


def rate_axis(axes: Axes, label: str) -> None:
    """Make the vertical axis logarithmic, once all is plotted.

    It has no place for 0, so each 0 becomes a triangle that points down from the lower edge.
    """
    heights = [np.asarray(line.get_ydata(), float) for line in axes.lines]
    positive = [height for each in heights for height in each if height > 0]
    bottom, top = min(positive, default=1) / 3, 1.5 * max(axes.dataLim.y1, *positive, 1)
    axes.set(yscale="log", ylim=(bottom, top), ylabel=label)
    for line, height in zip(list(axes.lines), heights, strict=True):
        is_zero = height <= 0
        if is_zero.any():
            line.set(ydata=np.where(is_zero, bottom, height), markevery=list(~is_zero))
            axes.plot(
                np.asarray(line.get_xdata())[is_zero], np.full(is_zero.sum(), bottom), "v",
                color=line.get_color(), mfc="white", ms=5, clip_on=False, zorder=3,
                transform=line.get_transform(),
            )  # fmt: skip
    ticks = LogLocator(subs=(1,) if top > 1000 * bottom else (1, 3)).tick_values(bottom, top)
    # A number beside the lower edge would seem to be the triangles' value.
    lowest = 2 * bottom if any((each <= 0).any() for each in heights) else bottom
    axes.set_yticks([tick for tick in ticks if lowest < tick <= top])
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    axes.yaxis.set_minor_locator(NullLocator())
