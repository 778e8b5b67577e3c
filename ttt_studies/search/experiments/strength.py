"""UCT on 3×3: its blunders in all positions, and its strength and cost beside the Q-matrix."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure

from ttt_core.game.judge import references
from ttt_core.learning.settings import Settings
from ttt_core.learning.training import train
from ttt_core.support.errors import expect
from ttt_lab.notebook.seeds import over_seeds
from ttt_lab.notebook.verdicts import BELOW, LOWER
from ttt_lab.plots.bands import count_axis, curve
from ttt_lab.plots.style import GREY, INK, in_our_style, new_figure
from ttt_lab.support.estimates import Estimate
from ttt_lab.support.wording import count, roughly
from ttt_studies.search.experiments import common
from ttt_studies.search.experiments.common import PER, checked, rate, seeds_of
from ttt_studies.search.experiments.exams import exam_3x3
from ttt_studies.search.searcher import Searcher
from ttt_studies.search.settings import SearchStudy

BUDGETS = (3, 10, 30, 100, 300, 1000)


class Graded(NamedTuple):
    blunders: Estimate
    score: Estimate
    unbeatable: int  # seeds
    moves: float  # that it makes in a game against a random opponent
    in_reach: float  # its blunders where its own play can lead


ByBudget = Mapping[int, Graded]


class Strength:
    """Searchers on each budget, and Q-matrices trained with `training`, on the same seeds."""

    def __init__(self, settings: SearchStudy, training: Settings) -> None:
        expect(training, Settings, "training must be a ttt.Settings")
        self._seeds, self._games = seeds_of(checked(settings)), training.games
        self._budgets = [*(n for n in BUDGETS if n < settings.playouts), settings.playouts]
        self._matrix = _graded({0: training}, self._seeds)[0]
        base = Searcher(exploration=settings.exploration)
        merged = {n: replace(base, playouts=n) for n in self._budgets}
        apart = {n: replace(searcher, symmetry=False) for n, searcher in merged.items()}
        self._merged, self._apart = _graded(merged, self._seeds), _graded(apart, self._seeds)

    def table(self) -> pd.DataFrame:
        shown = [n for n in self._budgets if n not in (3, 30, 300) or n == self._budgets[-1]]
        rows = [("Q-matrix", self._matrix, self._games, "game")]
        rows += [("UCT", self._merged[n], n, "playout") for n in shown]
        return pd.DataFrame(
            {
                "Player": f"{name}, {count(cost, unit)}",
                "Exact score": graded.score.formatted("{:.4f}".format),
                "Unbeatable": f"{graded.unbeatable} of {len(self._seeds)}",
                "Blunders": graded.blunders.formatted(rate),
            }
            for name, graded, cost, unit in rows
        )

    @in_our_style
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
        common.blunder_axis(left)
        right.set_ylabel("Exact score against random play")
        for axes in (left, right):
            count_axis(axes, "Playouts for each move")
        figure.legend(loc="outside lower center", ncols=4, columnspacing=1.2)
        return figure

    def explain(self) -> str:
        return explanation(self._merged, self._apart)

    def verdict(self) -> str:
        return verdict(self._matrix, self._merged, len(self._seeds), self._games)

    def summary(self) -> str:
        return summary(self._matrix, self._merged)


def explanation(merged: ByBudget, apart: ByBudget) -> str:
    """What the curves of blunders show."""
    first, last = min(merged), max(merged)
    clean = _from_which({n: g.blunders.high == 0 for n, g in merged.items()})
    text = (
        f"With symmetric moves merged, {count(first, 'playout')} give "
        f"{rate(merged[first].blunders.value)} blunders per {PER:,} positions. "
    )
    if clean:
        text += f"With {clean:,} playouts{' or more' * (clean < last)}, no seed blunders at all."
    else:
        text += f"With {last:,} playouts, {rate(merged[last].blunders.value)} remain."
    verdicts = [
        merged[n].blunders.versus(
            apart[n].blunders, "fewer", "level", "more", comparisons=len(merged)
        )
        for n in merged
    ]
    if set(verdicts) == {"level"}:
        return f"{text} At no budget can these runs tell whether merging changes that rate."
    fewer, more = (verdicts.count(word) or "none" for word in ("fewer", "more"))
    return (
        f"{text} Merging clearly lowers the rate at {fewer} of the {len(verdicts)} budgets, "
        f"and clearly raises it at {more}."
    )


def verdict(matrix: Graded, merged: ByBudget, seeds: int, games: int) -> str:
    """Search against the matrix."""
    best = merged[most := max(merged)]
    scores = best.score.versus(matrix.score, *BELOW)
    errs = best.blunders.versus(matrix.blunders, *LOWER)
    text = (
        f"With {most:,} playouts a move, UCT scores {best.score.value:.4f} against a random "
        f"opponent, {scores} the Q-matrix's {matrix.score.value:.4f}. Over all positions, its "
        f"blunder rate is {errs}: {rate(best.blunders.value)} per {PER:,}, against "
        f"{rate(matrix.blunders.value)}. Where their own play can lead, the rates are "
        f"{rate(best.in_reach)} and {rate(matrix.in_reach)}. "
        f"The matrix is unbeatable on {matrix.unbeatable} of "
        f"{seeds} seeds"
    )
    if not (safe := _from_which({n: g.unbeatable == seeds for n, g in merged.items()})):
        return f"{text}, and UCT on {best.unbeatable}. **So this budget is too small to rely on.**"
    each = roughly(safe * merged[safe].moves)
    return (
        f"{text}, and UCT on all of them from {safe:,} playouts. **So search can do without "
        "learning, but it has to work anew in every game.** At that budget one real game "
        f"takes about {each:,} playouts, and "
        f"{count(roughly(games / each), 'real game')} cost as many simulated games as "
        "all the matrix's training."
    )


def summary(matrix: Graded, merged: ByBudget) -> str:
    best = merged[most := max(merged)]
    return (
        f"The Q-matrix blunders in {_percent(matrix.in_reach)} of the positions that its own play "
        f"can lead to, and in {_percent(matrix.blunders.value)} of all. With {most:,} simulated "
        f"games for each move, search does so in {_percent(best.in_reach)} and "
        f"{_percent(best.blunders.value)}. Against a random opponent, "
        f"search scores {best.score.value:.4f}, and the matrix {matrix.score.value:.4f}."
    )


def _from_which(holds: dict[int, bool]) -> int | None:
    """The least budget from which something holds at all the larger ones."""
    return next((n for n in holds if all(holds[m] for m in holds if m >= n)), None)


def _percent(blunders: float) -> str:
    return f"{100 * blunders / PER:.2g}%" if blunders else "none"


def _graded(setups: Mapping[int, Settings | Searcher], seeds: list[int]) -> dict[int, Graded]:
    runs = over_seeds(_grade, {str(n): each for n, each in setups.items()}, seeds, workers="serial")
    graded = {}
    for n in setups:
        names = ("anywhere", "score", "unbeatable", "moves", "in reach")
        blunders, score, safe, moves, near = (runs.estimate(str(n), name) for name in names)
        graded[n] = Graded(blunders, score, round(safe.value * len(seeds)), moves.value, near.value)
    return graded


def _grade(setup: Settings | Searcher, seed: int) -> dict[str, float]:
    setup = replace(setup, seed=seed)
    return exam_3x3(train(setup).agent if isinstance(setup, Settings) else setup)
