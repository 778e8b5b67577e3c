"""Learning curves of single runs."""

import math
from collections.abc import Mapping

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ttt_core.game.judge import references
from ttt_core.learning.network_settings import AnySettings
from ttt_core.learning.training import Run
from ttt_core.support.errors import check_labelled
from ttt_lab.plots.style import BLUE, INK, ORANGE, new_figure


def plot_scores(runs: Mapping[str, Run[AnySettings]]) -> Figure:
    """The brief's plot, the test games' score against the epoch, with a titled panel per run."""
    check_labelled(runs, Run)
    columns = min(2, len(runs))
    rows = math.ceil(len(runs) / columns)
    figure = new_figure(0.9 + 1.7 * rows)
    for n, (title, run) in enumerate(runs.items()):
        axes = figure.add_subplot(rows, columns, n + 1)
        scores = run.history["test_score"]
        axes.plot(run.history["epoch"], scores, ".-", color=BLUE, linewidth=0.6, markersize=2)
        axes.set(title=title, ylabel=f"Total score / {run.settings.test_games}", ylim=(0, 1.04))
        axes.grid(axis="y", linewidth=0.4, alpha=0.5)
        epoch_axis(axes)
    return figure


def plot_exact(run: Run[AnySettings]) -> Figure:
    """The exact score over the sampled one, between floor and ceiling; then a closer view."""
    history, yardsticks = run.history, references()
    floor, ceiling = yardsticks["random"].expected_score, yardsticks["safe"].expected_score
    epoch, exact = history["epoch"], history["expected_score"]
    figure = new_figure(2.75)
    whole, close = figure.subplots(1, 2)
    whole.plot(epoch, history["test_score"], ".", color="#b5b5b5", markersize=3, label="Test games")
    whole.plot(epoch, exact, color=BLUE, label="Exact score")
    whole.axhline(floor, color=INK, linestyle=":", linewidth=1, label="Floor")
    whole.axhline(ceiling, color=INK, linestyle="--", linewidth=0.7, label="Ceiling")
    whole.set(title="Whole range", ylabel="Score per game")

    beatable = ~history["unbeatable"]
    close.plot(epoch, exact, color=BLUE, linewidth=0.9)
    close.plot(epoch[beatable], exact[beatable], "x", color=ORANGE, markersize=4, label="Beatable")
    close.axhline(ceiling, color=INK, linestyle="--", linewidth=0.7)
    bottom = min(exact.iloc[len(exact) // 4 :].min() - 0.003, 0.96)
    close.set(title="Closer view", ylabel="Exact score")
    close.set_ylim(bottom, 0.98 + (0.98 - bottom) / 15)
    for axes in (whole, close):
        epoch_axis(axes)
    figure.legend(loc="outside lower center", ncols=5, columnspacing=1.4, labelcolor=INK)
    return figure


def epoch_axis(axes: Axes) -> None:
    axes.set_xlabel("Epoch")
    axes.xaxis.set_major_locator(
        MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10], min_n_ticks=1)
    )
