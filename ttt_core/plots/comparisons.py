"""Figures that compare set-ups over many seeds."""

import math
from collections.abc import Mapping
from itertools import cycle

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from ttt_core.learning.measures import Outcome, Z
from ttt_core.plots.curves import epoch_axis
from ttt_core.plots.style import COLOURS, DASHES, MARKERS, new_figure


def plot_curves(outcomes: Mapping[str, Outcome]) -> Figure:
    """Mean exact scores with 95% bands: the first epochs, then all of them closer up."""
    columns = len(outcomes) if len(outcomes) <= 4 else 3
    figure = new_figure(2.5 + 0.22 * math.ceil(len(outcomes) / columns))
    early, close = figure.subplots(1, 2)
    late = []
    for (label, outcome), colour, dash in zip(outcomes.items(), cycle(COLOURS), cycle(DASHES)):
        mean = outcome.scores.mean(axis=0)
        reach = Z * outcome.scores.std(axis=0, ddof=1) / math.sqrt(len(outcome.scores))
        late += list(mean[len(mean) // 4 :])
        for axes, end in ((early, max(11, len(mean) // 10 + 1)), (close, len(mean))):
            epoch, y, error = np.arange(len(mean))[:end], mean[:end], reach[:end]
            axes.fill_between(epoch, y - error, y + error, color=colour, alpha=0.18, linewidth=0)
            axes.plot(epoch, y, dash, color=colour, label=label if axes is early else None)
    margin = max(0.002, (max(late) - min(late)) / 10)
    early.set(title="The first epochs", ylabel="Mean exact score")
    close.set(title="All epochs, closer view", ylabel="Mean exact score")
    close.set_ylim(min(late) - margin, max(late) + margin)
    for axes in (early, close):
        epoch_axis(axes)
    figure.legend(loc="outside lower center", ncols=columns)
    return figure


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
            for label, outcome in outcomes.items():
                row, (value, low, high) = labels.index(label) + shift, outcome.measures[name]
                if math.isinf(value):
                    where = axes.get_yaxis_transform()
                    axes.text(1, row, "not reached", color=colour, size=8.5, transform=where,
                              ha="right", va="center")  # fmt: skip
                    continue
                axes.hlines(row, low, min(high, outcome.games[-1]) if name == "speed" else high,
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
    panels["unbeatable"].xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.legend(loc="outside lower center", ncols=len(groups))
    return figure
