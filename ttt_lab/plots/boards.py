"""Drawn boards: side by side, with an agent's Q-values, or as a game move by move."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from numbers import Integral

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle

from ttt_core.game.board import Board
from ttt_core.game.by_square_tables import index
from ttt_core.learning.agent import Agent
from ttt_core.learning.training import Run
from ttt_core.support.arrays import Floats
from ttt_core.support.errors import InputError
from ttt_lab.plots.arguments import A_BOARD, refusal
from ttt_lab.plots.style import BLUE, GREY, INK, ORANGE, WIDTH, in_our_style, new_figure
from ttt_lab.support.wording import signed

SHADE = "#f3e9b8"


@in_our_style
def draw_boards(
    boards: Sequence[Board], titles: Sequence[str] = (), *, numbers: bool = False
) -> Figure:
    """Boards in rows, with a title over each if given; `numbers` labels the empty squares."""
    if titles is not None and (isinstance(titles, str) or not isinstance(titles, Iterable)):
        raise refusal(titles, "Give a list of titles, one for each board")
    figure, panels = _panels(boards, None if titles is None else list(titles), largest=1.0)
    for axes, board in zip(panels, boards, strict=True):
        for square in board.legal_moves if numbers else ():
            axes.text(*centre(square), str(square), ha="center", va="center_baseline", color=GREY)
    return figure


@in_our_style
def draw_q_values(agent: Agent, boards: Sequence[Board]) -> Figure:
    """Each legal move's Q-value on its square, with the agent's choices shaded and in bold."""
    if not all(callable(getattr(agent, name, None)) for name in ("q_values", "probabilities")):
        advice = "Pass run.agent." if isinstance(agent, Run) else ""
        raise refusal(agent, "Give a trained agent first, such as train(settings).agent", advice)
    figure, panels = _panels(boards, None, WIDTH / 4)
    for axes, board in zip(panels, boards, strict=True):
        write_values(axes, agent, board)
    return figure


@in_our_style
def draw_errors(agent: Agent, exact: Floats, cases: Mapping[str, tuple[Board, int]]) -> Figure:
    """Titled boards with the agent's values over the exact ones, and a frame around one move."""
    titles = [f"{title}\n({board.to_move} to move)" for title, (board, _) in cases.items()]
    figure, panels = _panels([board for board, _ in cases.values()], titles, WIDTH / 4)
    figure.set_figheight(figure.get_figheight() + 0.16)
    for axes, (board, move) in zip(panels, cases.values(), strict=True):
        truths = exact[index()[board.cells]]
        places = 3 if np.nanmax(truths) - np.nanmin(truths) < 0.1 else 2
        write_values(axes, agent, board, size=9.5, lift=0.18, places=places)
        for square in board.legal_moves:
            (x, y), truth = centre(square), f"({_brief(truths[square], places)})"
            axes.text(x, y + 0.2, truth, ha="center", va="center_baseline", size=8.5)
        axes.add_patch(Rectangle((move % 3, move // 3), 1, 1, fill=False, linewidth=1.3, zorder=3))
    return figure


def write_values(
    axes: Axes,
    agent: Agent,
    board: Board,
    size: float | None = None,
    lift: float = 0,
    places: int = 2,
) -> None:
    values, chosen = agent.q_values(board), agent.probabilities(board) > 0
    for square in board.legal_moves:
        (x, y), weight = centre(square), "bold" if chosen[square] else "normal"
        text = _brief(values[square], places)
        axes.text(x, y - lift, text, ha="center", va="center_baseline", weight=weight, size=size)
        if chosen[square]:
            shade(axes, square)


@in_our_style
def draw_game(moves: Sequence[int]) -> Figure:
    """A game move by move, with each new mark shaded."""
    if moves is None:
        raise InputError(
            "There is no game to draw: an unbeatable agent has no losing line. "
            "Give a list of squares, such as [4, 0, 8]."
        )
    wanted = "Give a list of one or more squares, such as [4, 0, 8] or grade(agent).losing_line"
    if isinstance(moves, str | Mapping | pd.DataFrame) or not isinstance(moves, Iterable):
        raise refusal(moves, wanted)
    moves = list(moves)
    if not moves or not all(isinstance(move, Integral) for move in moves):
        raise InputError(f"{wanted}.")
    boards = list(accumulate(moves, Board.play, initial=Board()))[1:]
    figure, panels = _panels(boards, [f"Move {n + 1}" for n in range(len(boards))], largest=0.9)
    for axes, move in zip(panels, moves, strict=True):
        shade(axes, move)
    return figure


def _panels(
    boards: Sequence[Board], titles: Sequence[str] | None, largest: float
) -> tuple[Figure, list[Axes]]:
    """Draw each board on axes of its own, at most `largest` inches wide. None titles the turn."""
    is_list = isinstance(boards, Sequence) and len(boards) > 0
    if not is_list or not all(isinstance(board, Board) for board in boards):
        raise InputError(f"Give a list of one or more boards to draw, such as [{A_BOARD}].")
    titles = [f"{board.to_move} to move" for board in boards] if titles is None else titles
    rows = math.ceil(len(boards) / (9 if largest <= 1 else 4))
    columns = math.ceil(len(boards) / rows)
    side = min(largest, WIDTH / columns)
    figure = new_figure(rows * (side + (0.18 if titles else 0)), columns * side)
    panels = [figure.add_subplot(rows, columns, n + 1) for n in range(len(boards))]
    for axes, board in zip(panels, boards, strict=True):
        draw_board(axes, board, weight=1.2 + side)
    for axes, title in zip(panels, titles, strict=False):
        axes.set_title(title, size=9.5, pad=3)
    return figure, panels


def draw_cells(axes: Axes, cells: str, columns: int, weight: float) -> None:
    """The grid and the marks of a board of any size. A square is one unit wide."""
    rows = len(cells) // columns
    axes.set(xlim=(-0.15, columns + 0.15), ylim=(rows + 0.15, -0.15), aspect="equal")
    axes.set_axis_off()
    axes.hlines(range(1, rows), 0, columns, color=GREY, linewidth=0.7)
    axes.vlines(range(1, columns), 0, rows, color=GREY, linewidth=0.7)
    for square, mark in enumerate(cells):
        x, y = centre(square, columns)
        if mark == "X":
            for tilt in (-0.24, 0.24):
                axes.plot([x - 0.24, x + 0.24], [y - tilt, y + tilt], color=BLUE, linewidth=weight)
        elif mark == "O":
            axes.add_patch(Circle((x, y), 0.28, fill=False, color=ORANGE, linewidth=weight))


def draw_board(axes: Axes, board: Board, weight: float) -> None:
    draw_cells(axes, board.cells, 3, weight)
    for first, _, last in board.winning_lines:
        (x1, y1), (x2, y2) = centre(first), centre(last)
        dx, dy = (x2 - x1) * 0.2, (y2 - y1) * 0.2
        axes.plot([x1 - dx, x2 + dx], [y1 - dy, y2 + dy], color=INK, linewidth=1.1)


def shade(axes: Axes, square: int, columns: int = 3) -> None:
    corner = (square % columns, square // columns)
    axes.add_patch(Rectangle(corner, 1, 1, color=SHADE, linewidth=0, zorder=0))


def _brief(value: float, places: int) -> str:
    return signed(value, f".{places - int(abs(value) >= 10)}f" if abs(value) < 100 else ".0e")


def centre(square: int, columns: int = 3) -> tuple[float, float]:
    return square % columns + 0.5, square // columns + 0.5
