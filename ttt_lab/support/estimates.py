"""Estimates with their 95% intervals, and the differences between them."""

import math
from collections.abc import Callable, Sequence
from numbers import Real
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ttt_core.support.arrays import Flags, Floats
from ttt_core.support.errors import expect
from ttt_core.support.rules import whole
from ttt_lab.support import intervals
from ttt_lab.support.intervals import TAIL, Interval, normal, student

Z = 1.959964  # 95% of a normal distribution lies within this many standard deviations
ROUNDING = 1e-12  # a smaller difference is none
COMPARISONS = whole(1, 10**6)
Seeds = Sequence[int] | None
INTERVALS = {"mean": intervals.of_mean, "median": intervals.of_median, "share": intervals.of_share}


class Sample(NamedTuple):
    """What an estimate was made from."""

    average: str  # "mean", "median" or "share"
    values: Floats  # in the order of the seeds, if those are known
    seeds: tuple[int, ...] | None


class _Numbers(NamedTuple):
    value: float
    low: float
    high: float


class Estimate(_Numbers):
    """It unpacks as value, low and high. It also keeps its sample, which a difference needs."""

    sample: Sample | None = None

    def minus(self, other: "Estimate | float", *, comparisons: int = 1) -> "Estimate":
        """The difference and its 95% interval, which is paired if both have the same seeds.

        As one of several `comparisons` it is wider, so that all of them hold at once (Bonferroni).
        """
        tail = TAIL / COMPARISONS.check("comparisons", comparisons)
        if not isinstance(other, Estimate):
            exact = float(expect(other, Real, "Compare an estimate with another, or with a number"))
            other = Estimate(exact, exact, exact)
        mine, theirs, correlation = self.sample, other.sample, 0.0
        if mine and theirs and _are_paired(mine, theirs):
            if mine.average == "mean":
                gaps = Sample("mean", mine.values - theirs.values, mine.seeds)
                interval = intervals.of_mean(gaps.values, tail)
                # With its sample, a further difference would start again from the narrow interval.
                return _estimate(interval, gaps) if comparisons == 1 else Estimate(*interval)
            correlation = intervals.agreement(_flags(mine), _flags(theirs))
        return Estimate(*intervals.of_difference(self._at(tail), other._at(tail), correlation))

    def side(self, other: "Estimate | float", *, comparisons: int = 1) -> int:
        """1 if this is clearly higher, −1 if it is clearly lower, and 0 if that is open."""
        _, low, high = self.minus(other, comparisons=comparisons)
        return int(low > ROUNDING) - int(high < -ROUNDING)

    def versus(
        self, other: "Estimate | float", lower: str, level: str, higher: str,
        *, comparisons: int = 1,
    ) -> str:  # fmt: skip
        """The phrase for how this stands to the other."""
        return {-1: lower, 0: level, 1: higher}[self.side(other, comparisons=comparisons)]

    def formatted(self, format: Callable[[float], str]) -> str:
        """With its interval in brackets, unless that is too narrow to show."""
        value, low, high = map(format, self)
        if self.low == math.inf or low == high:
            return value
        if self.high == math.inf:
            return f"{value} (≥ {low})"
        has_signs = low.startswith(("−", "-")) or high.startswith("+")
        return f"{value} ({low}{' to ' if has_signs else '–'}{high})"

    def _at(self, tail: float) -> Interval:
        """The interval that misses so often on each side."""
        if self.sample:
            return INTERVALS[self.sample.average](self.sample.values, tail)
        return intervals.stretched(self, normal(tail) / normal(TAIL))


def mean(values: Floats, seeds: Seeds = None) -> Estimate:
    """With a percentile bootstrap interval, which stays among the values that can occur.

    The percentiles lie further out for few values, as in Student's t. With six, the plain ones
    would cover the truth only 86 times in 100.
    """
    n = len(values)
    tail = NormalDist().cdf(-student(n) * math.sqrt(n / max(1, n - 1)))
    draws = np.random.default_rng(0).integers(n, size=(max(2000, 120_000 // n), n))
    low, high = np.quantile(values[draws].mean(axis=1), [tail, 1 - tail])
    found = float(values.mean()), float(low), float(high)
    return _estimate(found, _sample("mean", values, seeds))


def means(values: ArrayLike, seeds: Seeds = None) -> list[Estimate]:
    """An estimate for each column of `values[seed, column]`."""
    return [mean(column, seeds) for column in np.asarray(values, float).T]


def median(values: Floats, seeds: Seeds = None) -> Estimate:
    sample = _sample("median", values, seeds)
    return _estimate(intervals.of_median(sample.values, TAIL), sample)


def share(flags: Flags, seeds: Seeds = None) -> Estimate:
    sample = _sample("share", flags, seeds)
    return _estimate(intervals.of_share(sample.values, TAIL), sample)


def _sample(average: str, given: ArrayLike, seeds: Seeds) -> Sample:
    values = np.array(given, float)
    if seeds is None:
        return Sample(average, values, None)
    by_seed = sorted(zip(seeds, values, strict=True))
    return Sample(average, np.array([value for _, value in by_seed]), tuple(sorted(seeds)))


def _estimate(interval: Interval, sample: Sample) -> Estimate:
    estimate = Estimate(*interval)
    estimate.sample = sample
    return estimate


def _are_paired(one: Sample, other: Sample) -> bool:
    return one.seeds is not None and (one.seeds, one.average) == (other.seeds, other.average)


def _flags(sample: Sample) -> Flags:
    """Two shares go together as their flags do, and two medians as their upper halves do."""
    middle = np.median(sample.values) if sample.average == "median" else 0.5
    return np.asarray(sample.values > middle)
