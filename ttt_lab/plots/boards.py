"""Drawn boards of any game: side by side, with an agent's Q-values, or as a game move by move."""

import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from ttt_core.game.board import Board, plain_move
from ttt_core.game.players import game_played_by
from ttt_core.game.rules import Move
from ttt_core.learning.agent import Agent
from ttt_core.learning.training import Run
from ttt_core.support.arrays import Floats
from ttt_core.support.errors import InputError
from ttt_lab.plots.arguments import A_BOARD, refusal
from ttt_lab.plots.style import GREY, WIDTH, in_our_style, new_figure
from ttt_lab.support.wording import signed
from ttt_lab.views.drawing import MARGIN, draw_board, draw_parts, shade
from ttt_lab.views.shapes import COLOURS, arrow, centre, is_empty, picture, taken_by, trace

# Sizes in inches. A cell is given this much room, if the page is wide enough.
PLAIN_CELL, NUMBERED_CELL, VALUE_CELL = 0.17, 0.23, 0.4
LINE, LETTER = 0.17, 0.068  # of small type
TITLE_LETTERS = 16  # on one line, over a move
CENTRED: dict[str, Any] = {"ha": "center", "va": "center_baseline"}


class _Panels(NamedTuple):
    figure: Figure
    axes: list[Axes]
    cell: float  # inches
    weight: float  # of the pen


@in_our_style
def draw_boards(
    boards: Sequence[Board], titles: Sequence[str] = (), *, numbers: bool = False
) -> Figure:
    """Boards in rows, with a title over each if given. `numbers` labels the cells of the moves."""
    if titles is not None and (isinstance(titles, str) or not isinstance(titles, Iterable)):
        raise refusal(titles, "Give a list of titles, one for each board")
    _check_boards(boards)
    titles = _turns(boards) if titles is None else list(titles)
    least = _columns(boards) * (NUMBERED_CELL if numbers else PLAIN_CELL)
    panels = _panels(boards, titles, least, largest=max(1.0, 1.3 * least))
    for axes, board in zip(panels.axes, boards if numbers else (), strict=False):
        _number_cells(axes, board, board.legal_moves, panels.cell)
    return panels.figure


