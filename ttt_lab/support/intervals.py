"""The arithmetic of confidence intervals. `tail` is the chance of a miss on each side."""

import math
from functools import lru_cache
from statistics import NormalDist

import numpy as np

from ttt_core.support.arrays import Flags, Floats

TAIL = 0.025  # of a 95% interval
Interval = tuple[float, float, float]  # a value, and the low and the high end of its interval


def normal(tail: float) -> float:
    """How many standard deviations above its mean a normal distribution has this tail."""
    return -NormalDist().inv_cdf(tail)


@lru_cache(maxsize=256)
def student(n: int, tail: float = TAIL) -> float:
    """The same for the mean of n values, whose standard deviation is estimated: Student's t."""
    free = max(1, n - 1)
    # Written as √free · tan(angle), t has a density in proportion to cos(angle) ** (free − 1).
    edges = np.linspace(0, math.pi / 2, 20_001)
    density = np.cos((edges[:-1] + edges[1:]) / 2) ** (free - 1)
    within = np.append(0, density.cumsum()) / density.sum()
    return math.sqrt(free) * math.tan(np.interp(1 - 2 * tail, within, edges))


def of_mean(values: Floats, tail: float) -> Interval:
    """Student's interval, made longer on the side where the values have their long tail.

    A few bad runs skew the scores, and Student's interval then misses too often on that side.
    """
    n, centre = len(values), float(values.mean())
    if np.ptp(values) == 0:
        return centre, centre, centre
    deviations, t = values - centre, student(n, tail)
    skewness = float(np.mean((deviations / deviations.std()) ** 3))
    lean = skewness * (2 * t**2 + 1) / (6 * math.sqrt(n))  # the first Cornish–Fisher term
    error = float(values.std(ddof=1)) / math.sqrt(n)
    return centre, centre - (t + max(0, -lean)) * error, centre + (t + max(0, lean)) * error


def of_share(flags: Floats, tail: float) -> Interval:
    """Wilson's interval, which stays sensible at 0% and 100%."""
    n, p, z = len(flags), float(flags.mean()), normal(tail)
    centre = (p + z**2 / (2 * n)) / (1 + z**2 / n)
    reach = z * math.sqrt(p * (1 - p) / n + z**2 / (4 * n**2)) / (1 + z**2 / n)
    return p, max(0.0, min(p, centre - reach)), min(1.0, max(p, centre + reach))


def of_median(values: Floats, tail: float) -> Interval:
    """Two of the sorted values, so it copes with runs that never got there (infinity).

    Where even the smallest and the largest would miss too often, the interval is stretched.
    """
    ordered, n = np.sort(values), len(values)
    rank, ways, misses = 0, 1, 1  # ways is C(n, rank); misses sums it up to rank
    while True:
        ways = ways * (n - rank) // (rank + 1)
        if (misses + ways) / 2**n > tail:
            break
        rank, misses = rank + 1, misses + ways
    found = float(np.median(ordered)), float(ordered[rank]), float(ordered[n - 1 - rank])
    if n > 1 and misses / 2**n > tail:
        return stretched(found, normal(tail) / normal(misses / 2**n))
    return found


def stretched(interval: Interval, factor: float) -> Interval:
    value, low, high = interval
    if factor == 1 or not math.isfinite(value):
        return interval
    return value, value - factor * (value - low), value + factor * (high - value)


def of_difference(one: Interval, other: Interval, correlation: float) -> Interval:
    """Newcombe's way: the arms of two intervals combine as standard errors do."""
    (first, first_low, first_high), (second, second_low, second_high) = one, other
    value = _less(first, second, unknown=0.0)
    if not (math.isfinite(first) and math.isfinite(second)):  # such a value has no arms
        low = _less(first_low, second_high, unknown=-math.inf)
        return value, low, _less(first_high, second_low, unknown=math.inf)

    def combined(a: float, b: float) -> float:
        if math.isinf(a) or math.isinf(b):
            return math.inf
        return math.sqrt(max(0.0, a**2 + b**2 - 2 * correlation * a * b))

    down = combined(first - first_low, second_high - second)
    up = combined(first_high - first, second - second_low)
    return value, value - down, value + up


def agreement(one: Flags, other: Flags) -> float:
    """The correlation of paired flags. As Newcombe advises, a positive one is counted as less."""
    n, ones, others = len(one), int(one.sum()), int(other.sum())
    spread = math.sqrt(ones * (n - ones) * others * (n - others))
    excess: float = n * int((one & other).sum()) - ones * others
    if excess > 0:
        excess = max(0, excess - n / 2)
    return excess / spread if spread else 0.0


def _less(first: float, second: float, unknown: float) -> float:
    """One number less another, or `unknown` for infinity less infinity."""
    return unknown if math.isinf(first) and first == second else first - second
