"""Turning a player that is a function into a policy table, and validating its answers."""

from collections.abc import Callable, Iterable
from numbers import Integral
from reprlib import repr as brief
from typing import Any

import numpy as np

from ttt_core.game.board import Board
from ttt_core.game.positions import START, boards, game, index, is_legal
from ttt_core.support.arrays import Floats, best_of, uniform_policy
from ttt_core.support.errors import InputError, expect


def greedy(values: Callable[[Board], Any]) -> Callable[[Board], Floats]:
    """A player that takes the free square with the largest of nine values, and shares ties.

    `values` may answer with logits, Q-values or probabilities, also as 3 × 3 or a batch of one.
    """
    expect(values, Callable, "greedy takes a function from a board to nine values")

    def player(board: Board) -> Floats:
        answer = values(board)
        row, free = _numbers(answer).ravel(), np.isin(range(9), board.legal_moves)
        if len(row) != 9 or np.isnan(row[free]).any():
            problem = "is not nine numbers" if len(row) != 9 else "has NaN on a free square"
            raise InputError(f"On the board {board.text}, the answer {brief(answer)} {problem}.")
        return uniform_policy(best_of(np.where(free, row, np.nan)))

    return player


def tabulate(ask: Callable[[Board], Any], seats: tuple[int, ...]) -> Floats:
    """A function's policy in every position that it can reach. It must be deterministic."""

    def answer(board: Board) -> Any:
        try:
            return ask(board)
        except Exception as error:
            error.add_note(f"The graded function failed on the board {board.text}.")
            raise

    policy = tabulate_by_turn(lambda due: map(answer, due), seats)
    again = boards_to_ask_again(policy, repeats=100)
    advice = (
        "Turn its exploration off. If it picks among moves by chance, have it return nine "
        "probabilities; ttt.greedy does that for tied values."
    )
    check_repeated(policy, again, map(answer, again), advice)
    return policy


def tabulate_by_turn(ask: Callable[[list[Board]], Iterable[Any]], seats: tuple[int, ...]) -> Floats:
    """The policy in every reachable position. `ask` gets all the boards of one turn as a batch."""
    after, legal = game().after, is_legal()
    policy = np.zeros(after.shape)
    for seat in seats:
        reached = np.array([START])
        while len(reached := reached[legal[reached].any(axis=1)]):
            moves = legal[reached]
            if game().mover[reached[0]] == seat:
                due = [boards()[position] for position in reached]
                for position, board, answer in zip(reached, due, ask(due), strict=True):
                    policy[position] = as_probabilities(answer, board)
                moves = policy[reached] > 0
            reached = np.unique(after[reached][moves])
    return policy


def boards_to_ask_again(policy: Floats, repeats: int) -> list[Board]:
    """The same boards in reverse order, so that a seeded player draws other random numbers.

    Each seat's first move is often the only random one, so it comes `repeats` times.
    """
    asked = [boards()[position] for position in np.flatnonzero(policy.any(axis=1))]
    openings = [board for board in asked if board.cells.count(".") >= 8]
    return asked[::-1] + openings * repeats


def check_repeated(policy: Floats, again: list[Board], answers: Iterable[Any], advice: str) -> None:
    """Refuse a player whose answers vary, since one sample of them doesn't describe its play."""
    for board, answer in zip(again, answers, strict=True):
        change = as_probabilities(answer, board) - policy[index()[board.cells]]
        if abs(change).max() > 1e-5:  # room for float32
            raise InputError(
                f"Asked again about the board {board.text}, it gave another answer, so its "
                f"answers have no exact score. {advice}"
            )


def random_seats(policy: Floats, seats: tuple[int, ...]) -> tuple[str, ...]:
    """A warning for each seat in which the policy is uniformly random in every position."""
    differs = policy.any(axis=1) & ~np.isclose(policy, uniform_policy(is_legal())).all(axis=1)
    return tuple(
        f"As {'XO'[seat]} it plays uniformly at random everywhere. If it looks boards up in a "
        "table, its keys may never match in that seat."
        for seat in seats
        if not np.any(differs & (game().mover == seat))
    )


def as_probabilities(answer: Any, board: Board) -> Floats:
    """Convert a square, a (row, column) pair or nine numbers to nine probabilities."""
    given = _plain(answer)
    if isinstance(given, list | tuple) and len(given) == 2:
        row, column = map(_plain, given)
        if not all(type(n) is int and 0 <= n <= 2 for n in (row, column)):
            raise InputError(
                f"On the board {board.text}, the answer {answer!r} is not a row and a column, "
                "each from 0 to 2."
            )
        given = 3 * row + column
    if isinstance(given, Integral):
        board.play(given)  # type: ignore[arg-type]  # raises if the move is illegal
        return np.asarray(np.eye(9)[int(given)])
    shares = _numbers(given)
    if shares.shape != (9,):
        problem = "is neither a square from 0 to 8, a (row, column) pair nor nine probabilities"
    elif not (shares >= 0).all():
        problem = "has a probability that is negative or NaN"
    elif abs(shares.sum() - 1) > 1e-5:  # room for float32
        problem = f"adds up to {shares.sum():g}, not 1"
    elif np.delete(shares, board.legal_moves).any():
        problem = "gives a chance to a square that is taken"
    else:
        return np.asarray(shares / shares.sum())
    message = f"On the board {board.text}, the answer {answer!r} {problem}."
    if shares.size == 9:
        message += " To play the best free square, grade ttt.greedy(function)."
    raise InputError(message)


def _plain(answer: Any) -> Any:
    """Arrays and tensors as Python's own numbers. NumPy won't take a tensor with a gradient."""
    return answer.tolist() if hasattr(answer, "tolist") else answer


def _numbers(answer: Any) -> Floats:
    try:
        return np.asarray(_plain(answer), dtype=float)
    except (TypeError, ValueError):
        return np.empty(0)
