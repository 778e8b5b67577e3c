"""The league on 4×4: a cross-table, and ratings with intervals."""

import math
from collections.abc import Mapping
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ttt_core.support.arrays import Floats
from ttt_lab.notebook.facts import cross_table
from ttt_lab.plots.style import BLUE, GREY, in_our_style, new_figure
from ttt_lab.support.estimates import Estimate
from ttt_lab.support.wording import count, listed, signed
from ttt_studies.search import players, ratings
from ttt_studies.search.experiments import common
from ttt_studies.search.experiments.common import MMTO, PER, PLAIN, RULES, rate
from ttt_studies.search.league import Results, play_league
from ttt_studies.search.settings import SearchStudy

PERFECT, BUDGETS = "perfect", (10, 30, 100, 1000)


class Standings(NamedTuple):
    """Ratings, with the first of the players at 0."""

    names: list[str]
    ratings: Floats
    samples: Floats  # [sample, player]: the ratings from resampled openings

    @property
    def order(self) -> list[int]:
        return list(np.argsort(-self.ratings, kind="stable").tolist())  # with NaN last

    def lead(self, one: int, other: int = 0) -> Estimate:
        """The difference of two ratings has an interval of its own."""
        with np.errstate(invalid="ignore"):
            low, high = ratings.interval(self.samples[:, one] - self.samples[:, other])
            return Estimate(self.ratings[one] - self.ratings[other], low, high)


def round_robin(
    entrants: Mapping[str, players.Player], openings: int, rng: np.random.Generator
) -> tuple[Standings, Results]:
    results = play_league(RULES, list(entrants.values()), common.openings(openings, rng), rng)
    samples = [ratings.ratings(total, 0) for total in ratings.resampled(results.points, rng)]
    fitted = ratings.ratings(results.points.sum(axis=0), 0)
    return Standings(list(entrants), fitted, np.array(samples)), results


class League:
    """Random and perfect play, alpha-beta with plain and learned weights, and UCT."""

    def __init__(self, settings: SearchStudy) -> None:
        weights = common.learned(
            common.checked(settings).seed, settings.positions, settings.depth
        ).weights
        entrants = {PERFECT: players.perfect_player, "random": players.random_player} | {
            f"{name} alpha-beta": players.alpha_beta_player(weights[name], settings.depth)
            for name in (PLAIN, MMTO)
        }
        entrants |= {f"UCT {n:,}": players.uct_player(n, settings.exploration) for n in BUDGETS}
        self._settings, rng = settings, common.stream(settings.seed, "league")
        self._standings, self._results = round_robin(entrants, settings.openings, rng)
        self._scores = self._results.points.mean(axis=0) / 2

    def cross_table(self) -> pd.DataFrame:
        """Each row's share of the points against each column, in percent; the best rated first."""
        percents = 100 * self._scores
        at = {self._standings.names[i]: i for i in self._standings.order}
        return cross_table("Player", list(at), lambda a, b: f"{percents[at[a], at[b]]:.1f}")

    def table(self) -> pd.DataFrame:
        standings = self._standings
        return pd.DataFrame(
            {
                "Player": standings.names[i],
                "Score": f"{self._scores[i].sum() / (len(self._scores) - 1):.1%}",
                "Rating": standings.lead(i).formatted(elo),
                f"Blunders in {PER:,} moves": rate(PER * self._results.blunders[i]),
            }
            for i in standings.order
        )

    @in_our_style
    def plot(self) -> Figure:
        standings, figure = self._standings, new_figure(2.6)
        left, right = figure.subplots(1, 2, width_ratios=[1.2, 1])
        left.axvline(0, color=GREY, linewidth=0.6)
        for row, i in enumerate(standings.order):
            value, low, high = standings.lead(i)
            if np.isfinite([value, low, high]).all():
                left.errorbar(value, row, xerr=[[max(0, value - low)], [max(0, high - value)]],
                              color=BLUE, marker="o", ms=3.5, capsize=2.5, lw=1)  # fmt: skip
            else:
                left.text(0.5, row, standings.lead(i).formatted(elo), ha="center", va="center",
                          transform=left.get_yaxis_transform(), size=9)  # fmt: skip
        left.set_yticks(range(len(standings.order)), [standings.names[i] for i in standings.order])
        left.set(xlabel="Rating", ylim=(len(standings.order) - 0.5, -0.5))
        left.grid(axis="y", color="#e6e6e6", linewidth=0.6)
        pairs = list(combinations(standings.order, 2))
        leads = np.array([standings.lead(*pair).value for pair in pairs])
        scale = np.linspace(0, max([100, *leads[np.isfinite(leads)]]), 50)
        model = ratings.expected_scores(scale)[:, 0]
        right.plot(scale, 100 * model, color=GREY, linewidth=1)
        right.plot(leads, [100 * self._scores[pair] for pair in pairs], "o", ms=3.5, mfc="none")
        right.set(xlabel="Lead in rating", ylabel="Score in the pair's games (%)")
        return figure

    def explain(self) -> str:
        size, openings = len(self._scores), self._settings.openings
        return (
            f"Each pair of the {size} players plays {count(openings, 'opening')} from both sides, "
            f"which makes {size * (size - 1) * openings:,} games. Alpha-beta looks "
            f"{count(self._settings.depth, 'move')} ahead."
        )

    def verdict(self) -> str:
        return verdict(self._standings, self._scores)

    def summary(self) -> str:
        return summary(self._standings)


