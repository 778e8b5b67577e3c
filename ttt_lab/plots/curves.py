"""Learning curves of single runs."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from ttt_core.learning.network_settings import AnySettings
from ttt_core.learning.training import Run
from ttt_core.support.errors import InputError
from ttt_lab.plots.arguments import check_run
from ttt_lab.plots.epochs import epoch_axis, first_epochs, mark_first_epochs
from ttt_lab.plots.style import BLUE, INK, ORANGE, in_our_style, new_figure

TALLEST = 7.4  # inches: the most that the report prints unshrunk


@in_our_style
def plot_scores(runs: Mapping[str, Run[AnySettings]]) -> Figure:
    """The assignment's plot, the test games' score against the epoch, with a row for each run.

    A second panel in each row enlarges the first epochs.
    """
    _check_runs(runs)
    rows = len(runs)
    height = min(0.7 + 1.6 * rows, 2.5 + 0.8 * rows, TALLEST)
    figure = new_figure(max(height, 0.8 * rows))
    first = first_epochs([run.history for run in runs.values()])
    panels = figure.subplots(
        rows, 2, sharex="col", sharey=True, squeeze=False, width_ratios=(5, 2),
        gridspec_kw={"hspace": 0.02},
    )  # fmt: skip
    for (whole, early), (title, run) in zip(panels, runs.items(), strict=True):
        for axes, shown in ((whole, run.history), (early, run.history.iloc[: first + 1])):
            axes.plot(shown["epoch"], shown["test_score"], ".-", color=BLUE, lw=0.7, ms=2.6)
            axes.grid(axis="y", linewidth=0.4, alpha=0.5)
            if rows <= 4:
                axes.tick_params(labelbottom=True)
        ylabel = ("Total " if rows <= 5 else "Total\n") + f"score / {run.settings.test_games}"
        whole.set(ylabel=ylabel, ylim=(0, 1.05), yticks=np.linspace(0, 1, 6 if rows <= 4 else 3))
        whole.set_title(title, pad=3)
        whole.margins(x=0.02)
        mark_first_epochs(whole, early, first)
    epoch_axis(panels[-1, 0])
    epoch_axis(panels[-1, 1], gaps=5)
    return figure


def _check_runs(runs: Mapping[str, Run[AnySettings]]) -> None:
    wanted = 'Give a dictionary of one or more runs, such as {"My agent": run}'
    if isinstance(runs, Run) or (isinstance(runs, Mapping) and not runs):
        raise InputError(f"{wanted}.")
    for run in runs.values() if isinstance(runs, Mapping) else [runs]:
        check_run(run, wanted)


@in_our_style
def plot_exact(run: Run[AnySettings]) -> Figure:
    """The exact score over the sampled one; the same for the first epochs; then a closer view."""
    history, game = check_run(run).history, run.agent.game
    floor, ceiling = game.floor.expected_score, game.ceiling.expected_score
    epoch, exact = history["epoch"], history["expected_score"]
    figure, first = new_figure(2.6), first_epochs([history])
    whole, early, close = figure.subplots(1, 3, width_ratios=(4, 3, 4))
    early.sharey(whole)
    for axes, shown in ((whole, history), (early, history.iloc[: first + 1])):
        axes.plot(
            shown["epoch"], shown["test_score"], ".", color="#a5a5a5", ms=3, label="Test games"
        )
        axes.plot(shown["epoch"], shown["expected_score"], color=BLUE, label="Exact score")
        axes.axhline(floor, color=INK, linestyle=":", linewidth=1, label="Floor")
        axes.axhline(ceiling, color=INK, linestyle="--", linewidth=0.7, label="Ceiling")
    whole.set_title("All epochs", pad=3)
    whole.set_ylabel("Score per game")
    mark_first_epochs(whole, early, first)

    unsound = ~history["sound"]
    close.plot(epoch, exact, color=BLUE, linewidth=0.9)
    crosses = close.plot(epoch[unsound], exact[unsound], "x", color=ORANGE, ms=4, label="Not sound")
    close.axhline(ceiling, color=INK, linestyle="--", linewidth=0.7)
    late, span = exact.iloc[len(exact) // 4 :], max(ceiling - floor, 0.01)
    bottom, top = min(late.min() - span / 150, ceiling - span / 25), max(late.max(), ceiling)
    close.set_title("Closer view", pad=3)
    close.set_ylabel("Exact score")
    close.set_ylim(bottom, top + (top - bottom) / 6)
    for axes in (whole, early, close):
        epoch_axis(axes, gaps=4)
    figure.legend(
        handles=[*whole.lines, *crosses], loc="outside lower center", ncols=5, columnspacing=1.4,
        labelcolor=INK,
    )  # fmt: skip
    return figure
