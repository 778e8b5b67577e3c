"""Perfect play, worked out backwards from the final positions. No learner reads this.

Each function gives a number for every edge, from the view of the player who makes that move.
"""

from functools import lru_cache

import numpy as np

from ttt_core.game.listing import START, Graph, Listing, O, X
from ttt_core.support.arrays import Flags, Floats
from ttt_core.support.compiled import compiled

TIE = 1e-12  # far below any true difference between two moves' scores
SCORES = (0.0, 0.5, 1.0)  # of a loss, a draw and a win


@lru_cache(maxsize=8)
def move_results(game: Listing) -> Floats:
    """The mover's score if both then play perfectly."""
    return move_values(game, opponent=None)


@lru_cache(maxsize=8)
def seat_values(game: Listing) -> tuple[float, float]:
    """X's and O's score when both play perfectly."""
    for_x = float(move_results(game)[: game.graph.first[START + 1]].max())
    return for_x, 1 - for_x


def optimal_moves(game: Listing) -> Flags:
    """The moves that minimax may play."""
    return game.best_moves(move_results(game))


def safe_moves(game: Listing) -> Flags:
    """The moves that keep the value of the mover's seat. Where none does, the best ones."""
    needed = np.array(seat_values(game))[game.graph.mover[game.parent]]
    return np.asarray((move_results(game) >= needed) | optimal_moves(game))


@lru_cache(maxsize=8)
def scores_against_random(game: Listing, *, safe: bool) -> Floats:
    """The most that the mover can expect against a random opponent.

    If `safe`, it makes only safe moves after this one.
    """
    return move_values(game, game.even_policy(), allowed=safe_moves(game) if safe else None)


def best_safe_scores(game: Listing) -> Floats:
    """[position]: what the best sound player can expect; NaN if the game is over."""
    return game.largest(_safe_scores(game))


@lru_cache(maxsize=8)
def exact_q(game: Listing, rewards: tuple[float, float, float], discount: float) -> Floats:
    """The values that Q-learning against a random opponent aims at."""
    return move_values(game, game.even_policy(), rewards, discount)


@lru_cache(maxsize=8)
def reference_policies(game: Listing) -> dict[str, Floats]:
    """Four baselines: random play, minimax, the best sound player and the best of all."""
    return {
        "random": game.even_policy(),
        "minimax": game.even_policy(optimal_moves(game)),
        "safe": game.even_policy(game.best_moves(_safe_scores(game), TIE)),
        "best": game.even_policy(game.best_moves(scores_against_random(game, safe=False), TIE)),
    }


def move_values(
    game: Listing,
    opponent: Floats | None,
    rewards: tuple[float, float, float] = SCORES,
    discount: float = 1.0,
    allowed: Flags | None = None,
) -> Floats:
    """The most that the mover can expect if it then keeps to allowed moves.

    `opponent` is a policy, or None for one that plays perfectly.
    """
    child, mover = game.graph.child, game.graph.mover[game.parent]
    allowed = np.ones(len(child), bool) if allowed is None else allowed
    chances = np.empty(0) if opponent is None else opponent
    values = np.empty(len(child))
    for seat in (X, O):
        value = np.array(rewards, float)[game.graph.result[seat]]
        _back_up(game.graph, seat, allowed, chances, float(discount), value)
        values[mover == seat] = value[child[mover == seat]]
    return values


def _safe_scores(game: Listing) -> Floats:
    return np.where(safe_moves(game), scores_against_random(game, safe=True), np.nan)


@compiled
def _back_up(
    game: Graph, seat: int, allowed: Flags, opponent: Floats, discount: float, value: Floats
) -> None:
    """Given `value` at the final positions, fill it in at all the others."""
    for position in range(len(value) - 1, -1, -1):
        if game.first[position] == game.first[position + 1]:
            continue
        best, worst, mean = -np.inf, np.inf, 0.0
        for edge in range(game.first[position], game.first[position + 1]):
            after = value[game.child[edge]]
            worst = min(worst, after)
            if allowed[edge]:
                best = max(best, after)
            if len(opponent):
                mean += opponent[edge] * after
        if game.mover[position] == seat:
            value[position] = discount * best
        else:
            value[position] = mean if len(opponent) else worst
