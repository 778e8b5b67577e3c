"""UCT on 3×3: its blunders in all positions, and its strength and cost beside the Q-matrix."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ttt_core.game.judge import Player, grade_policy, policy_of, references, turn_chances
from ttt_core.game.positions import unfinished
from ttt_core.game.solver import optimal_moves
from ttt_core.learning.measures import Estimate, mean
from ttt_core.learning.settings import Settings
from ttt_core.learning.study_settings import SearchStudy
from ttt_core.learning.training import train
from ttt_core.plots.style import GREY, INK, new_figure
from ttt_core.wording import count
from ttt_studies.search.experiments.common import (
    PER,
    checked,
    rate,
    seeds_of,
    versus,
    with_interval,
)
from ttt_studies.search.plots.charts import blunder_axis, count_axis, curve
from ttt_studies.search.searcher import Searcher

BUDGETS = (3, 10, 30, 100, 300, 1000)


class Graded(NamedTuple):
    blunders: Estimate
    score: Estimate
    unbeatable: int  # seeds
    moves: float  # that it makes in a game against a random opponent


class Strength:
    """Searchers on each budget, and Q-matrices trained with `training`, on the same seeds."""

    def __init__(self, settings: SearchStudy, training: Settings) -> None:
        self._seeds, self._games = seeds_of(checked(settings)), train(training).settings.games
        self._budgets = [*(n for n in BUDGETS if n < settings.playouts), settings.playouts]
        self._matrix = _graded([train(replace(training, seed=s)).agent for s in self._seeds])
        base = Searcher(exploration=settings.exploration)
        self._merged, self._apart = (
            {
                n: _graded([replace(base, playouts=n, symmetry=merge, seed=s) for s in self._seeds])
                for n in self._budgets
            }
            for merge in (True, False)
        )

    def table(self) -> pd.DataFrame:
        shown = [n for n in self._budgets if n not in (3, 30, 300) or n == self._budgets[-1]]
        rows = [("Q-matrix", self._matrix, self._games, 0)]
        rows += [("UCT", self._merged[n], 0, n) for n in shown]
        return pd.DataFrame(
            {
                "Player": name,
                "Before": f"{before:,}",
                "A move": f"{each:,}",
                "Exact score": with_interval(graded.score, "{:.4f}".format),
                "Unbeatable": f"{graded.unbeatable} of {len(self._seeds)}",
                "Blunders": with_interval(graded.blunders),
            }
            for name, graded, before, each in rows
        )

    def plot(self) -> Figure:
        figure = new_figure(2.9)
        left, right = figure.subplots(1, 2)
        variants = {"UCT, symmetric moves merged": self._merged, "UCT, not merged": self._apart}
        for look, (label, results) in enumerate(variants.items()):
            curve(left, self._budgets, [each.blunders for each in results.values()], look, label)
            curve(right, self._budgets, [each.score for each in results.values()], look, None)
        left.axhline(self._matrix.blunders.value, color=INK, ls=":", lw=1, label="Q-matrix")
        right.axhline(self._matrix.score.value, color=INK, ls=":", lw=1)
        perfect = references()["minimax"].expected_score
        right.axhline(perfect, color=GREY, ls="-.", lw=1, label="minimax")
        blunder_axis(left)
        right.set_ylabel("Exact score against random play")
        for axes in (left, right):
            count_axis(axes, "Playouts for each move")
        figure.legend(loc="outside lower center", ncols=4, columnspacing=1.2)
        return figure

    def explain_plot(self) -> str:
        """What the curves of blunders show."""
        first, last = self._budgets[0], self._budgets[-1]
        clean = self._from_which({n: g.blunders.high == 0 for n, g in self._merged.items()})
        text = (
            f"With symmetric moves merged, {count(first, 'playout')} give "
            f"{rate(self._merged[first].blunders.value)} blunders in {PER:,} positions. "
        )
        if clean:
            text += f"At {clean:,}{' and above' * (clean < last)}, no seed blunders anywhere."
        else:
            text += f"At {last:,}, there are still {rate(self._merged[last].blunders.value)}."
        verdicts = [
            versus(self._merged[n].blunders, self._apart[n].blunders, "fewer", "level", "more")
            for n in self._budgets
        ]
        fewer, more = (verdicts.count(word) or "none" for word in ("fewer", "more"))
        return (
            f"{text} Merging clearly lowers the rate at {fewer} of the {len(verdicts)} budgets, "
            f"and clearly raises it at {more}."
        )

    def verdict(self) -> str:
        """Search against the matrix."""
        matrix, seeds, most = self._matrix, len(self._seeds), self._budgets[-1]
        best = self._merged[most]
        scores = versus(
            best.score, matrix.score, "clearly below", "not clearly different from", "clearly above"
        )
        errs = versus(best.blunders, matrix.blunders, "less often", "about as often", "more often")
        text = (
            f"With {most:,} playouts a move, UCT scores {best.score.value:.4f} against a random "
            f"opponent, {scores} the Q-matrix's {matrix.score.value:.4f}. Over all positions it "
            f"blunders {errs}: {rate(best.blunders.value)} times in {PER:,}, against "
            f"{rate(matrix.blunders.value)}. "
        )
        safe = self._from_which({n: g.unbeatable == seeds for n, g in self._merged.items()})
        text += f"The matrix is unbeatable on {matrix.unbeatable} of {seeds} seeds. "
        if not safe:
            return f"{text}UCT is so on {best.unbeatable} at that budget."
        each = safe * self._merged[safe].moves
        return (
            f"{text}UCT is so on all of them from {safe:,} playouts, at which it simulates about "
            f"{_roughly(each):,} games for each that it plays. So the matrix's "
            f"{self._games:,} training games would last it for about "
            f"{count(_roughly(self._games / each), 'real game')}."
        )

    def summary(self) -> str:
        most, matrix = self._budgets[-1], self._matrix
        best = self._merged[most]
        errs = f"blunders in {best.blunders.value / PER:.3%} of them"
        return (
            f"The Q-matrix blunders in {matrix.blunders.value / PER:.2%} of all positions; with "
            f"{most:,} playouts a move, search {errs if best.blunders.value else 'never does'}. "
            f"Against a random opponent, search scores {best.score.value:.4f}, and the "
            f"matrix {matrix.score.value:.4f}."
        )

    def _from_which(self, holds: dict[int, bool]) -> int | None:
        """The least budget from which something holds at all the larger ones."""
        return next((n for n in holds if all(holds[m] for m in holds if m >= n)), None)


def _roughly(number: float) -> int:
    return round(float(f"{number:.2g}"))


def _graded(players: list[Player]) -> Graded:
    policies = [policy_of(player) for player in players]
    grades = [grade_policy(policy) for policy in policies]
    wrong = [(policy * ~optimal_moves()).sum() / unfinished().sum() for policy in policies]
    return Graded(
        mean(PER * np.array(wrong)),
        mean(np.array([grade.expected_score for grade in grades])),
        sum(grade.unbeatable for grade in grades),
        float(np.mean([turn_chances(policy).sum() for policy in policies])),
    )
