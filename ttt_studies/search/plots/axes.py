"""The axis on which blunders are shown."""

from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator, StrMethodFormatter


def blunder_axis(axes: Axes) -> None:
    """Logarithmic, but for a straight piece from 1 down to 0. Call it after plotting."""
    axes.set_yscale("symlog", linthresh=1, linscale=0.5)
    axes.set(ylim=(-0.2, 1.5 * max(1, axes.dataLim.y1)), ylabel="Blunders in 10,000 positions")
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.yaxis.set_minor_locator(NullLocator())
