"""Boards: the openings, a game in normal form, and positions of any size with numbers on them."""

from collections.abc import Mapping, Sequence
from itertools import accumulate

import numpy as np
from matplotlib.figure import Figure

from ttt_core.game.board import Board
from ttt_core.support.arrays import Floats
from ttt_core.support.errors import InputError
from ttt_core.support.ranges import SEED
from ttt_lab.plots.style import WIDTH, in_our_style, new_figure
from ttt_lab.support.errors import check_labelled
from ttt_lab.support.wording import signed
from ttt_lab.views.drawing import draw_board, draw_cells, shade
from ttt_lab.views.shapes import centre
from ttt_studies.search.engine import image, lowest, normal_form, twins
from ttt_studies.search.players import favourites
from ttt_studies.search.position import Position, cells_of, unpack, unpack_unfinished


@in_our_style
def draw_replies() -> Figure:
    """A row for each different opening, with the different replies to it."""
    figure = Figure(figsize=(5.4, 2.65))  # a fitted layout rounds differently from run to run here
    figure.subplots_adjust(left=0, right=1, bottom=0, top=1, wspace=0.14, hspace=0.14)
    panels = figure.subplots(3, 7, width_ratios=[1, 0.3, 1, 1, 1, 1, 1])
    for axes in panels.flat:
        axes.set_axis_off()
    for row, (first, openings) in zip(panels, _different_moves(Board()), strict=True):
        opened = Board().play(first)
        replies = [(opened.play(reply), alike) for reply, alike in _different_moves(opened)]
        row[1].text(0.5, 0.5, "→", ha="center", va="center", size=14)
        for axes, (board, alike) in zip(
            [row[0], *row[2:]], [(opened, openings), *replies], strict=False
        ):
            draw_board(axes, board, 1.8)
            for square in alike:
                shade(axes, square)
    return figure


@in_our_style
def draw_normalised(seed: int) -> Figure:
    """A random game, and below each position its normal form."""
    rng, moves, board = np.random.default_rng(SEED.check("seed", seed)), [], Board()
    while not board.is_over:
        moves.append(move := int(rng.choice(board.legal_moves)))
        board = board.play(move)
    figure = new_figure(1.65, min(WIDTH, 0.3 + 0.7 * len(moves)))
    panels = figure.subplots(2, len(moves), gridspec_kw={"wspace": 0.16})
    played = list(accumulate(moves, Board.play, initial=Board()))[1:]
    for n, ((above, below), board, move) in enumerate(zip(panels.T, played, moves, strict=True)):
        rules = unpack(board)[0]
        own, other, symmetry = normal_form(*unpack(board))
        draw_board(above, board, 1.7)
        draw_board(below, Board(cells_of(rules, own, other)), 1.7)
        shade(above, move)
        shade(below, lowest(image(rules, symmetry, 1 << move)))
        above.set_title(f"Move {n + 1}", size=9.5, pad=3)
    for axes, label in zip(panels[:, 0], ("Played", "Normal"), strict=True):
        axes.text(-0.6, 1.5, label, rotation=90, ha="center", va="center", size=9.5)
    return figure


@in_our_style
def draw_move_values(position: Position | Board, ratings: Mapping[str, Sequence[float]]) -> Figure:
    """One position several times, with a titled number for each square, and the largest shaded."""
    rules, _, _ = unpack_unfinished(position)
    check_labelled(ratings, list, tuple, np.ndarray)
    side = min(WIDTH / len(ratings), 0.42 * rules.n)
    figure = new_figure(side * rules.m / rules.n + 0.25, side * len(ratings))
    panels = figure.subplots(1, len(ratings), squeeze=False)[0]
    for axes, (title, given) in zip(panels, ratings.items(), strict=True):
        values = _on_empty_squares(position, given)
        draw_cells(axes, position.cells, rules.n, 2.0)
        axes.set_title(str(title), size=9.5, pad=3)
        for square in np.flatnonzero(~np.isnan(values)).tolist():
            is_best = favourites(values)[square]
            look = {
                "weight": "bold" if is_best else "normal",
                "size": min(9.5, 23 * side / rules.n),
            }
            text = _brief(values[square])
            axes.text(*centre(square, rules.n), text, look, ha="center", va="center_baseline")
            if is_best:
                shade(axes, square, rules.n)
    return figure


def _different_moves(board: Board) -> list[tuple[int, list[int]]]:
    """The first of each set of equivalent moves, and the whole set."""
    sets = dict.fromkeys(twins(*unpack(board), move) for move in board.legal_moves)
    return [(lowest(bits), [i for i in range(9) if bits >> i & 1]) for bits in sets]


def _on_empty_squares(position: Position | Board, values: Sequence[float]) -> Floats:
    if np.shape(values) != (len(position.cells),) or np.asarray(values).dtype.kind not in "iuf":
        raise InputError(f"Give one number for each of the {len(position.cells)} squares.")
    return np.where([mark == "." for mark in position.cells], values, np.nan)


def _brief(value: float) -> str:
    if np.isinf(value):
        return "win" if value > 0 else "loss"
    return signed(round(value, 1), ".0f" if value == int(value) or abs(value) >= 100 else ".1f")
