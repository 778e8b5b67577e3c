"""What many seeds say about one set-up: a few measures, each with a 95% interval."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd

from ttt_core.game.positions import START, Flags, Floats, entries, game
from ttt_core.game.solver import exact_q
from ttt_core.learning.network_settings import NetworkSettings

GOAL = 0.95  # the exact score at which the speed of learning is timed
Z = 1.959964  # 95% of a normal distribution lies within this many standard deviations


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def clearly_differs(self, other: "Estimate") -> bool:
        """Whether the intervals lie apart by more than rounding: a stricter test than 5%."""
        return self.low > other.high + 1e-12 or other.low > self.high + 1e-12

    def versus(self, other: "Estimate", lower: str, level: str, higher: str) -> str:
        """The phrase for how this stands to the other."""
        if not self.clearly_differs(other):
            return level
        return lower if self.value < other.value else higher

    def spelled(self, spell: Callable[[float], str]) -> str:
        """With its interval in brackets, unless that is too narrow to show."""
        value, low, high = map(spell, self)
        if low == high == value:
            return value
        return f"{value} ({low}{' to ' if '−' in low or '+' in high else '–'}{high})"


@dataclass(frozen=True)
class Outcome:
    games: Floats  # [epoch]
    scores: Floats  # [seed, epoch]: exact
    measures: dict[str, Estimate]
    overestimates: Floats | None = None  # [seed, epoch]: for networks


def measure(histories: Sequence[pd.DataFrame]) -> Outcome:
    """Sum up the runs of one set-up on different seeds."""
    games = histories[0]["games"].to_numpy(float)
    scores = np.array([history["expected_score"] for history in histories])
    late = np.abs(np.diff(scores[:, -max(2, len(games) // 5 + 1) :]))
    settled = len(games) // 5  # the first fifth is the climb
    measures = {
        "speed": median(np.array([games_to_goal(games, curve) for curve in scores])),
        "score": mean(scores[:, -1]),
        "running score": mean(scores[:, settled:].mean(axis=1)),
        "unbeatable": share(np.array([run["unbeatable"].iloc[-1] for run in histories])),
        "jitter": mean(late.sum(axis=1) / max(1, late.shape[1])),
    }
    if "overestimate" not in histories[0]:
        return Outcome(games, scores, measures)
    excess = np.array([history["overestimate"] for history in histories])
    measures["overestimate"] = mean(excess[:, settled:].mean(axis=1))
    measures["final overestimate"] = mean(excess[:, -1])
    return Outcome(games, scores, measures, excess)


def overestimate(q: Floats, settings: NetworkSettings) -> float:
    """What a learner expects from its first move, less the most that can be had; seats averaged."""
    first_turns = [START, *game().after[START]]
    truth = exact_q(settings.rewards, settings.discount)[first_turns]
    believed = np.where(np.isnan(truth), np.nan, q[entries(settings.symmetry)[first_turns]])
    excess = np.nanmax(believed, axis=1) - np.nanmax(truth, axis=1)
    return float(excess[0] + excess[1:].mean()) / 2


def games_to_goal(games: Floats, curve: Floats) -> float:
    """When a curve first reaches the goal, read off between two epochs; infinity if never."""
    if curve.max() < GOAL:
        return math.inf
    epoch = int(np.argmax(curve >= GOAL))
    around = slice(max(0, epoch - 1), epoch + 1)
    return float(np.interp(GOAL, curve[around], games[around]))


def mean(values: Floats) -> Estimate:
    """With a percentile bootstrap interval, since a few bad runs skew the scores.

    The percentiles lie further out for few values, as in Student's t. With six, the plain ones
    would cover the truth only 86 times in 100.
    """
    n = len(values)
    tail = NormalDist().cdf(-student(n) * math.sqrt(n / max(1, n - 1)))
    draws = np.random.default_rng(0).integers(n, size=(max(2000, 120_000 // n), n))
    low, high = np.quantile(values[draws].mean(axis=1), [tail, 1 - tail])
    return Estimate(float(values.mean()), float(low), float(high))


def student(n: int) -> float:
    """What Z becomes for the mean of n values: Student's t, by a series that is good from six."""
    free = max(1, n - 1)
    return Z + (Z**3 + Z) / (4 * free) + (5 * Z**5 + 16 * Z**3 + 3 * Z) / (96 * free**2)


def median(values: Floats) -> Estimate:
    """With the order-statistic interval, which copes with runs that never got there (infinity)."""
    ordered, n = np.sort(values), len(values)
    rank, ways, tail = 0, 1, 1  # ways is C(n, rank); tail sums it up to rank
    while True:
        ways = ways * (n - rank) // (rank + 1)
        if 40 * (tail + ways) > 2**n:  # a further step inwards would leave out over 2.5%
            return Estimate(float(np.median(ordered)), ordered[rank], ordered[n - 1 - rank])
        rank, tail = rank + 1, tail + ways


def share(flags: Flags) -> Estimate:
    """With Wilson's interval, which stays sensible at 0% and 100%."""
    n, p = len(flags), float(flags.mean())
    centre = (p + Z**2 / (2 * n)) / (1 + Z**2 / n)
    reach = Z * math.sqrt(p * (1 - p) / n + Z**2 / (4 * n**2)) / (1 + Z**2 / n)
    return Estimate(p, max(0.0, min(p, centre - reach)), min(1.0, max(p, centre + reach)))
