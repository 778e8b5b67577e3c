"""The whole game as arrays, built once from the rules. A position is a row number."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttt_core.game.board import SYMMETRIES, Board, shared_board
from ttt_core.support.arrays import Flags, Indices

START = 0  # the empty board
X, O = 0, 1  # the seats  # noqa: E741
LOSS, DRAW, WIN = 0, 1, 2  # a result's score is half its number


class Choices(NamedTuple):
    """A list of moves for each position: the first `size[position]` of `squares[position]`."""

    squares: Indices
    size: Indices


class Game(NamedTuple):
    legal: Choices  # none once the game is over
    after: Indices  # [position, move]: the next position, where the move is legal
    mover: Indices  # [position]: the seat to move
    result: Indices  # [seat, position]: LOSS, DRAW or WIN, where the game is over


@cache
def boards() -> tuple[Board, ...]:
    """Every position, by number of marks, so that a move always leads further down the list."""
    found, ply = [], [shared_board(Board().cells)]
    while ply:
        found += ply
        ply = list(map(shared_board, sorted({c for b in ply for c in _next_cells(b).values()})))
    return tuple(found)


@cache
def index() -> dict[str, int]:
    """From a board's cells to its position."""
    return {board.cells: position for position, board in enumerate(boards())}


@cache
def game() -> Game:
    after = np.zeros((len(boards()), 9), np.uint16)
    for position, board in enumerate(boards()):
        for move, cells in _next_cells(board).items():
            after[position, move] = index()[cells]
    mover = np.array([X if board.to_move == "X" else O for board in boards()], np.uint16)
    for_x = np.array([{"X": WIN, None: DRAW, "O": LOSS}[board.winner] for board in boards()])
    return Game(choices(after != START), after, mover, np.array([for_x, WIN - for_x], np.uint16))


def is_legal() -> Flags:
    """[position, move]: whether the move is legal."""
    return np.asarray(game().after != START)


def unfinished() -> Flags:
    """[position]: whether the game goes on."""
    return np.asarray(game().legal.size > 0)


def choices(allowed: Flags) -> Choices:
    """List the moves that are flagged in `allowed[position, move]`."""
    squares = np.argsort(~allowed, axis=1, kind="stable")
    return Choices(squares.astype(np.uint16), allowed.sum(axis=1, dtype=np.uint16))


@cache
def entries(symmetry: bool) -> Indices:
    """[position, move]: where the pair's value lies in a Q-matrix whose rows are laid end to end.

    With symmetry, pairs that are turned or mirrored copies of each other share one entry.
    """
    if not symmetry:
        return np.arange(len(boards()) * 9, dtype=np.uint16).reshape(-1, 9)
    cells = np.array([list(board.cells) for board in boards()])
    images = []
    for image in SYMMETRIES:
        turned = np.ascontiguousarray(cells[:, image]).view("U9").ravel().tolist()
        position = np.array([index()[text] for text in turned])
        images.append(position[:, None] * 9 + np.argsort(image))
    first, column = np.divmod(np.min(images, axis=0), 9)
    row = np.unique(first[:, 0], return_inverse=True)[1]
    return np.asarray(row[:, None] * 9 + column, np.uint16)


@cache
def reduced_game(symmetry: bool) -> tuple[Game, Indices]:
    """The game with one position for each row of a Q-matrix, and those positions' entries."""
    row = entries(symmetry)[:, 0] // 9
    kept, (legal, after, mover, result) = representatives(symmetry), game()
    moves, results = Choices(legal.squares[kept], legal.size[kept]), result.take(kept, axis=1)
    return Game(moves, row[after[kept]], mover[kept], results), entries(symmetry)[kept]


def representatives(symmetry: bool) -> NDArray[np.intp]:
    """[row]: the first of the positions that share a row of a Q-matrix."""
    return np.unique(entries(symmetry)[:, 0] // 9, return_index=True)[1]


def _next_cells(board: Board) -> dict[int, str]:
    """`Board.play` for each legal move, without its checks, which would treble the start-up."""
    cells, mark = board.cells, board.to_move
    return {move: cells[:move] + mark + cells[move + 1 :] for move in board.legal_moves}
