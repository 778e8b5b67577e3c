"""Estimates from several comparisons, as lines along whatever differs between them."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

from ttt_core.support.errors import InputError
from ttt_core.support.rules import number
from ttt_lab.plots.bands import count_axis, curve
from ttt_lab.plots.style import in_our_style, new_figure
from ttt_lab.support.errors import check_labelled
from ttt_lab.support.estimates import Estimate


@in_our_style
def plot_estimates(
    places: Sequence[float], lines: Mapping[str, Sequence[Estimate]], x: str, y: str,
    *, log: bool = False,
) -> Figure:  # fmt: skip
    """A line in its 95% band for each label. With `log`, both axes are logarithmic.

    A few places far apart get a logarithmic axis in any case.
    """
    check_labelled(lines, list, tuple, np.ndarray)
    places = [number(-1e18, 1e18).check("A place", each) for each in places]
    if any(np.shape(line) != (len(places), 3) for line in lines.values()):
        raise InputError("Each line needs an estimate for each place, as from .estimate or .curve.")
    figure = new_figure(2.6)
    axes = figure.add_subplot(xlabel=x, ylabel=y)
    for look, (label, estimates) in enumerate(lines.items()):
        curve(axes, places, estimates, look, label)
    if log or (len(places) <= 8 and 0 < 20 * min(places) <= max(places)):
        count_axis(axes, x)
    if len(places) <= 8:
        axes.set_xticks(places)
    if log:
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
        axes.yaxis.set_minor_locator(NullLocator())
    figure.legend(loc="outside right center")
    return figure
