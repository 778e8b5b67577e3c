"""A round robin on 4×4: scores, and ratings with intervals."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from ttt_core.support.arrays import Floats
from ttt_core.support.errors import InputError, choose, expect
from ttt_core.support.rules import whole
from ttt_lab.support.errors import check_labelled
from ttt_lab.support.estimates import Estimate
from ttt_lab.support.wording import signed
from ttt_studies.search import ratings
from ttt_studies.search.league import Results, play_league
from ttt_studies.search.measures import testbed
from ttt_studies.search.measures.testbed import PER, RULES
from ttt_studies.search.players import Player

OPENINGS = whole(2, 2000)


@dataclass(frozen=True, eq=False)
class RoundRobin:
    """The games of all pairs, and what follows from them. The first player is rated 0."""

    names: list[str]
    results: Results
    fitted: Floats  # [player]: the ratings
    resampled: Floats  # [sample, player]: the ratings from resampled openings

    @property
    def ranking(self) -> list[str]:
        """The best rated first, and those with an unknown rating last."""
        return [self.names[i] for i in np.argsort(-self.fitted, kind="stable")]

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Each pair once, with the better rated player first."""
        return list(combinations(self.ranking, 2))

    def score(self, name: str, against: str | None = None) -> float:
        """A player's share of the points against one other, or against all."""
        shares = self.results.points[:, self._place(name)].mean(axis=0) / 2
        if against is None:
            return float(shares.sum() / (len(self.names) - 1))
        return float(shares[self._place(against)])

    def expected_score(self, name: str, against: str) -> float:
        """What the two ratings predict; NaN if they are both infinite."""
        expected = ratings.expected_scores(self.fitted)
        return float(expected[self._place(name), self._place(against)])

    def rating(self, name: str) -> Estimate:
        return self.lead(name, self.names[0])

    def lead(self, name: str, over: str) -> Estimate:
        """The difference of two ratings, which has an interval of its own."""
        one, other = self._place(name), self._place(over)
        with np.errstate(invalid="ignore"):
            low, high = ratings.interval(self.resampled[:, one] - self.resampled[:, other])
            return Estimate(self.fitted[one] - self.fitted[other], low, high)

    def blunder_rate(self, name: str) -> float:
        """In 10,000 of the player's own moves."""
        return float(PER * self.results.blunders[self._place(name)])

    def cross_table(self) -> pd.DataFrame:
        """Each row's percentage of the points against each column, for print."""
        ranking = self.ranking
        columns = {"Player": [f"{number}. {name}" for number, name in enumerate(ranking, 1)]}
        for number, other in enumerate(ranking, 1):
            columns[str(number)] = [
                "–" if name == other else f"{100 * self.score(name, other):.1f}" for name in ranking
            ]
        return pd.DataFrame(columns)

    def __repr__(self) -> str:
        return "\n".join(f"{name}: {self.rating(name).formatted(elo)}" for name in self.ranking)

    def _place(self, name: str) -> int:
        return choose({each: place for place, each in enumerate(self.names)}, name, "player")


def round_robin(
    players: Mapping[str, Player], openings: int, rng: np.random.Generator
) -> RoundRobin:
    """Let each pair play so many random openings, from both sides."""
    check_labelled(players, Callable)  # type: ignore[arg-type]
    if len(players) < 2:
        raise InputError("A round robin needs at least two players.")
    expect(rng, np.random.Generator, "Give a random generator, such as np.random.default_rng(0)")
    starts = testbed.openings(OPENINGS.check("openings", openings), rng)
    results = play_league(RULES, list(players.values()), starts, rng)
    resampled = [ratings.ratings(total, 0) for total in ratings.resampled(results.points, rng)]
    fitted = ratings.ratings(results.points.sum(axis=0), 0)
    return RoundRobin(list(players), results, fitted, np.array(resampled))


def elo(rating: float) -> str:
    """A rating as text, with its sign."""
    if np.isnan(rating):
        return "unknown"
    if np.isinf(rating):
        return "+∞" if rating > 0 else "−∞"
    return signed(round(rating), "+,.0f") if round(rating) else "0"
