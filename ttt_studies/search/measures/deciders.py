"""Ways to spend the budget of several searchers: on a vote, or on one larger search.

Each takes positions of 4×4 and budgets, in voters. It returns ratings[budget, position, square].
"""

from collections.abc import Sequence

import numpy as np

from ttt_core.support.arrays import Floats
from ttt_core.support.errors import InputError
from ttt_core.support.ranges import FRACTION
from ttt_core.support.rules import number, whole
from ttt_studies.search.engine import Integers
from ttt_studies.search.evaluation import Evaluation
from ttt_studies.search.lookahead import checked_weights
from ttt_studies.search.measures.testbed import DEPTH, RULES, Weights, uct_player
from ttt_studies.search.players import look_ahead, new_seed
from ttt_studies.search.voting import deepened, noisy_copies, tallies


def alpha_beta_vote(
    positions: Integers, budgets: Sequence[int], rng: np.random.Generator,
    *, weights: Weights, depth: int, noise: float, correlation: float,
) -> Floats:  # fmt: skip
    """Voters whose errors have the standard deviation `noise`, and this correlation."""
    budgets, depth = _checked(budgets), DEPTH.check("depth", depth)
    voters = _noisy_evaluations(weights, noise, correlation, max(budgets), rng)
    opinions = [look_ahead(RULES, positions, voter, depth).values for voter in voters]
    return np.asarray(tallies(opinions, rng)[np.array(budgets) - 1])


def deeper_search(
    positions: Integers, budgets: Sequence[int], rng: np.random.Generator,
    *, weights: Weights, depth: int, noise: float,
) -> Floats:  # fmt: skip
    """One such voter, which searches as deep as the nodes of them all allow."""
    (evaluation,) = _noisy_evaluations(weights, noise, 1, 1, rng)
    return deepened(RULES, positions, evaluation, DEPTH.check("depth", depth), _checked(budgets))


def uct_vote(
    positions: Integers, budgets: Sequence[int], rng: np.random.Generator,
    *, playouts: int, exploration: float = 1.0,
) -> Floats:  # fmt: skip
    """Voters that each grow a tree of so many playouts."""
    budgets, voter = _checked(budgets), uct_player(playouts, exploration)
    opinions = [voter(RULES, positions, new_seed(rng)) for _ in range(max(budgets))]
    return np.asarray(tallies(opinions, rng)[np.array(budgets) - 1])


def larger_tree(
    positions: Integers, budgets: Sequence[int], rng: np.random.Generator,
    *, playouts: int, exploration: float = 1.0,
) -> Floats:  # fmt: skip
    """One tree with the playouts of all those voters."""
    players = [uct_player(budget * playouts, exploration) for budget in _checked(budgets)]
    return np.array([player(RULES, positions, new_seed(rng)) for player in players])


def _noisy_evaluations(
    weights: Weights, noise: float, correlation: float, count: int, rng: np.random.Generator
) -> list[Evaluation]:
    noise = number(0, 1e6).check("noise", noise)
    correlation = FRACTION.check("correlation", correlation)
    return noisy_copies(checked_weights(weights, RULES.k), noise, correlation, count, new_seed(rng))


def _checked(budgets: Sequence[int]) -> list[int]:
    if not np.iterable(budgets) or not len(budgets):
        raise InputError("Give the budgets as a list of numbers of voters, such as [1, 5, 15].")
    return [whole(1, 1000).check("A budget", budget) for budget in budgets]
