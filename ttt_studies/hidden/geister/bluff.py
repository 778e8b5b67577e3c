"""The beliefs in a policy's games against itself: one bluff, and its figure."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle
from matplotlib.ticker import PercentFormatter

from ttt_core.support.errors import expect
from ttt_core.support.ranges import SEED
from ttt_lab.plots.style import BLUE, GREY, INK, ORANGE, in_our_style, new_figure
from ttt_studies.hidden.geister.policy import BeliefPolicy
from ttt_studies.hidden.geister.rules import COLUMNS, HOMES, ROWS, SQUARES, STEPS, GeisterHistory
from ttt_studies.hidden.rules import OVER

GAMES = 2000
WIDEST = 12  # boards in a figure; of a longer game it shows the end


class Bluff(NamedTuple):
    """A game in which an evil ghost comes to an exit, or next to one, and is taken at once.

    The lists end just before that, and have the opponent's belief that this ghost is the good one.
    """

    histories: list[GeisterHistory]
    exact: list[float]  # by Bayes's rule
    rounded: list[float]  # as the policy has it
    share: float  # of all the games, those that end so

    @property
    def bluffer(self) -> int:
        return len(self.histories) % 2


def find_bluff(policy: BeliefPolicy, seed: int = 0) -> Bluff | None:
    """Of 2,000 games, the bluff in which the evil ghost looked best; or None."""
    found = [
        _followed(policy, game[:-1]) for game in _games(policy, GAMES, seed) if _is_bluff(game)
    ]
    if not found:
        return None
    return max(found, key=lambda bluff: bluff.exact[-1])._replace(share=len(found) / GAMES)


def share_moved(policy: BeliefPolicy, seed: int = 0) -> float:
    """Of the positions in 200 games, those in which either belief has left even odds."""
    histories = [history for game in _games(policy, GAMES // 10, seed) for history in game[:-1]]
    return float(np.mean([max(policy.beliefs_after(x).values()) > 0.5 for x in histories]))


def _games(policy: BeliefPolicy, count: int, seed: int) -> Iterator[list[GeisterHistory]]:
    """Against itself, from the deal to the end."""
    expect(policy, BeliefPolicy, "Give a policy of hidden.belief_cfr")
    rng = np.random.default_rng(SEED.check("seed", seed))
    for _ in range(count):
        game = [policy.game.rules.deal(rng)]
        while policy.game.rules.turn(game[-1]) != OVER:
            chances = policy.chances_after(game[-1])
            game.append(game[-1].after(int(rng.choice(len(chances), p=chances))))
        yield game


def _is_bluff(game: list[GeisterHistory]) -> bool:
    end = game[-1]
    evil, exits = end.ghosts[end.mover][1], HOMES[1 - end.mover]
    if evil not in end.ghosts[1 - end.mover]:
        return False
    start, square = STEPS[end.moves[-2]]
    is_beside = any((square, corner) in STEPS for corner in exits) and start not in exits
    return square == evil and (square in exits or is_beside)


def _followed(policy: BeliefPolicy, histories: list[GeisterHistory]) -> Bluff:
    bluffer, real, imagined, exact, rounded = len(histories) % 2, 1.0, 1.0, [], []
    for history, move in zip(histories, [*histories[-1].moves, None], strict=True):
        ghosts = list(history.ghosts)
        good, evil = ghosts[bluffer]
        ghosts[bluffer] = evil, good
        swapped = history._replace(ghosts=tuple(ghosts))
        if swapped.result:
            imagined = 0.0  # a good ghost would have escaped
        exact.append(imagined / (real + imagined))
        rounded.append(policy.beliefs_after(history)[evil])
        if history.mover == bluffer and move is not None:
            real *= policy.chances_after(history)[move]
            imagined *= policy.chances_after(swapped)[move]
    return Bluff(histories, exact, rounded, 0.0)


@in_our_style
def draw_bluff(bluff: Bluff) -> Figure:
    """The boards, with the bluffer at the bottom, and below them the opponent's belief."""
    expect(bluff, Bluff, "Give a result of find_bluff")
    plies = range(len(bluff.histories))[-WIDEST:]
    across = min(len(plies), WIDEST // 2) if len(plies) > 8 else len(plies)
    down = -(-len(plies) // across)
    if len(plies) <= 2:  # there is room for the belief beside the boards
        figure = new_figure(1.9)
        grid = figure.add_gridspec(1, 2, width_ratios=[2, 3])
    else:
        figure = new_figure(1.9 + 1.45 * down)
        grid = figure.add_gridspec(2, height_ratios=[1.45 * down, 1.9])
    boards, below = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    for number, ply in enumerate(plies, 1):
        axes = boards.add_subplot(down, across, number, title=f"Ply {ply}" if ply else "Start")
        _board(axes, bluff.histories[ply], bluff.bluffer)
    axes = below.add_subplot(
        xlabel="Ply", ylabel="Belief that it is good", ylim=(0, 1), xticks=plies
    )
    axes.plot(plies, bluff.exact[-WIDEST:], color=BLUE, marker="o", ms=4, label="By Bayes's rule")
    axes.plot(
        plies,
        bluff.rounded[-WIDEST:],
        "s--",
        color=ORANGE,
        ms=4,
        mfc="none",
        label="The policy's level",
    )
    axes.axhline(0.5, color=GREY, linewidth=0.6, zorder=0)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    below.legend(loc="outside right center")
    return figure


def _board(axes: Axes, history: GeisterHistory, bluffer: int) -> None:
    def place(square: int) -> tuple[int, int]:
        row, column = divmod(SQUARES[-1] - square if bluffer else square, COLUMNS)
        return column, row

    for square in SQUARES:
        shade = "#e4e4e4" if square in HOMES[1 - bluffer] else "none"
        corner = place(square)[0] - 0.5, place(square)[1] - 0.5
        axes.add_patch(Rectangle(corner, 1, 1, fc=shade, ec=GREY, linewidth=0.5))
    ghosts = [(square, ORANGE, "white", "?") for square in history.ghosts[1 - bluffer]]
    good, evil = history.ghosts[bluffer]
    for square, colour, fill, mark in [
        *ghosts,
        (good, BLUE, "white", "+"),
        (evil, BLUE, BLUE, "−"),
    ]:
        axes.add_patch(Circle(place(square), 0.33, fc=fill, ec=colour, linewidth=1.2, zorder=3))
        ink = "white" if fill == colour else colour
        axes.text(*place(square), mark, color=ink, ha="center", va="center_baseline", weight="bold")
    for move in history.moves[-1:]:
        start, end = map(place, STEPS[move])
        arrow = {"arrowstyle": "->", "color": INK, "shrinkA": 0, "shrinkB": 7, "linewidth": 0.9}
        axes.annotate("", end, start, arrowprops=arrow)
    axes.set(xlim=(-0.55, COLUMNS - 0.45), ylim=(-0.55, ROWS - 0.45), aspect="equal")
    axes.set_axis_off()
