"""Perfect play, worked out backwards from the final positions. No learner reads this."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate

import numpy as np

from ttt_core.game.positions import LOSS, START, O, X, game, is_legal
from ttt_core.support.arrays import Flags, Floats, best_of, uniform_policy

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
def safe_moves() -> Flags:
    """[position, move]: those after which the mover can't be beaten; in a lost position, all."""
    return (move_results() > LOSS) | optimal_moves()


@cache
def scores_against_random(*, safe: bool) -> Floats:
    """[position, move]: the most that the mover can expect against a random opponent.

    If `safe`, it makes only safe moves after this one.
    """
    return _move_scores(safe_moves() if safe else is_legal(), perfect_opponent=False)


@cache
def best_safe_scores() -> Floats:
    """[position]: what the best unbeatable player can expect; NaN if the game is over."""
    scores = np.where(safe_moves(), scores_against_random(safe=True), np.nan)
    return np.asarray(np.fmax.reduce(scores, axis=1))


@lru_cache(maxsize=8)
def exact_q(rewards: tuple[float, float, float], discount: float) -> Floats:
    """[position, move]: the values that Q-learning against a random opponent aims at."""
    return _move_scores(is_legal(), perfect_opponent=False, rewards=rewards, discount=discount)


def losing_turn(moves: Sequence[int]) -> int:
    """The index of the loser's last move at which the loss could still have been avoided."""
    played = list(accumulate(moves, lambda at, move: int(game().after[at, move]), initial=START))
    return next(n for n in range(len(moves) - 2, -1, -2) if np.nanmax(move_results()[played[n]]))


@cache
def reference_policies() -> dict[str, Floats]:
    """Four baselines: random play, minimax, the best unbeatable player and the best of all."""
    no_worse = scores_against_random(safe=True) >= best_safe_scores()[:, None] - TIE
    return {
        "random": uniform_policy(is_legal()),
        "minimax": uniform_policy(optimal_moves()),
        "safe": uniform_policy(safe_moves() & no_worse),
        "best": uniform_policy(best_of(scores_against_random(safe=False), TIE)),
    }


def _move_scores(
    allowed: Flags,
    *,
    perfect_opponent: bool,
    rewards: tuple[float, float, float] = (0.0, 0.5, 1.0),
    discount: float = 1.0,
) -> Floats:
    """[position, move]: the most that the mover can expect if it then keeps to allowed moves."""
    legal, after, mover, result = game()
    scores = np.full(after.shape, np.nan)
    for seat in (X, O):
        value = np.array(rewards)[result[seat]]
        for empty_squares in range(1, 10):
            rows = np.flatnonzero(legal.size == empty_squares)
            options = np.where(is_legal()[rows], value[after[rows]], np.nan)
            if mover[rows[0]] == seat:
                scores[rows] = options
                value[rows] = discount * np.nanmax(np.where(allowed[rows], options, np.nan), axis=1)
            else:
                value[rows] = (np.nanmin if perfect_opponent else np.nanmean)(options, axis=1)
    return scores
