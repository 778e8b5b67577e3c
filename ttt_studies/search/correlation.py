"""How well one measure ranks things as another does."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ttt_core.support.arrays import Floats
from ttt_core.support.errors import InputError
from ttt_lab.support.estimates import Estimate
from ttt_studies.search.ratings import interval


def rank_correlation(one: ArrayLike, other: ArrayLike) -> Estimate:
    """The correlation of the ranks, with a bootstrap interval. The pairs must be independent.

    Tied values share their mean rank. If one side is all ties, nothing is known: −1 to 1.
    """
    x, y = np.asarray(one, float), np.asarray(other, float)
    if x.ndim != 1 or x.shape != y.shape or len(x) < 6:
        raise InputError("A rank correlation takes two equally long lists of six or more numbers.")
    if np.isnan([x, y]).any():
        raise InputError("NaN has no rank. Leave out the pairs that have one.")
    draws = np.random.default_rng(0).integers(len(x), size=(2000, len(x)))
    rows = np.vstack([np.arange(len(x)), draws])
    first, second = _centred_ranks(x[rows]), _centred_ranks(y[rows])
    lengths = np.sqrt((first**2).sum(axis=1) * (second**2).sum(axis=1))
    found = (first * second).sum(axis=1) / np.where(lengths, lengths, np.nan)
    return Estimate(float(np.nan_to_num(found[0])), *interval(found[1:]).clip(-1, 1).tolist())


def _centred_ranks(rows: Floats) -> Floats:
    return np.asarray(pd.DataFrame(rows).rank(axis=1).to_numpy() - (rows.shape[1] + 1) / 2)
