"""From results to a ranking, with the ratings of the search study."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ttt_core.support.arrays import Floats
from ttt_studies.arena.protocol import FORFEITS, NO_START
from ttt_studies.arena.records import Result
from ttt_studies.search.ratings import ratings


class Standing(NamedTuple):
    name: str
    rating: float  # NaN before its first game
    wins: int
    draws: int
    losses: int
    forfeits: int  # among the losses
    rank: int = 0  # players who are level share one, as in 1, 1, 3

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def points(self) -> float:
        return self.wins + self.draws / 2


def rated_points(results: Mapping[Result, int], names: Sequence[str]) -> Floats:
    """[i, j]: what i took from j, in the games that were started."""
    points, at = np.zeros((len(names), len(names))), {name: i for i, name in enumerate(names)}
    for (first, second, score, reason), times in results.items():
        if reason != NO_START:
            points[at[first], at[second]] += times * score
            points[at[second], at[first]] += times * (1 - score)
    return points


def fitted(points: Floats) -> Floats:
    """Each player is given one draw with an imagined one, so that no rating is infinite.

    The mean is 0, and a player without games has NaN.
    """
    result, played = np.full(len(points), np.nan), np.flatnonzero((points + points.T).any(axis=1))
    if played.size:
        padded = np.pad(points[np.ix_(played, played)], (1, 0), constant_values=0.5)
        rating = ratings(padded, 0)[1:]
        result[played] = rating - rating.mean()
    return result


def standings(
    results: Mapping[Result, int], names: Iterable[str], by_points: bool
) -> list[Standing]:
    """Of everyone who has a result or is named, the best first."""
    everyone = sorted({*names, *(name for result in results for name in result[:2])})
    scores, forfeits = Counter[tuple[str, float]](), Counter[str]()
    for (first, second, score, reason), times in results.items():
        scores[first, score] += times
        scores[second, 1 - score] += times
        if reason in FORFEITS and score != 0.5:
            forfeits[second if score else first] += times
    rows = [
        Standing(name, rating, scores[name, 1], scores[name, 0.5], scores[name, 0], forfeits[name])
        for name, rating in zip(everyone, fitted(rated_points(results, everyone)), strict=True)
    ]

    def merit(row: Standing) -> tuple[float, float]:
        """By the rating as it is printed, so that no unseen digit parts two players."""
        return row.points * by_points, -np.inf if np.isnan(row.rating) else round(row.rating)

    rows.sort(key=merit, reverse=True)
    merits = [merit(row) for row in rows]
    return [row._replace(rank=1 + merits.index(merit(row))) for row in rows]


def spelled(rating: float) -> str:
    return "–" if np.isnan(rating) else f"{round(rating):+,}".replace("-", "−")
