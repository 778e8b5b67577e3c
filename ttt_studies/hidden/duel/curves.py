"""Figures of the duel's learners while they train."""

from collections.abc import Mapping, Sequence

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ttt_lab.plots.bands import count_axis, curve
from ttt_lab.plots.style import COLOURS, GREY, in_our_style, new_figure
from ttt_lab.support.errors import check_labelled
from ttt_lab.support.estimates import means

GAMES = {"Training games": "training", "Held-out games": "held-out"}


@in_our_style
def plot_imitation(histories: Sequence[pd.DataFrame]) -> Figure:
    """The mean loss and accuracy of some runs, each given by the `.history` of `imitate`."""
    figure = new_figure(2.3)
    loss, accuracy = figure.subplots(1, 2)
    for axes, measure in ((loss, "loss"), (accuracy, "accuracy")):
        for look, (label, games) in enumerate(GAMES.items()):
            line = means([run[f"{games} {measure}"] for run in histories])
            curve(axes, histories[0]["updates"].tolist(), line, look, label)
        count_axis(axes, "Updates")
        axes.set_ylabel(measure.capitalize())
    loss.set_ylim(bottom=0)
    accuracy.set_ylim(top=1)
    accuracy.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.legend(*loss.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


@in_our_style
def plot_chances(runs: Mapping[str, pd.DataFrame], name: str, ideal: float) -> Figure:
    """A panel for each run, which has the columns "games" and "chance", and a line at `ideal`."""
    check_labelled(runs, pd.DataFrame)
    figure = new_figure(1.8)
    panels = figure.subplots(1, len(runs), sharey=True, squeeze=False)[0]
    for axes, (label, run) in zip(panels, runs.items(), strict=True):
        axes.axhline(ideal, color=GREY, linewidth=0.8, linestyle="--")
        axes.plot(run["games"], run["chance"], color=COLOURS[0], linewidth=1.1)
        axes.set(title=label, xlabel="Training games", ylim=(-0.05, 1.05), yticks=[0, 0.5, 1])
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.locator_params(axis="x", nbins=3)
    panels[0].set_ylabel(name)
    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    return figure
