"""Bradley–Terry ratings on the Elo scale, by maximum likelihood.

A player who is rated d points above another is expected to score 1 / (1 + 10^(−d/400)). A draw
counts as half a win for each.
"""

import math

import numpy as np

from ttt_core.support.arrays import Flags, Floats

ELO = 400 / math.log(10)  # points per unit of log-odds


def ratings(points: Floats, anchor: int) -> Floats:
    """Each player's rating less the anchor's, from `points[i, j]`, which i has taken from j.

    The likelihood has a peak only among players who all took points from each other, directly or
    through others. Anyone else is infinitely far above or below the anchor, or NaN if the games
    don't even say which.
    """
    took = _chains(points > 0)
    above, below = took[:, anchor], took[anchor]
    result = np.select([above & below, above, below], [0.0, np.inf, -np.inf], np.nan)
    group = np.flatnonzero(above & below)
    result[group] = ELO * _strengths(points[np.ix_(group, group)])
    return np.asarray(result - result[anchor])


def resampled(rounds: Floats, rng: np.random.Generator, times: int = 1000) -> Floats:
    """[resample, ...]: the sum of `rounds[round, ...]`, with the rounds drawn anew each time.

    All pairs play the same opening in a round, so its games have to stay together.
    """
    draws = rng.multinomial(len(rounds), np.full(len(rounds), 1 / len(rounds)), times)
    return np.tensordot(draws, rounds, 1)


def interval(samples: Floats) -> Floats:
    """[low or high, ...]: the central 95%. An unknown rating might lie at either end."""
    unknown = np.isnan(samples)
    low = np.quantile(np.where(unknown, -np.inf, samples), 0.025, axis=0, method="lower")
    high = np.quantile(np.where(unknown, np.inf, samples), 0.975, axis=0, method="higher")
    return np.array([low, high])


def expected_scores(rating: Floats) -> Floats:
    """[i, j]: what the model expects i to score against j."""
    with np.errstate(invalid="ignore"):  # between two infinite ratings, nothing is known
        return np.asarray((1 + np.tanh((rating[:, None] - rating) / ELO / 2)) / 2)


def _chains(links: Flags) -> Flags:
    reach = links | np.eye(len(links), dtype=bool)
    for via in range(len(links)):
        reach |= reach[:, via, None] & reach[via]
    return reach


def _strengths(points: Floats) -> Floats:
    """Newton's method on the log-likelihood, in log-odds, with the first player held at 0."""
    games, strength = points + points.T, np.zeros(len(points))

    def likelihood(strength: Floats) -> float:
        return float(-(points * np.logaddexp(0, strength - strength[:, None])).sum())

    for _ in range(200):
        expected = expected_scores(ELO * strength)
        slope, spread = (points - games * expected).sum(axis=1), games * expected * expected.T
        curvature = np.diag(spread.sum(axis=1)) - spread
        step = np.append(0, np.linalg.solve(curvature[1:, 1:], slope[1:]))
        step /= max(1, np.abs(step).max())
        while np.abs(step).max() > 1e-6 and likelihood(strength + step) < likelihood(strength):
            step /= 2
        strength += step
        if np.abs(step).max() <= 1e-6:
            break
    return strength
