"""Evaluation curves of searches: what followed, against what a search thought of the position."""

import numpy as np

from ttt_core.support.arrays import Floats
from ttt_core.support.errors import choose, expect
from ttt_core.support.rules import whole
from ttt_lab.support.estimates import Estimate
from ttt_studies.search import uct
from ttt_studies.search.alphabeta import WIN
from ttt_studies.search.engine import Integers
from ttt_studies.search.measures import testbed
from ttt_studies.search.measures.faults import FEWEST, from_resamples
from ttt_studies.search.measures.round_robin import RoundRobin
from ttt_studies.search.measures.testbed import PER, RULES, Weights, stream
from ttt_studies.search.players import blunder_chances
from ttt_studies.search.ratings import resampled
from ttt_studies.search.solver import exact_values

BINS = 15  # and one each for the positions that a search finds lost and won
COUNT, POINTS, SQUARES = range(3)


class SearchCurves:
    """A sample of a round robin's positions, in which any number of searches can be judged."""

    def __init__(self, league: RoundRobin, size: int, seed: int = 0) -> None:
        games = expect(league, RoundRobin, "Give the result of round_robin").results
        size = whole(1, 1_000_000).check("size", size)
        picked = stream(seed, "curves").permutation(len(games.scores))[:size]
        self.size, self._seed = len(picked), seed
        self._positions, self._origins = games.positions[picked], games.origins[picked]
        self._exact = exact_values(RULES, self._positions)
        truth = (1 + np.nanmax(self._exact, axis=1)) / 2
        self._results = {"games": games.scores[picked], "solver": truth}

    def of_uct(self, playouts: int, exploration: float = 1.0) -> "SearchCurve":
        """Its value is the mean score of the move that it would play."""
        merits = testbed.uct_player(playouts, exploration)(
            RULES, self._positions, self._seed % 2**63
        )
        return self._curve(uct.mean_score(np.nanmax(merits, axis=1)), merits)

    def of_alpha_beta(self, weights: Weights, depth: int) -> "SearchCurve":
        """Its value is that of its best move, and ±∞ where it sees the end."""
        ratings = testbed.alpha_beta_player(weights, depth)(RULES, self._positions, 0)
        best = np.nanmax(ratings, axis=1)
        return self._curve(np.where(abs(best) < WIN, best, np.copysign(np.inf, best)), ratings)

    def of_solver(self) -> "SearchCurve":
        """The yardstick: its value is the true one."""
        return self._curve(self._results["solver"], self._exact)

    def _curve(self, values: Floats, ratings: Floats) -> "SearchCurve":
        bins = _bins(values)
        sums = {judge: self._sums(bins, results) for judge, results in self._results.items()}
        blunders = self._sums(bins, blunder_chances(ratings, self._exact)).sum(axis=1)
        centres = np.bincount(bins, values) / np.bincount(bins)
        return SearchCurve(centres, sums, PER * blunders[:, POINTS] / blunders[:, COUNT])

    def _sums(self, bins: Integers, results: Floats) -> Floats:
        """[sample, bin, COUNT, POINTS or SQUARES]: the real sums, and then the resampled ones."""
        _, openings = np.unique(self._origins, return_inverse=True)
        sums = np.zeros((openings.max() + 1, bins.max() + 1, 3))
        np.add.at(sums, (openings, bins), results[:, None] ** np.arange(3))
        others = resampled(sums, stream(self._seed, "resamples"))
        return np.concatenate([sums.sum(axis=0)[None], others])


class SearchCurve:
    """A `judge` says how each position ended: in the recorded "games", or by the "solver"."""

    def __init__(self, centres: Floats, sums: dict[str, Floats], blunders: Floats) -> None:
        self._centres, self._sums, self._blunders = centres, sums, blunders

    def points(self, judge: str) -> tuple[list[float], list[Estimate]]:
        """Each bin's mean value, and the share of the points that the player to move got."""
        sums = choose(self._sums, judge, "judge")
        full = np.flatnonzero(sums[0, :, COUNT] >= FEWEST)
        seen = [sums[sums[:, place, COUNT] > 0, place] for place in full]
        shares = [from_resamples(each[:, POINTS] / each[:, COUNT]) for each in seen]
        return self._centres[full].tolist(), shares

    def explained(self, judge: str, beyond: "SearchCurve | None" = None) -> Estimate:
        """The percentage of the results' variance that the curve accounts for.

        With `beyond`, a curve from the same sample, it is the lead over that one.
        """
        return from_resamples(self._explained(judge) - (beyond._explained(judge) if beyond else 0))

    def blunder_rate(self) -> Estimate:
        """In 10,000 of the sample's positions."""
        return from_resamples(self._blunders)

    def _explained(self, judge: str) -> Floats:
        sums = choose(self._sums, judge, "judge")
        within, overall = _scatter(sums).sum(axis=1), _scatter(sums.sum(axis=1))
        return np.asarray(100 * (overall - within) / np.maximum(overall, 1e-9))


def _scatter(sums: Floats) -> Floats:
    """The sum of the squared distances from the mean."""
    return np.asarray(sums[..., SQUARES] - sums[..., POINTS] ** 2 / np.maximum(sums[..., COUNT], 1))


def _bins(values: Floats) -> Integers:
    """Of equal width, so that rare extremes stay apart. −∞ and +∞ each have their own."""
    is_finite = np.isfinite(values)
    edges = np.histogram_bin_edges(values[is_finite], BINS)[1:-1]
    places = np.where(is_finite, np.digitize(values, edges), values)
    return np.unique(places, return_inverse=True)[1]
