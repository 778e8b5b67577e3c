"""Turning a player that is a function into a policy, and validating its answers."""

from collections.abc import Callable, Iterable, Mapping
from reprlib import repr as brief
from typing import Any

import numpy as np

from ttt_core.game.board import Board, Game
from ttt_core.game.listing import START
from ttt_core.game.turns import ask_at_each_turn
from ttt_core.support.arrays import Array, Floats, best_of, uniform_policy
from ttt_core.support.errors import InputError, expect

TRY_GREEDY = " To play the best legal move, grade ttt.greedy(function)."


def by_move(board: Board, values: Floats, illegal: float) -> Any:
    """The legal moves' values as a row with a place for each cell, or else as a dictionary.

    Either way, `values[move]` is that move's number.
    """
    if not board.game.moves_are_cells:
        return dict(zip(board.legal_moves, values.tolist(), strict=True))
    row = np.full(len(board.cells), illegal)
    row[board.game.label[board.edges]] = values
    return row


def greedy(values: Callable[[Board], Any]) -> Callable[[Board], Any]:
    """A player that takes the legal move with the largest value, and shares ties.

    `values` may answer with logits, Q-values or probabilities: in a dictionary by move, or with one
    for each cell, also as a grid or a batch of one.
    """
    expect(values, Callable, "greedy takes a function from a board to the values of its moves")

    def player(board: Board) -> Any:
        answer = values(board)
        if isinstance(answer, Mapping):
            legal = _numbers([_plain(answer.get(move, np.nan)) for move in board.legal_moves])
        elif board.game.moves_are_cells and _numbers(answer).size == len(board.cells):
            legal = _numbers(answer).ravel()[board.game.label[board.edges]]
        else:
            raise _refusal(board, brief(answer), f"is not {_numbers_wanted(board, 'numbers')}")
        if legal.shape != (len(board.legal_moves),) or np.isnan(legal).any():
            raise _refusal(board, brief(answer), "has NaN or no number for a legal move")
        return by_move(board, uniform_policy(best_of(legal)), illegal=0.0)

    return player


def tabulate(game: Game, ask: Callable[[Board], Any], seats: tuple[int, ...]) -> Floats:
    """A function's policy in every position that it can reach. It must be deterministic."""

    def answer(board: Board) -> Any:
        try:
            return ask(board)
        except Exception as error:
            error.add_note(f"The graded function failed on the board {board.text}.")
            raise

    policy = tabulate_by_turn(game, lambda due: map(answer, due), seats)
    again = boards_to_ask_again(game, policy, repeats=100)
    advice = (
        "Turn its exploration off. If it picks among moves by chance, have it return "
        f"{_numbers_wanted(game.start, 'probabilities')}; ttt.greedy does that for tied values."
    )
    check_repeated(policy, again, map(answer, again), advice)
    return policy


def tabulate_by_turn(
    game: Game, ask: Callable[[list[Board]], Iterable[Any]], seats: tuple[int, ...]
) -> Floats:
    """The policy in every reachable position. `ask` gets all the boards of one turn as a batch."""
    policy = np.zeros(len(game.parent))

    def moves_from(positions: Array) -> Array:
        due = [game.boards[position] for position in positions.tolist()]
        for board, answer in zip(due, ask(due), strict=True):
            policy[board.edges] = as_probabilities(answer, board)
        edges = game.edges_of(positions)
        return np.asarray(game.graph.child[edges[policy[edges] > 0]])

    for seat in seats:
        ask_at_each_turn(game, seat, moves_from)
    return policy


def boards_to_ask_again(game: Game, policy: Floats, repeats: int) -> list[Board]:
    """The same boards in reverse order, so that a seeded player draws other random numbers.

    Each seat's first move is often the only random one, so it comes `repeats` times.
    """
    asked = [game.boards[position] for position in np.flatnonzero(game.total(policy)).tolist()]
    early = {START, *game.start.next_positions.values()}
    return asked[::-1] + [board for board in asked if board.position in early] * repeats


def check_repeated(policy: Floats, again: list[Board], answers: Iterable[Any], advice: str) -> None:
    """Refuse a player whose answers vary, since one sample of them doesn't describe its play."""
    for board, answer in zip(again, answers, strict=True):
        change = as_probabilities(answer, board) - policy[board.edges]
        if abs(change).max() > 1e-5:  # room for float32
            raise InputError(
                f"Asked again about the board {board.text}, it gave another answer, so its "
                f"answers have no exact score. {advice}"
            )


