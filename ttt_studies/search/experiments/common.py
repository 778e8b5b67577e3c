"""What the experiments share: the 4×4 game, its positions and weights, and blunder rates."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from ttt_core.support.arrays import Floats
from ttt_core.support.errors import InputError, expect
from ttt_core.support.ranges import SEED
from ttt_core.support.rules import whole
from ttt_lab.plots.bands import rate_axis
from ttt_lab.support.seeds import seeds_from
from ttt_studies.search import mmto
from ttt_studies.search.alphabeta import WIN
from ttt_studies.search.batches import class_numbers, random_positions
from ttt_studies.search.engine import Integers, Rules, rules_of
from ttt_studies.search.evaluation import Evaluation, plain_weights
from ttt_studies.search.players import look_ahead, new_seed
from ttt_studies.search.position import Position, position_of
from ttt_studies.search.settings import SearchStudy
from ttt_studies.search.solver import exact_values

RULES = rules_of(4, 4, 4)
PER = 10_000  # blunders are counted in this many positions
PLAIN, MMTO, FITTED = "plain", "MMTO", "fitted"
DRAWN, WON = range(4, 8), range(8, 10)  # marks; sampling finds no slow wins with fewer
STREAMS = ("weights", "proofs", "league", "voting", "curves", "exams", "matches", "resamples")


class Learned(NamedTuple):
    weights: dict[str, Floats]
    path: Floats  # [step, weight]: MMTO's
    held_out: Integers


def checked(settings: SearchStudy) -> SearchStudy:
    return expect(settings, SearchStudy, "An experiment takes nb.load_file().search_study")


def stream(seed: int, purpose: str) -> np.random.Generator:
    return np.random.default_rng([seed, STREAMS.index(purpose)])


def seeds_of(settings: SearchStudy) -> list[int]:
    return seeds_from(settings.seed, settings.seeds)


@lru_cache(maxsize=8)
def learned(seed: int, positions: int, depth: int) -> Learned:
    """Draw positions, hold out half of the symmetry classes, and learn from the others."""
    rng = stream(seed, "weights")
    batch = random_positions(RULES, rng.integers(2, 15, positions), rng)
    held = class_numbers(RULES, batch, new_seed(rng)) < 0.5
    path = mmto.learn_from_moves(RULES, batch[~held], depth, rng)
    fitted = mmto.learn_from_values(RULES, batch[~held])
    return Learned({PLAIN: path[0], MMTO: path[-1], FITTED: fitted}, path, batch[held])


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
    rules, rng = rules_of(side, side, 4), stream(SEED.check("seed", seed), "proofs")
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
    return f"{value:,.0f}" if value >= 100 or not value else f"{value:.{1 + (value < 0.1)}f}"


def blunder_axis(axes: Axes) -> None:
    """Call it after plotting."""
    rate_axis(axes, f"Blunders in {PER:,} positions")
