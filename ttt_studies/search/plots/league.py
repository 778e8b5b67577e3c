"""Figures of who is stronger: ratings, votes and evaluation curves."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ttt_core.support.errors import expect
from ttt_lab.plots.bands import curve
from ttt_lab.plots.style import BLUE, GREY, in_our_style, new_figure
from ttt_lab.support.errors import check_labelled
from ttt_lab.support.estimates import Estimate
from ttt_lab.support.wording import signed
from ttt_studies.search import ratings
from ttt_studies.search.measures.faults import EvaluationCurve
from ttt_studies.search.measures.round_robin import RoundRobin, elo
from ttt_studies.search.measures.testbed import PER

VOTE_LOOKS, LONE_LOOK = (0, 1, 2, 4, 5), 3  # so that a lone searcher looks the same in each panel


@in_our_style
def plot_ratings(league: RoundRobin) -> Figure:
    """Left: the ratings. Right: each pair's score, against the curve that the model expects."""
    expect(league, RoundRobin, "Give the result of round_robin")
    figure = new_figure(2.6)
    left, right = figure.subplots(1, 2, width_ratios=[1.2, 1])
    left.axvline(0, color=GREY, linewidth=0.6)
    for row, name in enumerate(league.ranking):
        _draw_rating(left, row, league.rating(name))
    left.set_yticks(range(len(league.names)), league.ranking)
    left.set(xlabel="Rating", ylim=(len(league.names) - 0.5, -0.5))
    left.grid(axis="y", color="#e6e6e6", linewidth=0.6)
    leads = np.array([league.lead(*pair).value for pair in league.pairs])
    scale = np.linspace(0, max([100, *leads[np.isfinite(leads)]]), 50)
    right.plot(scale, 100 * ratings.expected_scores(scale)[:, 0], color=GREY, linewidth=1)
    right.plot(leads, [100 * league.score(*pair) for pair in league.pairs], "o", ms=3.5, mfc="none")
    right.set(xlabel="Lead in rating", ylabel="Score in the pair's games (%)")
    return figure


@in_our_style
def plot_votes(
    budgets: Sequence[int], panels: Mapping[str, Mapping[str, Sequence[Estimate]]]
) -> Figure:
    """A panel of blunder rates for each title. Its last line is the lone searcher's."""
    check_labelled(panels, Mapping)
    figure = new_figure(3.3)
    row = figure.subplots(1, len(panels), squeeze=False)[0]
    for axes, (title, lines) in zip(row, panels.items(), strict=True):
        *votes, lone = lines
        for number, label in enumerate(votes):
            curve(axes, budgets, lines[label], VOTE_LOOKS[number % len(VOTE_LOOKS)], label)
        curve(axes, budgets, lines[lone], LONE_LOOK, lone)
        axes.set(title=title, xlabel="Voters, or their budget", xticks=budgets, ylim=(0, None))
        axes.set_ylabel(f"Blunders in {PER:,} positions")
        columns = 2 if len(lines) > 2 else 1
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.24), ncols=columns)
    return figure


@in_our_style
def plot_evaluation_curves(
    title: str, whole: EvaluationCurve, blind: Mapping[str, EvaluationCurve]
) -> Figure:
    """A row for each feature, split by it: the whole evaluation, and one that is blind to it."""
    expect(whole, EvaluationCurve, "Give an EvaluationCurve")
    check_labelled(blind, EvaluationCurve)
    figure = new_figure(2.15 * len(blind))
    rows = figure.subplots(len(blind), 2, sharey=True, squeeze=False)
    for (left, right), feature in zip(rows, blind, strict=True):
        _draw_subsets(left, whole, feature)
        _draw_subsets(right, blind[feature], feature)
        left.set(title=title, ylabel="Share of the points won")
        left.yaxis.set_major_formatter(PercentFormatter(1))
        left.legend(loc="lower right", fontsize=9, borderaxespad=0.2, labelspacing=0.3)
        right.set_title(f"The same, blind to {feature}")
    return figure


def _draw_rating(axes: Axes, row: int, rating: Estimate) -> None:
    """A point with its interval; or words, if either is not finite."""
    value, low, high = rating
    if np.isfinite(rating).all():
        arms = [[max(0, value - low)], [max(0, high - value)]]
        axes.errorbar(value, row, xerr=arms, color=BLUE, marker="o", ms=3.5, capsize=2.5, lw=1)
    else:
        across = axes.get_yaxis_transform()
        axes.text(
            0.5, row, rating.formatted(elo), ha="center", va="center", transform=across, size=9
        )


def _draw_subsets(axes: Axes, evaluation: EvaluationCurve, feature: str) -> None:
    median = evaluation.medians[feature]
    fewer = f"at most {median}" if median else "no"
    curve(axes, *evaluation.points(feature, None), 3, "all positions")
    curve(axes, *evaluation.points(feature, 0), 0, f"{fewer} {feature}")
    curve(axes, *evaluation.points(feature, 1), 1, f"{median + 1} or more")
    axes.xaxis.set_major_formatter(lambda value, _: signed(value))
    axes.set(xlabel="Evaluation", ylim=(-0.03, 1.03))
