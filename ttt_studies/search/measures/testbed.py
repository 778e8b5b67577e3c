"""The test bed, which is four in a row on 4×4: its positions, players and learned weights."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ttt_core.support.arrays import Floats
from ttt_core.support.errors import InputError, expect
from ttt_core.support.ranges import SEED
from ttt_core.support.rules import one_of, whole
from ttt_studies.search import mmto, players
from ttt_studies.search.alphabeta import WIN
from ttt_studies.search.batches import class_numbers, random_positions
from ttt_studies.search.engine import Integers, Rules, rules_of
from ttt_studies.search.evaluation import Evaluation, feature_names, plain_weights
from ttt_studies.search.lookahead import checked_weights
from ttt_studies.search.players import Player, look_ahead, new_seed
from ttt_studies.search.position import Position, position_of
from ttt_studies.search.settings import EXPLORATION, SearchStudy
from ttt_studies.search.solver import exact_values

RULES = rules_of(4, 4, 4)
FEATURES = tuple(feature_names(RULES.k))
PER = 10_000  # blunders are counted in this many positions
DEPTH = whole(1, 16)
DRAWN, WON = range(4, 8), range(8, 10)  # marks; sampling finds no slow wins with fewer
STREAMS = ("weights", "proofs", "league", "voting", "curves", "exams", "matches", "resamples")
Weights = Sequence[float] | Floats


class Sample:
    """Positions in which the solver grades moves.

    Only those with a wrong move need a search, so `positions` has just these. Rates count them all.
    """

    def __init__(self, batch: Integers) -> None:
        exact = exact_values(RULES, batch)
        has_wrong_move = mmto.has_wrong_move(exact)
        self.size = len(batch)
        self.positions, self._exact = batch[has_wrong_move], exact[has_wrong_move]

    def ratings(self, player: Player) -> Floats:
        """[position, square]: what the player thinks of each move."""
        return player(RULES, self.positions, 0)

    def blunder_rate(self, ratings: Floats) -> float:
        """In 10,000 positions, for a player that picks evenly among its best rated moves."""
        if np.shape(ratings) != self._exact.shape:
            raise InputError(f"Give ratings of the shape {self._exact.shape}, a row a position.")
        return float(PER * players.blunder_chances(ratings, self._exact).sum() / self.size)

    def telling_position(self, weak: Player, strong: Player) -> Position | None:
        """The emptiest position in which only the first player blunders, if there is one."""
        weak_errs, strong_errs = (
            players.blunder_chances(self.ratings(player), self._exact) for player in (weak, strong)
        )
        found = self.positions[(weak_errs > 0.99) & (strong_errs == 0)]
        positions = [position_of(RULES, *bits) for bits in found]
        return min(positions, key=lambda position: len(position.moves), default=None)


class Learned(NamedTuple):
    weights: dict[str, Floats]  # "plain", "MMTO" and "fitted"
    path: Floats  # [step, weight]: MMTO's
    held_out: Sample


def checked(settings: SearchStudy) -> SearchStudy:
    return expect(settings, SearchStudy, "Give nb.load_file().search_study here")


def stream(seed: int, purpose: str) -> np.random.Generator:
    """A random generator that is independent of this seed's generators for other purposes."""
    purpose = one_of(*STREAMS).check("purpose", purpose)
    return np.random.default_rng([SEED.check("seed", seed), STREAMS.index(purpose)])


def alpha_beta_player(weights: Weights, depth: int) -> Player:
    return players.alpha_beta_player(checked_weights(weights, RULES.k), DEPTH.check("depth", depth))


def uct_player(playouts: int, exploration: float = 1.0) -> Player:
    playouts = whole(1, 1_000_000).check("playouts", playouts)
    return players.uct_player(playouts, EXPLORATION.check("exploration", exploration))


def random_sample(size: int, rng: np.random.Generator) -> Sample:
    """Positions of random games, which are stopped after 2 to 14 moves."""
    return Sample(_random_positions(whole(1, 1_000_000).check("size", size), rng))


def learn_weights(settings: SearchStudy, seed: int) -> Learned:
    """Draw positions, hold out half of the symmetry classes, and learn from the others."""
    return _learn_weights(SEED.check("seed", seed), checked(settings).positions, settings.depth)


@lru_cache(maxsize=100)  # a study has at most so many seeds, and asks for each several times
def _learn_weights(seed: int, positions: int, depth: int) -> Learned:
    rng = stream(seed, "weights")
    batch = _random_positions(positions, rng)
    held = class_numbers(RULES, batch, new_seed(rng)) < 0.5
    path = mmto.learn_from_moves(RULES, batch[~held], depth, rng)
    fitted = mmto.learn_from_values(RULES, batch[~held])
    path.flags.writeable = fitted.flags.writeable = False  # every caller gets these same arrays
    weights = {"plain": path[0], "MMTO": path[-1], "fitted": fitted}
    return Learned(weights, path, Sample(batch[held]))


def _random_positions(count: int, rng: np.random.Generator) -> Integers:
    return random_positions(RULES, rng.integers(2, 15, count), rng)


def quiet_positions(
    rules: Rules, count: int, marks: range, rng: np.random.Generator, value: int | None = None
) -> Integers:
    """Random positions, no two alike, that two plies can't decide; if asked, of one true value."""
    found = np.empty((0, 2), np.int64)
    while len(found) < count:
        batch = random_positions(rules, rng.choice(marks, 20 * count + 2000), rng)
        found = np.concatenate([found, _quiet(rules, batch, value)])
        found = found[np.sort(np.unique(class_numbers(rules, found, 0), return_index=True)[1])]
    return found[:count]


def quiet_position(side: int, marks: int, seed: int, value: int | None = None) -> Position:
    """One of those for four in a row on a square, or an error if 40,000 random games give none."""
    side, marks = whole(4, 8).check("side", side), whole(0, 12).check("marks", marks)
    rules, rng = rules_of(side, side, 4), stream(seed, "proofs")
    value = None if value is None else whole(-1, 1).check("value", value)
    for _ in range(200):
        batch = _quiet(rules, random_positions(rules, np.full(200, marks), rng), value)
        if len(batch):
            return position_of(rules, *batch[0])
    raise InputError(f"Random games gave no such position with {marks} marks.")


def openings(count: int, rng: np.random.Generator) -> Integers:
    """Half of them drawn with perfect play, and half won."""
    drawn = quiet_positions(RULES, count - count // 2, DRAWN, rng, 0)
    return np.concatenate([drawn, quiet_positions(RULES, count // 2, WON, rng, 1)])


def _quiet(rules: Rules, batch: Integers, value: int | None) -> Integers:
    if value is not None:
        batch = batch[np.nanmax(exact_values(rules, batch), axis=1) == value]
    near = look_ahead(rules, batch, Evaluation(plain_weights(rules.k)), 2).values
    return np.asarray(batch[np.abs(np.nanmax(near, axis=1)) < WIN])


def rate(value: float) -> str:
    """A number of blunders, which prints as 0 only if it is."""
    if 0 < value < 0.01:
        return f"{value:.1g}"
    if value >= 100 or not value:
        return f"{value:,.0f}"
    return f"{value:.2f}" if value < 0.1 else f"{value:.1f}"
