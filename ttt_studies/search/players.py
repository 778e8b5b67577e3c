"""The players of the experiments. Each rates all moves of a batch, and plays one of its best."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ttt_core.support.arrays import Flags, Floats, best_of, uniform_policy
from ttt_studies.search import alphabeta, uct
from ttt_studies.search.batches import in_pieces, is_empty
from ttt_studies.search.engine import Integers, Records, Rules
from ttt_studies.search.evaluation import Evaluation
from ttt_studies.search.solver import exact_values

# From the rules, a batch and a seed to ratings[position, square], with NaN on taken squares.
Player = Callable[[Rules, Integers, int], Floats]

TIE = 1e-9  # equal sums of weights can differ by rounding, when added in another order


class Lookahead(NamedTuple):
    values: Floats  # [position, square]
    leaves: Records  # [position, square]: the end of each move's principal variation
    seen: Integers  # [position]: the nodes that the search took


def look_ahead(rules: Rules, batch: Integers, evaluation: Evaluation, depth: int) -> Lookahead:
    shape = (len(batch), rules.m * rules.n)
    values, leaves = np.empty(shape), np.empty(shape, alphabeta.LEAF)
    seen = np.empty(len(batch), np.int64)

    def work(rows: slice) -> None:
        search = alphabeta.new_search(rules, evaluation, every_move=True)
        alphabeta.rate_each(search, batch[rows], depth, values[rows], leaves[rows], seen[rows])

    in_pieces(work, len(batch), min(3**depth, 1000))
    return Lookahead(values, leaves, seen)


def uct_merits(
    rules: Rules, batch: Integers, seed: int, playouts: int, exploration: float, symmetry: bool
) -> Floats:
    merits = np.where(is_empty(rules, batch), 0.0, np.nan)

    def work(rows: slice) -> None:
        search = uct.new_search(rules, playouts + 1, exploration, symmetry)
        uct.rate_each(search, batch[rows], playouts, seed, merits[rows])

    in_pieces(work, len(batch), playouts / 2)
    return merits


def random_player(rules: Rules, batch: Integers, _seed: int) -> Floats:
    return np.where(is_empty(rules, batch), 0.0, np.nan)


def perfect_player(rules: Rules, batch: Integers, _seed: int) -> Floats:
    return exact_values(rules, batch)


def alpha_beta_player(weights: Floats, depth: int) -> Player:
    return lambda rules, batch, _: look_ahead(rules, batch, Evaluation(weights), depth).values


def uct_player(playouts: int, exploration: float, symmetry: bool = True) -> Player:
    return partial(uct_merits, playouts=playouts, exploration=exploration, symmetry=symmetry)


def favourites(ratings: Floats) -> Flags:
    return best_of(ratings, TIE)


def blunder_chances(ratings: Floats, exact: Floats) -> Floats:
    """[position]: the chance that one of the favourites, picked evenly, worsens the true result."""
    return np.asarray((uniform_policy(favourites(ratings)) * ~best_of(exact)).sum(axis=1))


def new_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**63))