@in_our_style
def draw_q_values(agent: Agent, boards: Sequence[Board]) -> Figure:
    """Each legal move's Q-value, with the agent's choices shaded and in bold.

    A move of one click has its value on its cell. Other moves are listed under the board.
    """
    if not all(callable(getattr(agent, name, None)) for name in ("q_values", "probabilities")):
        advice = "Pass run.agent." if isinstance(agent, Run) else ""
        raise refusal(agent, "Give a trained agent first, such as train(settings).agent", advice)
    _check_boards(boards)
    lists = [_listed_values(agent, board) for board in boards]
    longest = max((len(text) for each in lists for text in each.values()), default=0)
    least = max(WIDTH / 4, _columns(boards) * VALUE_CELL, longest * LETTER)
    across = max(1, int(min(least, WIDTH) / ((longest + 2) * LETTER)))
    lines = max(math.ceil(len(each) / across) for each in lists)
    panels = _panels(boards, _turns(boards), least, least, below=lines * LINE)
    for axes, board, listed in zip(panels.axes, boards, lists, strict=True):
        if not _is_too_wide(board):
            write_values(axes, agent, board, None if panels.cell > 0.45 else 23 * panels.cell)
        _number_cells(axes, board, listed, panels.cell)
        chances, drawn = agent.probabilities(board), picture(board)
        for n, (move, text) in enumerate(listed.items()):
            x = drawn.columns * (n % across + 0.5) / across
            y = drawn.rows + MARGIN + (n // across + 0.5) * LINE / panels.cell
            look = _chosen_look() if chances[move] > 0 else {}
            axes.text(x, y, text, size=9, parse_math=False, **CENTRED, **look)
            if chances[move] > 0:
                clicks = board.game.appearance.clicks(move)
                draw_parts(axes, arrow(clicks, drawn.columns), panels.weight)
    return panels.figure


@in_our_style
def draw_errors(agent: Agent, exact: Floats, cases: Mapping[str, tuple[Board, int]]) -> Figure:
    """Titled boards with the agent's values over `exact[edge]`, and a frame around one move."""
    titles = [f"{title}\n({board.to_move} to move)" for title, (board, _) in cases.items()]
    panels = _panels([board for board, _ in cases.values()], titles, WIDTH / 4, WIDTH / 4)
    for axes, (board, move) in zip(panels.axes, cases.values(), strict=True):
        truths, columns = exact[board.edges], board.game.appearance.width
        places = 3 if np.ptp(truths) < 0.1 else 2
        write_values(axes, agent, board, size=9.5, lift=0.18, places=places)
        for square, truth in zip(board.legal_moves, truths, strict=True):
            x, y = centre(square, columns)
            axes.text(x, y + 0.2, f"({_brief(truth, places)})", size=8.5, **CENTRED)
        corner = (move % columns, move // columns)
        axes.add_patch(Rectangle(corner, 1, 1, fill=False, linewidth=1.3, zorder=3))
    return panels.figure


def write_values(
    axes: Axes,
    agent: Agent,
    board: Board,
    size: float | None = None,
    lift: float = 0,
    places: int = 2,
) -> None:
    """The values of the moves of one click, each on its cell."""
    values, chances = agent.q_values(board), agent.probabilities(board)
    appearance = board.game.appearance
    for move in board.legal_moves:
        if len(clicks := appearance.clicks(move)) != 1:
            continue
        (x, y), is_chosen = centre(clicks[0], appearance.width), chances[move] > 0
        look: dict[str, Any] = {"size": size, "weight": "bold" if is_chosen else "normal"}
        if not is_empty(board, clicks[0]):  # the value covers the foot of what stands there
            y += 0.33
            look["bbox"] = _backing("shade" if is_chosen else "white")
        axes.text(x, y - lift, _brief(values[move], places), **CENTRED, **look)
        if is_chosen:
            shade(axes, clicks[0], appearance.width)


@in_our_style
def draw_game(moves: Sequence[Move], game: Any = None) -> Figure:
    """A game move by move, with each move marked. It is tic-tac-toe unless `game` is given."""
    game = game_played_by(None, game)
    example = f"[{game.start.legal_moves[0]!r}]"
    if moves is None:
        raise InputError(
            "There is no game to draw: a sound agent has no losing line. "
            f"Give a list of moves, such as {example}."
        )
    wanted = f"Give a list of one or more moves, such as {example} or grade(agent).losing_line"
    if isinstance(moves, str | Mapping | pd.DataFrame) or not isinstance(moves, Iterable):
        raise refusal(moves, wanted)
    given = list(moves)
    moves = [move for move in map(plain_move, given) if move is not None]
    if not moves or len(moves) < len(given):
        raise InputError(f"{wanted}.")
    boards = game.line(moves)
    steps = list(zip(boards, moves, strict=False))
    titles = _move_titles(steps)
    longest = max(len(line) for title in titles for line in title.splitlines())
    least = max(_columns(boards) * PLAIN_CELL, longest * LETTER)
    panels = _panels(boards[1:], titles, least, largest=max(0.9, 1.2 * least))
    for axes, (before, move) in zip(panels.axes, steps, strict=True):
        for cell in dict.fromkeys([*game.appearance.clicks(move), *taken_by(before, move)]):
            shade(axes, cell, game.appearance.width)
        draw_parts(axes, trace(before, move), panels.weight)
    return panels.figure


def _move_titles(steps: list[tuple[Board, Move]]) -> list[str]:
    """They say who moved, unless every move shows that by leaving the player's own mark."""

    def leaves_mark(board: Board, move: Move) -> bool:
        clicks = board.game.appearance.clicks(move)
        return bool(clicks) and board.play(move).cells[clicks[-1]] == board.to_move

    is_plain, titles = all(leaves_mark(*step) for step in steps), []
    for number, (board, move) in enumerate(steps, 1):
        title = f"Move {number}" if is_plain else f"Move {number}: {board.to_move}"
        if not board.game.appearance.clicks(move):
            title = "\n".join([title, *textwrap.wrap(str(move), TITLE_LETTERS)])
        titles.append(title.replace("$", r"\$"))
    return titles


def _listed_values(agent: Agent, board: Board) -> dict[Move, str]:
    """A line of text for each move that has no one cell of its own."""
    values, listed = agent.q_values(board), {}
    for move in board.legal_moves:
        if len(clicks := board.game.appearance.clicks(move)) != 1 or _is_too_wide(board):
            name = "→".join(map(str, clicks)) or str(move)
            listed[move] = f"{name}: {_brief(values[move], 2)}"
    return listed


def _is_too_wide(board: Board) -> bool:
    """Whether a value would be illegible in one of its cells."""
    return board.game.appearance.width > 20


def _number_cells(axes: Axes, board: Board, moves: Iterable[Move], inches: float) -> None:
    """Number the cells that these moves click: in the middle, or in the corner if that is full."""
    appearance = board.game.appearance
    clicks = [appearance.clicks(move) for move in moves]
    in_corners = any(len(each) > 1 for each in clicks)  # arrows run through the middles
    for cell in sorted({cell for each in clicks for cell in each}):
        x, y = centre(cell, appearance.width)
        if is_empty(board, cell) and not in_corners:
            axes.text(x, y, str(cell), color=GREY, size=min(10.5, 46 * inches), **CENTRED)
        else:
            y, edge = (y - 0.45, "top") if in_corners else (y + 0.45, "bottom")
            size = min(8, 25 * inches)
            axes.text(x - 0.47, y, str(cell), ha="left", va=edge, color="#555", size=size)


def _check_boards(boards: Sequence[Board]) -> None:
    is_list = isinstance(boards, Sequence) and len(boards) > 0
    if not is_list or not all(isinstance(board, Board) for board in boards):
        raise InputError(f"Give a list of one or more boards to draw, such as [{A_BOARD}].")


def _turns(boards: Sequence[Board]) -> list[str]:
    return [f"{board.to_move} to move" for board in boards]


def _columns(boards: Sequence[Board]) -> int:
    """The widest board's width. One that is only text needs more room than its units say."""
    return max(board.game.appearance.width or 7 for board in boards)


def _panels(
    boards: Sequence[Board], titles: Sequence[str], least: float, largest: float, below: float = 0
) -> _Panels:
    """Draw each board on axes of its own, between `least` and `largest` inches wide.

    `below` is the room to leave under each, in inches.
    """
    pictures = [picture(board) for board in boards]
    rows = math.ceil(len(boards) / min(9, max(1, int(WIDTH / least))))
    columns = math.ceil(len(boards) / rows)
    side = min(largest, WIDTH / columns)
    wide, high = max(each.columns for each in pictures), max(each.rows for each in pictures)
    side = min(side, WIDTH * wide / high)  # a tall board has to fit on the page too
    height = side * ((high + 2 * MARGIN) / (wide + 2 * MARGIN))
    title_lines = max((str(title).count("\n") + 1 for title in titles), default=0)
    above = 0.02 + 0.16 * title_lines if titles else 0
    figure = new_figure(rows * (height + above + below), columns * side)
    panels = [figure.add_subplot(rows, columns, n + 1) for n in range(len(boards))]
    cell = side / wide
    weight = min(1.2 + 3 * cell, 9 * cell)
    for axes, board in zip(panels, boards, strict=True):
        draw_board(axes, board, weight)
        axes.set_ylim(high + MARGIN + below / cell, -MARGIN)
        if not picture(board).grid:  # or else boards side by side would run together
            frame: dict[str, Any] = {"color": COLOURS["gone"], "linewidth": 0.5, "fill": False}
            axes.add_patch(Rectangle((-0.05, -0.05), wide + 0.1, high + 0.1, **frame))
    for axes, title in zip(panels, titles, strict=False):
        axes.set_title(title, size=9.5, pad=3)
    return _Panels(figure, panels, cell, weight)


def _chosen_look() -> dict[str, Any]:
    return {"weight": "bold", "bbox": _backing("shade")}


def _backing(colour: str) -> dict[str, Any]:
    return {"facecolor": COLOURS[colour], "linewidth": 0, "pad": 0.8}


def _brief(value: float, places: int) -> str:
    return signed(value, f".{places - int(abs(value) >= 10)}f" if abs(value) < 100 else ".0e")
