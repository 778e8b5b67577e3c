"""Evaluations judged by their curves on recorded games, and then by a league of their own."""

from itertools import combinations

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ttt_core.errors import InputError
from ttt_core.game.positions import Floats
from ttt_core.learning.measures import Estimate
from ttt_core.plots.style import new_figure
from ttt_core.wording import count
from ttt_studies.search import curves
from ttt_studies.search.evaluation import feature_names, features
from ttt_studies.search.experiments.common import (
    MMTO,
    RULES,
    learned,
    stream,
    versus,
    with_interval,
)
from ttt_studies.search.experiments.league import League, Standings, elo
from ttt_studies.search.players import alpha_beta_player
from ttt_studies.search.plots.charts import curve
from ttt_studies.search.ratings import interval, resampled

FEATURES = feature_names(RULES.k)
FEWEST = 30  # positions in a bin, for it to be drawn


class Evaluations:
    """The three sets of weights, and MMTO's with each feature removed, on a league's positions."""

    def __init__(self, league: League) -> None:
        if not isinstance(league, League):
            raise InputError(f"Evaluations takes a League, not {type(league).__name__}.")
        settings, games = league._settings, league._standings.results
        known = learned(settings.seed, settings.positions, settings.depth).weights
        weights = {MMTO: known[MMTO]} | known
        for i, name in enumerate(FEATURES):
            weights[f"no {name}"] = np.where(np.arange(len(FEATURES)) == i, 0, known[MMTO])
        counts, rng = features(RULES, games.positions), stream(settings.seed, "curves")
        self._middles, self._size = np.median(counts, axis=0), len(counts)
        self._binned = {
            name: curves.bin_positions(
                (counts * each).sum(axis=1), games.scores, counts > self._middles, games.origins
            )
            for name, each in weights.items()
        }
        self._sums = {  # the real sums first, and then the resampled ones
            name: np.concatenate([binned.sums.sum(axis=0)[None], resampled(binned.sums, rng)])
            for name, binned in self._binned.items()
        }
        entrants = {name: alpha_beta_player(each, settings.depth) for name, each in weights.items()}
        self._standings = Standings(entrants, settings.openings, rng)
        growth = [
            self._gap(f"no {f}", i).value - self._gap(MMTO, i).value for i, f in enumerate(FEATURES)
        ]
        self._shown = np.argsort(growth, kind="stable")[:-3:-1].tolist()  # the two largest

    def table(self) -> pd.DataFrame:
        names = self._standings.names
        return pd.DataFrame(
            {
                "Weights": names[i],
                "Fall": with_interval(_estimate(curves.fall(self._sums[names[i]])), _points),
                "Gap": with_interval(self._gap(names[i]), _points),
                "Rating": with_interval(self._standings.lead(i), elo),
            }
            for i in self._standings.order
        )

    def plot(self) -> Figure:
        figure = new_figure(4.3)
        for panels, split in zip(figure.subplots(2, 2, sharey=True), self._shown, strict=True):
            feature, middle = FEATURES[split], int(self._middles[split])
            fewer = f"at most {middle}" if middle else "no"
            for axes, name in zip(panels, (MMTO, f"no {feature}"), strict=True):
                sums = self._sums[name][:, split]
                self._draw(axes, name, sums.sum(axis=1), 3, "all positions")
                self._draw(axes, name, sums[:, 0], 0, f"{fewer} {feature}")
                self._draw(axes, name, sums[:, 1], 1, f"{middle + 1} or more")
                axes.set(xlabel="Evaluation", ylim=(-0.03, 1.03))
            panels[0].set(title="MMTO's weights", ylabel="Share of the points won")
            panels[0].yaxis.set_major_formatter(PercentFormatter(1))
            panels[0].legend(loc="lower right", fontsize=9, borderaxespad=0, labelspacing=0.3)
            panels[1].set_title(f"The same, blind to {feature}")
        return figure

    def explain_plot(self) -> str:
        fall = float(curves.fall(self._sums[MMTO][0]))
        shape = f"has a fall of {_points(fall)} percentage points" if fall else "never falls"
        sentences = [
            f"Over the league's {self._size:,} positions, the curve of MMTO's weights {shape}. "
            "We show the two features whose removal widens their gap most."
        ]
        for split in self._shown:
            whole, blind = (self._gap(name, split) for name in (MMTO, f"no {FEATURES[split]}"))
            change = versus(blind, whole, "clearly shrinks", "hardly changes", "clearly grows")
            sentences.append(
                f"Without the {FEATURES[split]}, it {change}, from {_points(whole.value)} to "
                f"{_points(blind.value)} percentage points."
            )
        return " ".join(sentences)

    def verdict(self) -> str:
        """How the ranking by the curves compares with that by play."""
        names, order = self._standings.names, self._standings.order
        widest = max(names, key=lambda name: self._gap(name).value)
        return (
            f"The lowest rated is *{names[order[-1]]}*, and the largest gap is that of *{widest}*. "
            f"{self.summary()}"
        )

    def summary(self) -> str:
        standings = self._standings
        apart = [pair for pair in combinations(standings.order, 2) if standings.lead(*pair).low > 0]
        if not apart:
            return "Games set no two evaluations clearly apart, so there is no ranking to match."
        gaps = [self._gap(name).value for name in standings.names]
        falls = [float(curves.fall(self._sums[name][0])) for name in standings.names]
        by_gap, by_fall = (sum(x[i] < x[j] for i, j in apart) for x in (gaps, falls))
        return (
            f"Of {count(len(apart), 'pair')} of evaluations that games set clearly apart, the "
            f"stronger has the smaller gap between its curves in {by_gap}, and the more nearly "
            f"monotone curve in {by_fall}."
        )

    def _gap(self, name: str, split: int | None = None) -> Estimate:
        """For one way of splitting the positions, or averaged over all."""
        gaps = curves.gaps(self._sums[name])
        return _estimate(gaps.mean(axis=1) if split is None else gaps[:, split])

    def _draw(self, axes: Axes, name: str, sums: Floats, look: int, label: str | None) -> None:
        full = sums[0, :, curves.COUNT] >= FEWEST
        shares = curves.shares(sums[:, full])
        estimates = [_estimate(column[~np.isnan(column)]) for column in shares.T]
        curve(axes, self._binned[name].centres[full].tolist(), estimates, look, label)


def _estimate(values: Floats) -> Estimate:
    """From the real value, followed by the resampled ones."""
    return Estimate(float(values[0]), *interval(values[1:]).tolist())


def _points(share: float) -> str:
    return f"{100 * share:.1f}"
