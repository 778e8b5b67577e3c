"""Figures of a Q-network: its layers, its loss and its errors."""

from itertools import pairwise, product

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from ttt_core.game.board import Board
from ttt_core.learning.network_settings import NetworkSettings
from ttt_core.learning.training import Run
from ttt_core.support.errors import InputError
from ttt_lab.grading.value_errors import KINDS
from ttt_lab.plots.arguments import A_BOARD, check, check_run
from ttt_lab.plots.boards import write_values
from ttt_lab.plots.epochs import epoch_axis
from ttt_lab.plots.style import BLUE, DASHES, GREY, INK, MARKERS, ORANGE, in_our_style, new_figure
from ttt_lab.views.drawing import draw_board

MOST_UNITS = 9  # drawn in one layer


@in_our_style
def draw_network(run: Run[NetworkSettings], board: Board) -> Figure:
    """The layers, between a board and the values that the trained network gives its moves."""
    if check_network(run).settings.learner:
        raise InputError(
            "Only the built-in network can be drawn: your own keeps its layers to itself."
        )
    layers = run.settings.layers
    check(board, Board, f"Give one board, such as {A_BOARD}")
    figure = new_figure(2.1)
    before, middle, after = figure.subplots(1, 3, width_ratios=(1, 3.3, 1.35))
    for axes, title in ((before, f"{board.to_move} to move"), (after, "Legal moves' values")):
        draw_board(axes, board, weight=2.2)
        axes.set_title(title, size=9.5, pad=3)
    write_values(after, run.agent, board, size=9)
    names = ["features", *["ReLU"] * (len(layers) - 2), "values"]
    units = [_layer(middle, x, size, names[x]) for x, size in enumerate(layers)]
    columns = [[(x, y) for y in heights] for x, heights in enumerate(units)]
    wires = [wire for left, right in pairwise(columns) for wire in product(left, right)]
    middle.add_collection(LineCollection(wires, color="#c4c4c4", linewidth=0.3, zorder=1))
    last, reach = len(layers) - 1, (len(layers) - 1) / 6
    for start in (-1.25 * reach, last + 0.35 * reach):
        arrow = {"arrowstyle": "->", "color": INK}
        middle.annotate("", (start + 0.9 * reach, 0), (start, 0), arrowprops=arrow)
    middle.set(xlim=(-1.3 * reach, last + 1.3 * reach), ylim=(-6.9, 4.6))
    middle.set_axis_off()
    return figure


@in_our_style
def plot_training(run: Run[NetworkSettings]) -> Figure:
    """The loss, and beside it the chance of a random move, on which the loss depends."""
    history, is_own = check_network(run).history.dropna(), bool(run.settings.learner)
    if is_own and history.empty:
        raise InputError(
            "This run has no loss to plot. Have your network's learn return the loss of each "
            "update, as a number, and None when it makes no update."
        )
    figure = new_figure(2.1)
    loss, epsilon = figure.subplots(1, 2, width_ratios=(3, 2))
    loss.plot(history["epoch"], history["loss"], color=BLUE, linewidth=0.9)
    epsilon.plot(history["epoch"], history["current_epsilon"], color=INK, drawstyle="steps-pre")
    loss.set(title="Loss", ylabel="Mean of the epoch" if is_own else "Weighted squared error")
    epsilon.set(title="Exploration", ylabel="ε")
    epsilon.set_ylim(bottom=0)
    lowest, highest = history["loss"].min(), history["loss"].max()
    # A user's loss may be negative, or change too little for a log scale to have any ticks.
    is_logarithmic = 0 < 10 * lowest < highest if is_own else highest > 0
    if is_logarithmic:
        loss.set_yscale("log")
        loss.yaxis.set_major_formatter("{x:g}")
    for axes in (loss, epsilon):
        epoch_axis(axes)
    return figure


@in_our_style
def plot_errors(errors: pd.DataFrame) -> Figure:
    """Learned against exact values, and the mean error at each stage of the game."""
    figure = new_figure(3.0)
    scatter, stages = figure.subplots(1, 2)
    scatter.axline((0, 0), slope=1, color=INK, linewidth=0.6, zorder=4)
    for n, (kind, colour) in enumerate(zip(KINDS, (BLUE, ORANGE, GREY), strict=True)):
        rows = errors[errors["kind"] == kind]
        look = {"color": colour, "marker": MARKERS[n], "zorder": 3 - n}
        scatter.plot(rows["exact"], rows["learned"], linestyle="", ms=2.2, mew=0, **look)
        mean = rows.groupby("marks")["error"].mean()
        stages.plot(mean.index, mean, linestyle=DASHES[n], ms=4, label=kind, **look)
    scatter.set(xlabel="Exact value", ylabel="The network's value")
    stages.set(xlabel="Marks on the board", ylabel="Mean size of the error", xticks=range(9))
    stages.set_ylim(bottom=0)
    figure.legend(loc="outside lower center", ncols=3, fontsize=9.5, columnspacing=1.2)
    return figure


def check_network(run: Run[NetworkSettings]) -> Run[NetworkSettings]:
    wanted = "Give a network's run, as train_network returns it"
    if not isinstance(check_run(run, wanted).settings, NetworkSettings):
        raise InputError(f"{wanted}. This is a Q-matrix's run.")
    return run


def _layer(axes: Axes, x: int, size: int, name: str) -> list[float]:
    """Draw a column of units, with a gap for those left out, and return their heights."""
    shown = min(size, MOST_UNITS)
    heights = (np.arange(shown) - (shown - 1) / 2).tolist()
    if size > shown:
        heights.remove(0)
        axes.plot([x] * 3, [-0.25, 0, 0.25], ".", color=INK, ms=1.5)
    axes.plot([x] * len(heights), heights, "o", mfc="white", mec=BLUE, ms=8)
    axes.text(x, -4.9, f"{size:,}\n{name}", ha="center", va="top", size=9.5, linespacing=1)
    return list(heights)
