"""Evaluation curves: how recorded games ended, against what an evaluation said on the way."""

from typing import NamedTuple

import numpy as np

from ttt_core.support.arrays import Flags, Floats
from ttt_lab.support.estimates import Estimate
from ttt_studies.search.engine import Integers

BINS = 20
COUNT, POINTS = 0, 1


class Binned(NamedTuple):
    centres: Floats  # [bin]: the mean evaluation
    sums: Floats  # [round, split, no or yes, bin, COUNT or POINTS]


def bin_positions(values: Floats, scores: Floats, splits: Flags, rounds: Integers) -> Binned:
    """Sort positions into bins of about equal size. `splits[position, split]` makes subsets."""
    values = values.round(9)  # equal values must share a bin
    edges = np.unique(np.quantile(values, np.arange(1, BINS) / BINS, method="lower"))
    _, bins = np.unique(np.searchsorted(edges, values), return_inverse=True)
    sums = np.zeros((rounds.max() + 1, splits.shape[1], 2, bins.max() + 1, 2))
    amounts = np.column_stack([np.ones(len(scores)), scores])
    for split, side in enumerate(splits.T.astype(int)):
        np.add.at(sums[:, split], (rounds, side, bins), amounts)
    return Binned(np.bincount(bins, values) / np.bincount(bins), sums)


def shares(sums: Floats) -> Floats:
    """The share of the points that was won in each bin; NaN if it is empty."""
    return np.asarray(sums[..., POINTS] / np.where(sums[..., COUNT], sums[..., COUNT], np.nan))


def fall(sums: Floats) -> Floats:
    """All the steps down along the whole curve, added up; 0 if it is monotone.

    Here and in `gaps`, the sums are `[..., split, no or yes, bin, COUNT or POINTS]`.
    """
    return np.asarray(np.nansum(np.maximum(_drops(sums), 0), axis=-1))


def fall_estimate(sums: Floats) -> Estimate:
    """From the real sums, followed by resampled ones.

    Resampling adds steps down, so the resampled falls would lie too high. We take a band that holds
    all the steps at once in 95% of the resamples, and add up each of its edges. That errs wide.
    """
    drops = np.nan_to_num(_drops(sums))
    spread = drops[1:].std(axis=0)
    worst = (np.abs(drops[1:] - drops[0]) / np.maximum(spread, 1e-12)).max(axis=1, initial=0)
    reach = np.quantile(worst, 0.95) * spread
    return Estimate(*(float(np.maximum(drops[0] + x * reach, 0).sum()) for x in (0, -1, 1)))


def gaps(sums: Floats) -> Floats:
    """[..., split]: how far a position's own subset's curve lies from the whole one, on average."""
    apart = np.abs(shares(sums) - shares(sums.sum(axis=-3, keepdims=True)))
    counts = sums[..., COUNT]
    return np.asarray(np.nansum(counts * apart, axis=(-2, -1)) / counts.sum(axis=(-2, -1)))


def _drops(sums: Floats) -> Floats:
    return np.asarray(-np.diff(shares(sums[..., 0, :, :, :].sum(axis=-3)), axis=-1))
