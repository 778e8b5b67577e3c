"""Weights learned from the expert's moves, against plain ones and against fitting its values."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ttt_core.support.arrays import Floats
from ttt_lab.notebook.seeds import over_seeds
from ttt_lab.notebook.verdicts import contrast
from ttt_lab.plots.bands import curve
from ttt_lab.plots.style import COLOURS, DASHES, GREY, in_our_style, new_figure
from ttt_lab.support.estimates import Estimate
from ttt_lab.support.wording import capitalised, count, decimals, grouped, listed
from ttt_studies.search import mmto
from ttt_studies.search.engine import Integers
from ttt_studies.search.evaluation import Evaluation, feature_names
from ttt_studies.search.experiments import common
from ttt_studies.search.experiments.common import FITTED, MMTO, PER, PLAIN, RULES, rate
from ttt_studies.search.players import blunder_chances, look_ahead
from ttt_studies.search.position import Position, position_of
from ttt_studies.search.settings import SearchStudy
from ttt_studies.search.solver import exact_values

DEPTHS = (1, 2, 3, 4)
BETTER = ("clearly better", "too close to call", "clearly worse")
Blunders = Mapping[str, Mapping[int, Estimate]]  # by weights and depth


class Weights:
    """Each seed draws its own positions, splits them, and learns from one half."""

    def __init__(self, settings: SearchStudy) -> None:
        self._depth = common.checked(settings).depth
        seeds = common.seeds_of(settings)
        runs = {seed: common.learned(seed, settings.positions, self._depth) for seed in seeds}
        self._runs = list(runs.values())
        self.values = {name: each.tolist() for name, each in self._runs[0].weights.items()}

        def held_out(name: str, seed: int) -> dict[str, list[float]]:
            batch, weights = runs[seed].held_out, runs[seed].weights[name]
            return {"blunders": [PER * _chances(batch, weights, n).mean() for n in DEPTHS]}

        tested = over_seeds(held_out, {name: name for name in self.values}, runs, workers="serial")
        self._blunders = {
            name: dict(zip(DEPTHS, tested.curve(name, "blunders"), strict=True))
            for name in self.values
        }

    def table(self) -> pd.DataFrame:
        """The weights, averaged over the seeds, and their blunders at the depth of training."""
        columns = {"Weight of": [*feature_names(RULES.k), f"Blunders at depth {self._depth}"]}
        for name, blunders in self._blunders.items():
            weights = np.mean([run.weights[name] for run in self._runs], axis=0)
            spelled = [decimals(weight, 2) for weight in weights]
            columns[capitalised(name)] = [*spelled, blunders[self._depth].formatted(rate)]
        return pd.DataFrame(columns)

    @in_our_style
    def plot(self) -> Figure:
        figure = new_figure(2.9)
        left, right = figure.subplots(1, 2)
        paths = np.array([run.path for run in self._runs])
        left.axhline(0, color=GREY, linewidth=0.6)
        for i, name in enumerate(feature_names(RULES.k)):
            look = {"color": COLOURS[3 + i // 3], "linestyle": DASHES[2 - i % 3]}
            left.plot(paths[..., i].mean(axis=0), label=name, **look)
        left.set(xlabel="MMTO's step", ylabel="Weight")
        left.legend(loc="upper center", bbox_to_anchor=(0.5, -0.22), ncols=2)
        for n, (name, blunders) in enumerate(self._blunders.items()):
            curve(right, DEPTHS, list(blunders.values()), n, name)
        common.blunder_axis(right)
        right.set(xlabel="Depth of the search", xticks=DEPTHS)
        right.legend(loc="upper center", bbox_to_anchor=(0.5, -0.22))
        return figure

    def example(self) -> Position | None:
        """The first seed's emptiest held-out position in which only the plain weights blunder."""
        run = self._runs[0]
        plain, ours = (_chances(run.held_out, run.weights[n], self._depth) for n in (PLAIN, MMTO))
        cured = [position_of(RULES, *bits) for bits in run.held_out[(plain > 0.99) & (ours == 0)]]
        return min(cured, key=lambda position: len(position.moves), default=None)

    def explain(self) -> str:
        """The sizes and constants of the training."""
        held = round(np.mean([len(run.held_out) for run in self._runs]), -2)
        return (
            f"Each of {len(self._runs)} seeds holds out about {held:,.0f} positions, and trains at "
            f"depth {self._depth} for {count(mmto.STEPS, 'step')} of Adam, each on up to "
            f"{mmto.BATCH:,} positions that have a wrong move. The sigmoid's width is "
            f"$\\tau = {mmto.SOFTNESS:g}$, and $\\lambda = {mmto.L1:g}$."
        )

    def verdict(self) -> str:
        return f"{self.summary()} {transfer(self._blunders, self._depth)}"

    def summary(self) -> str:
        return summary(self._blunders, self._depth)


def summary(blunders: Blunders, depth: int) -> str:
    plain, ours, fitted = (blunders[n][depth] for n in (PLAIN, MMTO, FITTED))
    change = ours.versus(plain, "cuts", "may cut or raise", "raises", comparisons=2)
    share = f", or {ours.value / plain.value:.0%} as many" if plain.value else ""
    return (
        f"At depth {depth}, MMTO {change} the held-out blunders: {rate(ours.value)} in "
        f"{PER:,} positions against {rate(plain.value)} with the plain weights{share}. Beside "
        "MMTO's, the rate from simply fitting the exact values is "
        f"{contrast(fitted, ours, rate, comparisons=2)}."
    )


def transfer(blunders: Blunders, trained_at: int) -> str:
    """How MMTO's weights do at the depths that they were not trained for."""
    sentences = []
    for rival in (PLAIN, FITTED):
        groups = grouped(
            (ours.versus(blunders[rival][depth], *BETTER, comparisons=len(DEPTHS)), str(depth))
            for depth, ours in blunders[MMTO].items()
            if depth != trained_at
        )
        found = [f"{how} at depth{'s' * (len(at) > 1)} {listed(at)}" for how, at in groups.items()]
        sentences.append(f"Beside the {rival} weights, MMTO's are {', and '.join(found)}.")
    return " ".join(sentences)


def _chances(batch: Integers, weights: Floats, depth: int) -> Floats:
    exact, chances = exact_values(RULES, batch), np.zeros(len(batch))
    rows = mmto.has_wrong_move(exact)
    rated = look_ahead(RULES, batch[rows], Evaluation(weights), depth).values
    chances[rows] = blunder_chances(rated, exact[rows])
    return chances
