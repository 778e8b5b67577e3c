"""Each learner of a league against its earlier selves."""

from collections.abc import Collection, Mapping
from itertools import combinations

import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from ttt_core.support.errors import expect
from ttt_lab.plots.style import BLUE, ORANGE, in_our_style, new_figure
from ttt_lab.support.estimates import Estimate
from ttt_lab.support.wording import count, listed
from ttt_studies.hidden.experiments.league import DQN, EVEN, League
from ttt_studies.hidden.experiments.runs import percent

Pairings = Mapping[str, Mapping[tuple[int, int], Estimate]]  # a later generation's, in each run


class Generations:
    """Every stage of each run of a league against every earlier one."""

    def __init__(self, league: League) -> None:
        expect(league, League, "Generations takes a League")
        self._games = [policy.games for policy in league.generations[DQN]]
        pairs, self._scores = [(b, a) for a, b in combinations(range(len(self._games)), 2)], {}
        for name, stages in league.generations.items():
            scores = league.scores([(stages[late], stages[early]) for late, early in pairs])
            self._scores[name] = dict(zip(pairs, scores, strict=True))

    @in_our_style
    def plot(self) -> Figure:
        figure, size = new_figure(2.2), len(self._games) - 1
        panels = figure.subplots(1, len(self._scores), sharey=True)
        for axes, (name, scores) in zip(panels, self._scores.items(), strict=True):
            for (late, early), score in scores.items():
                lead = score.value - 0.5
                is_clear = score.clearly_differs(EVEN, comparisons=len(scores))
                weight = "bold" if is_clear else "normal"
                tint = to_rgba(BLUE if lead > 0 else ORANGE, 1.2 * abs(lead))
                axes.add_patch(Rectangle((early + 0.5, late + 0.5), 1, 1, fc=tint))
                text = f"{100 * score.value:.0f}"
                axes.text(
                    early + 1, late + 1, text, ha="center", va="center_baseline", weight=weight
                )
            axes.set(title=name, xlabel="Earlier generation", xticks=range(1, size + 1))
            axes.set(xlim=(0.5, max(1, size) + 0.5), ylim=(max(1, size) + 1.5, 1.5))
            axes.tick_params(length=0)
        panels[0].set(ylabel="Later generation", yticks=range(2, size + 2))
        return figure

    def explain(self) -> str:
        games = listed([f"{games:,}" for games in self._games])
        return f"A *generation* is a copy of a learner, which we take after {games} games."

    def verdict(self) -> str:
        return verdict(self._scores)

    def summary(self) -> str:
        return summary(self._scores)


def verdict(runs: Pairings) -> str:
    if not all(runs.values()):
        return "These runs are too short to have two generations."
    told = []
    for name, scores in runs.items():
        won, lost = _clear(scores.values())
        last = scores[max(scores)]
        told.append(
            f"- **{name}:** the later one clearly wins {won} of the "
            f"{count(len(scores), 'pairing')}, and clearly loses {lost or 'none'}. The last "
            f"scores {last.formatted(percent)} against the one before it."
        )
    return "\n".join(told)


def summary(runs: Pairings) -> str:
    won, lost = np.sum([_clear(scores.values()) for scores in runs.values()], axis=0)
    pairings = count(sum(map(len, runs.values())), "pairing")
    losses = f"and clearly lose in {lost or 'none'}"
    return (
        f"Later generations clearly beat earlier ones in {won} of {pairings}, {losses}. These "
        f"come from only {count(len(runs), 'training run')}, and so are not independent."
    )


def _clear(scores: Collection[Estimate]) -> tuple[int, int]:
    """How many of a run's pairings are clearly won, and how many are clearly lost."""
    sides = [score.side(EVEN, comparisons=len(scores)) for score in scores]
    return sides.count(1), sides.count(-1)
