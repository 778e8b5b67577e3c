"""The faults of an evaluation, as they show in its curve over a round robin's games."""

from functools import cached_property, lru_cache

import numpy as np

from ttt_core.support.arrays import Floats
from ttt_core.support.errors import choose, expect
from ttt_core.support.ranges import SEED
from ttt_lab.support.estimates import Estimate
from ttt_studies.search import curves
from ttt_studies.search.evaluation import features
from ttt_studies.search.lookahead import checked_weights
from ttt_studies.search.measures.round_robin import RoundRobin
from ttt_studies.search.measures.testbed import FEATURES, RULES, Weights, stream
from ttt_studies.search.ratings import interval, resampled

FEWEST = 30  # positions in a bin, for it to be drawn


class EvaluationCurve:
    """How a round robin's games ended, against what these weights said on the way.

    Each feature splits the positions into those with more of it than the median, and the rest.
    Falls and gaps are in percentage points. Curves with the same seed resample the same openings.
    """

    def __init__(self, league: RoundRobin, weights: Weights, seed: int = 0) -> None:
        games = expect(league, RoundRobin, "Give the result of round_robin").results
        self._seed, counts = SEED.check("seed", seed), _feature_counts(league)
        medians = np.median(counts, axis=0)
        values = (counts * checked_weights(weights, RULES.k)).sum(axis=1)
        self._binned = curves.bin_positions(values, games.scores, counts > medians, games.origins)
        self.positions = len(counts)
        self.medians = dict(zip(FEATURES, map(int, medians), strict=True))

    def faults(self) -> dict[str, float]:
        """The fall and the mean gap, without the cost of their intervals."""
        sums = self._binned.sums.sum(axis=0)
        return {"fall": 100 * float(curves.fall(sums)), "gap": 100 * curves.gaps(sums).mean()}

    def fall(self) -> Estimate:
        """The sum of all the curve's steps down."""
        return Estimate(*(100 * share for share in curves.fall_estimate(self._sums)))

    def gap(self, feature: str | None = None) -> Estimate:
        """How far the curves of a feature's two subsets lie from the whole; or the mean of all."""
        return from_resamples(self._gaps(feature))

    def gap_beyond(self, other: "EvaluationCurve", feature: str | None = None) -> Estimate:
        """How much wider the gap is than another curve's, on the same games and seed."""
        return from_resamples(self._gaps(feature) - other._gaps(feature))

    def points(self, feature: str, subset: int | None) -> tuple[list[float], list[Estimate]]:
        """Each bin's evaluation and share of the points: in subset 0 (less), 1 (more), or both."""
        sums = self._sums[:, _place(feature)]
        sums = sums.sum(axis=1) if subset is None else sums[:, subset]
        is_full = sums[0, :, curves.COUNT] >= FEWEST
        shares = curves.shares(sums[:, is_full])
        estimates = [from_resamples(column[~np.isnan(column)]) for column in shares.T]
        return self._binned.centres[is_full].tolist(), estimates

    def sizes(self, feature: str) -> tuple[Floats, Floats]:
        """Each bin's evaluation, and [subset, bin]: the percentage of all positions there."""
        counts = self._binned.sums[:, _place(feature), ..., curves.COUNT].sum(axis=0)
        return self._binned.centres, 100 * counts / self.positions

    @cached_property
    def _sums(self) -> Floats:
        """The real sums first, and then the resampled ones."""
        by_opening = self._binned.sums
        others = resampled(by_opening, stream(self._seed, "resamples"))
        return np.concatenate([by_opening.sum(axis=0)[None], others])

    def _gaps(self, feature: str | None) -> Floats:
        gaps = 100 * curves.gaps(self._sums)
        return np.asarray(gaps.mean(axis=1) if feature is None else gaps[:, _place(feature)])


@lru_cache(maxsize=1)  # hundreds of evaluations are tried on the same games
def _feature_counts(league: RoundRobin) -> Floats:
    return features(RULES, league.results.positions)


def _place(feature: str) -> int:
    return choose({name: place for place, name in enumerate(FEATURES)}, feature, "feature")


def from_resamples(values: Floats) -> Estimate:
    """From the real value, followed by the resampled ones."""
    return Estimate(float(values[0]), *interval(values[1:]).tolist())
