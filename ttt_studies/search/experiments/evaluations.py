"""Evaluations judged by their curves on recorded games, and then by a league of their own."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ttt_core.support.arrays import Floats
from ttt_core.support.errors import expect
from ttt_lab.plots.bands import curve
from ttt_lab.plots.style import in_our_style, new_figure
from ttt_lab.support.estimates import Estimate
from ttt_lab.support.wording import signed
from ttt_studies.search import curves
from ttt_studies.search.engine import Integers
from ttt_studies.search.evaluation import feature_names, features
from ttt_studies.search.experiments.common import MMTO, RULES, learned, stream
from ttt_studies.search.experiments.league import League, Standings, elo, round_robin
from ttt_studies.search.lookahead import checked_weights
from ttt_studies.search.players import alpha_beta_player
from ttt_studies.search.ratings import interval, resampled

FEATURES = feature_names(RULES.k)
FEWEST = 30  # positions in a bin, for it to be drawn


class Evaluations:
    """The three sets of weights, and MMTO's with each feature removed, on a league's positions."""

    def __init__(self, league: League) -> None:
        expect(league, League, "Evaluations takes a League")
        settings, games = league._settings, league._results
        known = learned(settings.seed, settings.positions, settings.depth).weights
        weights = {MMTO: known[MMTO]} | known
        for i, name in enumerate(FEATURES):
            weights[f"blind to {name}"] = np.where(np.arange(len(FEATURES)) == i, 0, known[MMTO])
        counts, rng = features(RULES, games.positions), stream(settings.seed, "curves")
        self._middles, self._size = np.median(counts, axis=0), len(counts)
        self._counts, self._scores, self.weights = counts, games.scores, weights
        self._binned = {name: self._bin(each, games.origins) for name, each in weights.items()}
        self._sums = {}  # the real sums first, and then the resampled ones
        for name, (_, sums) in self._binned.items():
            same_draws = stream(settings.seed, "resamples")  # so that two evaluations are paired
            self._sums[name] = np.concatenate([sums.sum(axis=0)[None], resampled(sums, same_draws)])
        entrants = {name: alpha_beta_player(each, settings.depth) for name, each in weights.items()}
        self._standings, _ = round_robin(entrants, settings.openings, rng)
        self._gaps = {name: self._gap(name) for name in weights}
        growth = [
            self._gap(f"blind to {f}", i).value - self._gap(MMTO, i).value
            for i, f in enumerate(FEATURES)
        ]
        self._shown = np.argsort(growth, kind="stable")[:-3:-1].tolist()  # the two largest

    def table(self) -> pd.DataFrame:
        names = self._standings.names
        return pd.DataFrame(
            {
                "Weights": names[i],
                "Fall": self._fall(names[i]).formatted(_points),
                "Gap": self._gaps[names[i]].formatted(_points),
                "Rating": self._standings.lead(i).formatted(elo),
            }
            for i in self._standings.order
        )

    @in_our_style
    def plot(self) -> Figure:
        figure = new_figure(4.3)
        for panels, split in zip(figure.subplots(2, 2, sharey=True), self._shown, strict=True):
            feature, middle = FEATURES[split], int(self._middles[split])
            fewer = f"at most {middle}" if middle else "no"
            for axes, name in zip(panels, (MMTO, f"blind to {feature}"), strict=True):
                sums = self._sums[name][:, split]
                self._draw(axes, name, sums.sum(axis=1), 3, "all positions")
                self._draw(axes, name, sums[:, 0], 0, f"{fewer} {feature}")
                self._draw(axes, name, sums[:, 1], 1, f"{middle + 1} or more")
                axes.xaxis.set_major_formatter(lambda value, _: signed(value))
                axes.set(xlabel="Evaluation", ylim=(-0.03, 1.03))
            panels[0].set(title="MMTO's weights", ylabel="Share of the points won")
            panels[0].yaxis.set_major_formatter(PercentFormatter(1))
            panels[0].legend(loc="lower right", fontsize=9, borderaxespad=0.2, labelspacing=0.3)
            panels[1].set_title(f"The same, blind to {feature}")
        return figure

    def explain(self) -> str:
        fall = self._fall(MMTO).formatted(_points)
        sentences = [
            f"Over the league's {self._size:,} positions, the curve of MMTO's weights has a fall "
            f"of {fall} percentage points. We show the two features whose removal widens the gap "
            "for their own split most, so the other four would show less."
        ]
        for split in self._shown:
            whole, blind = (
                curves.gaps(self._sums[name])[:, split]
                for name in (MMTO, f"blind to {FEATURES[split]}")
            )
            phrases = ("clearly shrinks", "may go either way", "clearly grows")
            change = _estimate(blind - whole).versus(0, *phrases, comparisons=len(FEATURES))
            sentences.append(
                f"Without the {FEATURES[split]}, the gap for that split {change}, from "
                f"{_points(whole[0])} to {_points(blind[0])} percentage points."
            )
        return " ".join(sentences)

    def verdict(self) -> str:
        return verdict(self._standings, self._gaps)

    def summary(self) -> str:
        return f"{len(self._gaps)} evaluations play a league of their own. {self.verdict()}"

    def faults(self, weights: Sequence[float] | Floats) -> dict[str, float]:
        """The fall and the gap of any weights on the same records, in percentage points."""
        together = np.zeros(self._size, np.int64)
        sums = self._bin(checked_weights(weights, RULES.k), together).sums[0]
        return {"fall": 100 * float(curves.fall(sums)), "gap": 100 * curves.gaps(sums).mean()}

    def _bin(self, weights: Floats, rounds: Integers) -> curves.Binned:
        values = (self._counts * weights).sum(axis=1)
        return curves.bin_positions(values, self._scores, self._counts > self._middles, rounds)

    def _fall(self, name: str) -> Estimate:
        return curves.fall_estimate(self._sums[name])

    def _gap(self, name: str, split: int | None = None) -> Estimate:
        """For one way of splitting the positions, or averaged over all."""
        gaps = curves.gaps(self._sums[name])
        return _estimate(gaps.mean(axis=1) if split is None else gaps[:, split])

    def _draw(self, axes: Axes, name: str, sums: Floats, look: int, label: str | None) -> None:
        full = sums[0, :, curves.COUNT] >= FEWEST
        shares = curves.shares(sums[:, full])
        estimates = [_estimate(column[~np.isnan(column)]) for column in shares.T]
        curve(axes, self._binned[name].centres[full].tolist(), estimates, look, label)


def verdict(standings: Standings, gaps: Mapping[str, Estimate]) -> str:
    """Where the rankings by curves and by play meet. Variants of one evaluation show no more."""
    last = standings.names[standings.order[-1]]
    widest = max(standings.names, key=lambda name: gaps[name].value)
    also = "it also has" if widest == last else f"*{widest}* has"
    return (
        f"The lowest rated is *{last}*, and {also} the largest gap. Most of these evaluations are "
        "variants of one, so they cannot say how well records of old games rank others."
    )


def _estimate(values: Floats) -> Estimate:
    """From the real value, followed by the resampled ones."""
    return Estimate(float(values[0]), *interval(values[1:]).tolist())


def _points(share: float) -> str:
    return f"{100 * share:.1f}"