def verdict(standings: Standings, scores: Floats) -> str:
    names, order = standings.names, standings.order
    plain, ours = (names.index(f"{name} alpha-beta") for name in (PLAIN, MMTO))
    return (
        f"The ratings run from {elo(standings.ratings[order[-1]])} ({names[order[-1]]}) to "
        f"{elo(standings.ratings[order[0]])} ({names[order[0]]}). MMTO's weights, from one "
        "training run, are worth "
        f"{standings.lead(ours, plain).formatted(elo)} points over the plain ones. "
        f"{summary(standings)}\n\n{_doubts(standings, scores)}"
    )


def summary(standings: Standings) -> str:
    others = len(standings.names) - 1
    above = [
        standings.names[i]
        for i in standings.order
        if standings.lead(i).side(0, comparisons=others) > 0
    ]
    if not above:
        return "No player is rated clearly above perfect play."
    return (
        f"Nobody outscores perfect play head to head, and yet it is rated clearly below "
        f"{listed(above)}, as it takes fewer points from the weak."
    )


def _doubts(standings: Standings, scores: Floats) -> str:
    """What the ratings leave open, and where they misdescribe the games."""
    names, order = standings.names, standings.order
    pairs = math.comb(len(names), 2)  # the results decide which of them are neighbours
    doubtful = [
        (i, j) for i, j in pairwise(order) if standings.lead(i, j).side(0, comparisons=pairs) < 1
    ]
    close = [f"{names[i]} from {names[j]}" for i, j in doubtful]
    text = "Each player is rated clearly above the next one."
    if close:
        text = f"Among neighbours in the ranking, the games cannot separate {listed(close, 'or')}."
    misses = np.nan_to_num(scores - ratings.expected_scores(standings.ratings))
    i, j = max(combinations(order, 2), key=lambda pair: abs(misses[pair]))
    return (
        f"{text} The model is furthest off for {names[i]} against {names[j]}: it expects "
        f"{scores[i, j] - misses[i, j]:.1%}, and the games gave {scores[i, j]:.1%}. "
        f"The most that anyone took from perfect play is {scores[:, 0].max():.1%}."
    )


def elo(rating: float) -> str:
    if not np.isfinite(rating):
        return "unknown" if np.isnan(rating) else "+∞" if rating > 0 else "−∞"
    return signed(round(rating), "+,.0f" if round(rating) else ".0f")
