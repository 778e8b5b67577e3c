"""Tic-tac-toe as tables with a column for each square, `table[position, square]`.

The built-in network has nine outputs, and other programs' files have nine columns. Only such code
needs this file. Everything else works on any game, with a number for each edge.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttt_core.game.board import Board, tic_tac_toe
from ttt_core.game.symmetry import grid_ways
from ttt_core.games import lines_of
from ttt_core.support.arrays import Array, Flags, Indices

LINES = lines_of(3, 3, 3)
SYMMETRIES = grid_ways(9, 3, "square")  # square i of an image shows square symmetry[i]


@cache
def boards() -> tuple[Board, ...]:
    """Every position, by number of marks."""
    return tuple(tic_tac_toe().all_boards)


@cache
def index() -> dict[Any, int]:
    """From a board's cells to its position."""
    return {cells: position for position, cells in enumerate(tic_tac_toe().pictures)}


def mover() -> NDArray[np.uint8]:
    """[position]: the seat to move."""
    return tic_tac_toe().graph.mover


def unfinished() -> Flags:
    """[position]: whether the game goes on."""
    return tic_tac_toe().unfinished


@cache
def is_legal() -> Flags:
    """[position, square]"""
    game = tic_tac_toe()
    legal = np.zeros((game.positions, 9), bool)
    legal[game.parent, game.label] = True
    return legal


def by_square(values: Array, taken: float = 0) -> Array:
    """A table from a number for each edge. `taken` stands where there is no legal move."""
    table = np.full(is_legal().shape, taken, values.dtype)
    table[is_legal()] = values
    return table


def by_edge(table: Array) -> Array:
    """The legal moves' numbers, as the judge and the solver take them."""
    return np.asarray(table[is_legal()])


@cache
def entries(symmetry: bool) -> Indices:
    """[position, square]: where the pair lies in a table whose rows of nine are laid end to end.

    With symmetry, pairs that are turned or mirrored copies of each other share one entry.
    """
    if not symmetry:
        return np.arange(is_legal().size, dtype=np.uint32).reshape(-1, 9)
    cells = np.array([list(picture) for picture in tic_tac_toe().pictures])
    images = []
    for image in SYMMETRIES:
        turned = np.ascontiguousarray(cells[:, image]).view("U9").ravel().tolist()
        position = np.array([index()[text] for text in turned])
        images.append(position[:, None] * 9 + np.argsort(image))
    first, column = np.divmod(np.min(images, axis=0), 9)
    row = np.unique(first[:, 0], return_inverse=True)[1]
    return np.asarray(row[:, None] * 9 + column, np.uint32)


@cache
def move_entries(symmetry: bool) -> Indices:
    """[edge]: the same entries."""
    return by_edge(entries(symmetry))


def representatives(symmetry: bool) -> NDArray[np.intp]:
    """[row]: the first of the positions that share a row of such a table."""
    return np.unique(entries(symmetry)[:, 0] // 9, return_index=True)[1]
