"""Learning curves in pairs, so that no set-up's band lies over another pair's lines."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from ttt_lab.notebook.seeds import Comparison
from ttt_lab.plots.epochs import epoch_axis
from ttt_lab.plots.style import BLUE, ORANGE, in_our_style, new_figure

LOOKS = {"with it": (BLUE, "-"), "without it": (ORANGE, "--")}
COLUMNS = 3


@in_our_style
def plot_pairs(study: Comparison, pairs: Mapping[str, tuple[str, str]], smooth: int) -> Figure:
    """A panel for each part: the mean exact score of the set-up with it, and of the one without.

    The axis leaves out the first climb, which would flatten all that follows.
    """
    figure = new_figure(3.5)
    grid = figure.subplots(len(pairs) // COLUMNS + 1, COLUMNS, sharey=True, squeeze=False)
    late = []
    for axes, (part, labels) in zip(grid.flat, pairs.items(), strict=False):
        for label, (colour, dash) in zip(labels, LOOKS.values(), strict=True):
            runs = [run["expected_score"] for run in study.histories(label)]
            curves = [run.rolling(smooth, min_periods=1, center=True).mean() for run in runs]
            mean = np.mean(curves, axis=0)
            axes.plot(mean, color=colour, linestyle=dash)
            late += list(mean[len(mean) // 6 :])
        axes.set_title(part)
        epoch_axis(axes, 3)
    margin = max(0.001, np.ptp(late) / 8)
    grid[0, 0].set_ylim(min(late) - margin, max(late) + margin)
    for axes in grid[:, 0]:
        axes.set_ylabel("Mean exact score")
    for axes in grid.flat[len(pairs) :]:
        axes.set_axis_off()
    grid[-1, -1].legend(grid[0, 0].lines, LOOKS, loc="center")
    return figure
