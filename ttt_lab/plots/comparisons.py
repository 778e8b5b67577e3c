"""Figures that compare set-ups over many seeds."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from ttt_core.support.arrays import Floats
from ttt_lab.plots.epochs import epoch_axis
from ttt_lab.plots.style import COLOURS, DASHES, GREY, MARKERS, in_our_style, new_figure
from ttt_lab.support.estimates import Estimate
from ttt_lab.support.intervals import student

Curves = Mapping[str, Floats]  # for each label, [seed, epoch]
Places = Sequence[Floats]  # on the horizontal axis, for each curve
Outcome = tuple[float, Mapping[str, Estimate]]  # the games in a run, and each measure's estimate


@in_our_style
def plot_curves(scores: Curves, smooth: int = 1) -> Figure:
    """Mean exact scores with 95% bands: the first epochs, then all of them, smoothed, closer up."""
    columns = len(scores) if len(scores) <= 4 else 3
    figure = new_figure(2.5 + 0.22 * math.ceil(len(scores) / columns))
    early, close = figure.subplots(1, 2)
    _bands(early, {k: v[:, : max(11, v.shape[1] // 10 + 1)] for k, v in scores.items()}, 1)
    late = [x for mean in _bands(close, scores, smooth) for x in mean[len(mean) // 4 :]]
    margin = max(0.002, (max(late) - min(late)) / 10)
    early.set(title="The first epochs", ylabel="Mean exact score")
    close.set(title="All epochs, closer view", ylabel="Mean exact score")
    close.set_ylim(min(late) - margin, min(max(late) + margin, 1 + margin / 5))
    for axes in (early, close):
        epoch_axis(axes)
    figure.legend(handles=early.lines, loc="outside lower center", ncols=columns)
    return figure


@in_our_style
def plot_overestimates(curves: Curves, smooth: int = 1) -> Figure:
    """Each set-up's mean overestimate, with its 95% band."""
    figure = new_figure(2.92 if len(curves) > 4 else 2.7)
    axes = figure.add_subplot()
    axes.axhline(0, color=GREY, linewidth=0.6)
    late = [0.0, *(x for mean in _bands(axes, curves, smooth) for x in mean[len(mean) // 10 :])]
    margin = max(0.01, (max(late) - min(late)) / 4)
    axes.set(ylabel="Overestimate", ylim=(min(late) - margin, max(late) + margin))
    epoch_axis(axes)
    figure.legend(loc="outside lower center", ncols=len(curves) if len(curves) <= 4 else 3)
    return figure


@in_our_style
def plot_bands(curves: Curves, along: Places, *names: str, smooth: int) -> Figure:
    """The same for any column. The names are those of the axes."""
    figure = new_figure(2.6 + 0.22 * math.ceil(len(curves) / 3))
    axes = figure.add_subplot(xlabel=names[0], ylabel=names[1])
    _bands(axes, curves, smooth, along)
    axes.xaxis.set_major_formatter("{x:,.10g}")
    figure.legend(loc="outside lower center", ncols=3)
    return figure


def _smoothed(runs: Floats, epochs: int) -> Floats:
    """Each run's mean over a window around each epoch, which is cut short at both ends."""
    if epochs == 1:
        return runs
    return pd.DataFrame(runs.T).rolling(epochs, min_periods=1, center=True).mean().to_numpy().T


def _bands(axes: Axes, curves: Curves, smooth: int, along: Places = ()) -> list[Floats]:
    """Draw the mean of each `runs[seed, epoch]` in its 95% band, and return the means."""
    means = []
    for n, (label, raw) in enumerate(curves.items()):
        runs, colour = _smoothed(raw, smooth), COLOURS[n % len(COLOURS)]
        means.append(mean := runs.mean(axis=0))
        reach = student(len(runs)) * runs.std(axis=0, ddof=1) / math.sqrt(len(runs))
        x = along[n] if along else np.arange(len(mean))
        axes.fill_between(x, mean - reach, mean + reach, color=colour, alpha=0.18, linewidth=0)
        axes.plot(x, mean, linestyle=DASHES[n % len(DASHES)], color=colour, label=label)
    return means


@in_our_style
def plot_measures(
    groups: Mapping[str, Mapping[str, Outcome]], headings: Mapping[str, str]
) -> Figure:
    """A panel per measure and a row per set-up, with a dot and its interval for each group."""
    labels = list(dict.fromkeys(label for outcomes in groups.values() for label in outcomes))
    figure = new_figure(0.9 + 0.26 * len(labels))
    panels = dict(zip(headings, figure.subplots(1, len(headings), sharey=True), strict=True))
    for n, (group, outcomes) in enumerate(groups.items()):
        shift = 0.34 * (n - (len(groups) - 1) / 2)
        colour, marker = COLOURS[n % len(COLOURS)], MARKERS[n % len(MARKERS)]
        look = {"color": colour, "marker": marker, "ms": 4, "mfc": "white" if n % 2 else colour}
        panels["score"].plot([], [], **look, label=group)
        for name, axes in panels.items():
            for label, (games, estimates) in outcomes.items():
                row, (value, low, high) = labels.index(label) + shift, estimates[name]
                if math.isinf(value):
                    where = axes.get_yaxis_transform()
                    axes.text(1, row, "not reached", color=colour, size=8.5, transform=where,
                              ha="right", va="center")  # fmt: skip
                    continue
                axes.hlines(row, low, min(high, games) if name == "speed" else high,
                            color=colour, linewidth=1)  # fmt: skip
                axes.plot(value, row, **look)
    for name, axes in panels.items():
        axes.set_xlabel(headings[name])
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10], integer=name == "speed"))
        axes.tick_params(axis="y", length=0)
        for row in range(0, len(labels), 2):
            axes.axhspan(row - 0.5, row + 0.5, color="#f2f2f2", linewidth=0, zorder=0)
    panels["speed"].set_yticks(range(len(labels)), [x.removeprefix("the ") for x in labels])
    panels["speed"].set_ylim(len(labels) - 0.5, -0.5)
    panels["speed"].set_xlim(0, max(1, panels["speed"].get_xlim()[1]))
    panels["speed"].xaxis.set_major_formatter(EngFormatter(sep=""))
    panels["sound"].xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.legend(loc="outside lower center", ncols=len(groups))
    return figure
