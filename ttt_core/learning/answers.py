"""Reading what the methods of a user's learner return, in each of the forms that it may have."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from reprlib import repr as brief
from typing import Any

from ttt_core.game.board import Board, plain_move
from ttt_core.game.rules import Move
from ttt_core.learning.learner_source import LearnerError


def checked_move(move: object, board: Board) -> Move:
    """What `choose` returned, in Python's own types. Raise unless it is a legal move."""
    name = move if type(move) is int else plain_move(move)
    if name is None or name not in board.next_positions:
        moves = ", ".join(map(repr, board.legal_moves))
        raise LearnerError(f"choose returned {brief(move)}, but the legal moves are {moves}.")
    return name


def checked_loss(loss: Any) -> float:
    """What a network's `learn` returned, which may be a number of NumPy's or PyTorch's."""
    number = loss.tolist() if hasattr(loss, "tolist") else loss
    while isinstance(number, list) and len(number) == 1:
        number = number[0]
    if isinstance(number, bool) or not isinstance(number, Real):
        raise LearnerError(f"learn returned {brief(loss)}, not a loss: one number, or None.")
    if not math.isfinite(number):
        raise LearnerError(f"learn returned the loss {number}, which is not a finite number.")
    return float(number)


def checked_rows(answer: Any, boards: list[Board]) -> Sequence[Any]:
    """What `batch_q_values` returned, which may be an array. Raise unless each board has a row."""
    rows = answer.tolist() if hasattr(answer, "tolist") else answer
    if not isinstance(rows, list | tuple) or len(rows) != len(boards):
        raise LearnerError(
            f"batch_q_values returned {brief(answer)}, not a list with a row for each of the "
            f"{len(boards):,} boards that it was given."
        )
    return rows


def legal_values(row: Any, board: Board, method: str = "q_values") -> Sequence[float]:
    """What `q_values` returned, as a value for each legal move in turn."""
    game = board.game
    try:
        if type(row) is dict:
            return board._pick_legal(row)
        values = row.tolist() if hasattr(row, "tolist") else row
        is_by_cell = game.moves_are_cells and len(values) == len(board.cells)
        if is_by_cell or isinstance(values, Mapping):  # the last test is the slowest
            return board._pick_legal(values)
        if len(values) == len(game.moves):
            return [values[label] for label in game.label[board.edges].tolist()]
    except (TypeError, LookupError):
        pass
    places = f"the {len(game.moves)} moves in board.game.moves"
    if game.moves_are_cells:
        places = f"the {len(board.cells)} cells"
    raise LearnerError(
        f"{method} returned {brief(row)}, not a dictionary with a number for each legal move, "
        f"or a list with one for each of {places}."
    )
