"""Perfect play, worked out backwards from the final positions. No learner reads this."""

from functools import cache

import numpy as np

from ttt_core.game.positions import LOSS, Flags, Floats, O, X, game, is_legal

TIE = 1e-12  # far below any true difference between two moves' scores


@cache
def move_results() -> Floats:
    """[position, move]: the mover's score if both then play perfectly; NaN if it is illegal."""
    return _move_scores(is_legal(), perfect_opponent=True)


@cache
def optimal_moves() -> Flags:
    """[position, move]: the moves that minimax may play."""
    return best_of(move_results())


@cache
def scores_against_random(*, safe: bool) -> Floats:
    """[position, move]: the most that the mover can expect against a random opponent.

    If `safe`, it makes no move after which it could be beaten, and such moves are NaN.
    """
    allowed = is_legal()
    if safe:
        allowed = (move_results() > LOSS) | optimal_moves()  # a lost position needs a move too
    return _move_scores(allowed, perfect_opponent=False)


def reference_policies() -> dict[str, Floats]:
    """Four yardsticks: random play, minimax, the best unbeatable player and the best of all."""
    return {
        "random": evenly(is_legal()),
        "minimax": evenly(optimal_moves()),
        "safe": evenly(best_of(scores_against_random(safe=True), TIE)),
        "best": evenly(best_of(scores_against_random(safe=False), TIE)),
    }


def best_of(values: Floats, tolerance: float = 0.0) -> Flags:
    """Flag the largest values in each row, passing over NaN."""
    return np.asarray(values >= np.fmax.reduce(values, axis=-1, keepdims=True) - tolerance)


def evenly(moves: Flags) -> Floats:
    """The policy that picks evenly among the flagged moves."""
    return np.asarray(moves / np.maximum(moves.sum(axis=-1, keepdims=True), 1))


def _move_scores(allowed: Flags, *, perfect_opponent: bool) -> Floats:
    """[position, move]: the most that the mover can expect if it keeps to the allowed moves."""
    legal, after, mover, result = game()
    scores = np.full(after.shape, np.nan)
    for seat in (X, O):
        value = result[seat] / 2
        for empty_squares in range(1, 10):
            rows = np.flatnonzero(legal.size == empty_squares)
            options = np.where(is_legal()[rows], value[after[rows]], np.nan)
            if mover[rows[0]] == seat:
                scores[rows] = np.where(allowed[rows], options, np.nan)
                value[rows] = np.nanmax(scores[rows], axis=1)
            else:
                value[rows] = (np.nanmin if perfect_opponent else np.nanmean)(options, axis=1)
    return scores
