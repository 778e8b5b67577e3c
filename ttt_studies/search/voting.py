"""Several searchers that vote on a move, and one searcher that has all their effort to itself."""

import math
from collections.abc import Sequence

import numpy as np

from ttt_core.support.arrays import Floats
from ttt_studies.search.batches import pick
from ttt_studies.search.engine import Integers, Rules
from ttt_studies.search.evaluation import Evaluation
from ttt_studies.search.players import favourites, look_ahead, new_seed


def noisy_copies(
    weights: Floats, noise: float, correlation: float, voters: int, seed: int
) -> list[Evaluation]:
    """Evaluations whose errors all have the same size, and this correlation between any two."""
    rng = np.random.default_rng(seed)
    shared = (noise * math.sqrt(correlation), new_seed(rng))
    own = noise * math.sqrt(1 - correlation)
    return [Evaluation(weights, *shared, own, new_seed(rng)) for _ in range(voters)]


def tallies(opinions: Sequence[Floats], rng: np.random.Generator) -> Floats:
    """[voters − 1, position, square]: the votes once that many have each named a favourite."""
    squares = np.arange(opinions[0].shape[1])
    ballots = [pick(favourites(ratings), rng)[:, None] == squares for ratings in opinions]
    return np.cumsum(ballots, axis=0, dtype=float)


def deepened(
    rules: Rules, batch: Integers, evaluation: Evaluation, depth: int, budgets: Sequence[int]
) -> Floats:
    """[budget, position, square]: the ratings of the deepest search that can be finished.

    A budget is a multiple of the nodes that `depth` takes in the position. The searcher goes one
    move deeper at a time, and pays for every pass.
    """
    values, _, unit = look_ahead(rules, batch, evaluation, depth)
    ratings, spent = np.repeat(values[None], len(budgets), axis=0), unit.copy()
    for deeper in range(depth + 1, rules.m * rules.n + 1):
        rows = np.flatnonzero(spent < max(budgets) * unit)
        values, _, seen = look_ahead(rules, batch[rows], evaluation, deeper)
        spent[rows] += seen
        for ratings_then, budget in zip(ratings, budgets, strict=True):
            in_time = spent[rows] <= budget * unit[rows]
            ratings_then[rows[in_time]] = values[in_time]
    return ratings
