"""How many hands it takes to tell two players apart by their results alone."""

import math
from statistics import NormalDist

import numpy as np

from ttt_lab.support.estimates import Z
from ttt_studies.blackjack.judge import Grade

POWER = 0.8  # the chance that the difference shows
TRIALS = 10_000


def hands_needed(one: Grade, other: Grade) -> float:
    """For each, on hands of its own, in a two-sided test at 5%. Infinite if they are equal."""
    gap = abs(one.expected_return - other.expected_return)
    if gap < 1e-8:  # more hands than can be counted
        return math.inf
    spread = sum(each.win + each.loss - each.expected_return**2 for each in (one, other))
    return math.ceil((Z + NormalDist().inv_cdf(POWER)) ** 2 * spread / gap**2)


def share_told_apart(one: Grade, other: Grade, hands: int, rng: np.random.Generator) -> float:
    """The formula's check: how often such a test, on drawn results, finds the better player."""
    means, variances = [], []
    for each in sorted((one, other), key=lambda grade: grade.expected_return):
        chances = np.clip([each.win, each.loss, each.push], 0, 1)
        wins, losses, _ = rng.multinomial(hands, chances, TRIALS).T / hands
        means.append(wins - losses)
        variances.append((wins + losses - means[-1] ** 2) / hands)
    return float(np.mean(means[1] - means[0] > Z * np.sqrt(sum(variances))))