def random_seats(game: Game, policy: Floats, seats: tuple[int, ...]) -> tuple[str, ...]:
    """A warning for each seat in which the policy has choices, and makes them all at random."""
    has_choice = (game.total(policy) > 0) & (game.move_counts > 1)
    differs = has_choice & (game.total(~np.isclose(policy, game.even_policy())) > 0)
    return tuple(
        f"As {'XO'[seat]} it plays uniformly at random everywhere. If it looks boards up in a "
        "table, its keys may never match in that seat."
        for seat in seats
        if has_choice[game.graph.mover == seat].any()
        and not differs[game.graph.mover == seat].any()
    )


def as_probabilities(answer: Any, board: Board) -> Floats:
    """Convert a move, or the probabilities of moves, to a chance for each legal move."""
    given, game = _plain(answer), board.game
    if isinstance(given, Mapping):
        return _from_dictionary(given, board)
    if not game.moves_are_cells or isinstance(given, int):
        return _certain(given, board)
    if isinstance(given, list | tuple) and len(given) == 2 != len(board.cells):
        return _certain(_cell_at(given, board), board)

    shares, legal = _numbers(given), game.label[board.edges]
    try:
        if shares.shape != (len(board.cells),):
            raise InputError(
                f"is neither a {game.appearance.cell} from 0 to {len(board.cells) - 1}, a "
                f"(row, column) pair nor {_numbers_wanted(board, 'probabilities')}"
            )
        return _chances(shares[legal], np.delete(shares, legal))
    except InputError as problem:
        hint = TRY_GREEDY if shares.size == len(board.cells) else ""
        raise _refusal(board, repr(answer), str(problem), hint) from None


def _certain(move: Any, board: Board) -> Floats:
    chances = np.zeros(len(board.legal_moves))
    chances[board.edge(move) - board.edges.start] = 1  # this raises if the move is illegal
    return chances


def _cell_at(pair: Any, board: Board) -> int:
    (row, column), width = map(_plain, pair), board.game.appearance.width
    height = len(board.cells) // width
    if not (type(row) is type(column) is int and 0 <= row < height and 0 <= column < width):
        problem = f"is not a row from 0 to {height - 1} and a column from 0 to {width - 1}"
        raise _refusal(board, repr(pair), problem)
    return int(row * width + column)


def _from_dictionary(given: Mapping[Any, Any], board: Board) -> Floats:
    legal = _numbers([_plain(given.get(move, 0.0)) for move in board.legal_moves])
    others = _numbers([_plain(v) for move, v in given.items() if move not in board.next_positions])
    try:
        if legal.shape != (len(board.legal_moves),):
            raise InputError("does not have a number for each move")
        return _chances(legal, others)
    except InputError as problem:
        raise _refusal(board, brief(given), str(problem), TRY_GREEDY) from None


def _chances(legal: Floats, illegal: Floats) -> Floats:
    total = legal.sum() + illegal.sum()
    if not ((legal >= 0).all() and (illegal >= 0).all()):
        raise InputError("has a probability that is negative or NaN")
    if abs(total - 1) > 1e-5:  # room for float32
        raise InputError(f"adds up to {total:g}, not 1")
    if illegal.any():
        raise InputError("gives a chance to a move that is not legal")
    return np.asarray(legal / total)


def _numbers_wanted(board: Board, what: str) -> str:
    if board.game.moves_are_cells:
        return f"{'nine' if len(board.cells) == 9 else len(board.cells)} {what}, one for each cell"
    return f"a dictionary of {what} by move"


def _refusal(board: Board, answer: str, problem: str, hint: str = "") -> InputError:
    return InputError(f"On the board {board.text}, the answer {answer} {problem}.{hint}")


def _plain(answer: Any) -> Any:
    """Arrays and tensors as Python's own numbers. NumPy won't take a tensor with a gradient."""
    return answer.tolist() if hasattr(answer, "tolist") else answer


def _numbers(answer: Any) -> Floats:
    try:
        return np.asarray(_plain(answer), dtype=float)
    except (TypeError, ValueError):
        return np.empty(0)
