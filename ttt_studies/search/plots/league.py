"""Figures of who is stronger: ratings, votes and evaluation curves."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ttt_core.support.errors import expect
from ttt_lab.plots.style import BLUE, COLOURS, GREY, in_our_style, new_figure
from ttt_lab.support.errors import check_labelled
from ttt_lab.support.estimates import Estimate
from ttt_lab.support.wording import signed
from ttt_studies.search import ratings
from ttt_studies.search.measures.faults import EvaluationCurve
from ttt_studies.search.measures.round_robin import RoundRobin, elo
from ttt_studies.search.measures.search_curves import SearchCurve
from ttt_studies.search.measures.testbed import PER
from ttt_studies.search.plots.lines import line_with_bars

VOTE_LOOKS, LONE_LOOK = (0, 1, 2, 4, 5), 3  # so that a lone searcher looks the same in each panel


@in_our_style
def plot_ratings(league: RoundRobin) -> Figure:
    """Left: the ratings. Right: each pair's score, against the curve that the model expects."""
    expect(league, RoundRobin, "Give the result of round_robin")
    figure = new_figure(2.2)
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
    figure = new_figure(3.0)
    row = figure.subplots(1, len(panels), squeeze=False)[0]
    for axes, (title, lines) in zip(row, panels.items(), strict=True):
        *votes, lone = lines
        for number, label in enumerate(votes):
            line_with_bars(axes, budgets, lines[label], VOTE_LOOKS[number % len(VOTE_LOOKS)], label)
        line_with_bars(axes, budgets, lines[lone], LONE_LOOK, lone)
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
    figure = new_figure(2.9 * len(blind))
    grid = figure.subplots(
        2 * len(blind), 2, sharey="row", squeeze=False, height_ratios=[3, 1] * len(blind)
    )
    for above, below, feature in zip(grid[::2], grid[1::2], blind, strict=True):
        for top, bottom, evaluation in zip(above, below, (whole, blind[feature]), strict=True):
            _draw_subsets(top, evaluation, feature)
            _draw_sizes(bottom, evaluation, feature)
            top.sharex(bottom)
            top.tick_params(labelbottom=False)
        above[0].set(title=title, ylabel="Points won")
        above[0].legend(loc="lower right", fontsize=9, borderaxespad=0.2, labelspacing=0.3)
        above[1].set_title(f"The same, blind to {feature}")
        below[0].set_ylabel("Positions")
    return figure


@in_our_style
def plot_search_curves(
    by_uct: Mapping[str, SearchCurve], by_alpha_beta: Mapping[str, SearchCurve]
) -> Figure:
    """A column for each method. Above: the recorded results. Below: those of perfect play."""
    check_labelled(by_uct, SearchCurve)
    check_labelled(by_alpha_beta, SearchCurve)
    figure = new_figure(4.4)
    grid = figure.subplots(2, 2, sharex="col", sharey=True)
    judges = {"games": "Points won in the games", "solver": "Points with perfect play"}
    for (left, right), (judge, label) in zip(grid, judges.items(), strict=True):
        left.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
        for look, (name, search) in enumerate(by_uct.items()):
            line_with_bars(left, *search.points(judge), look, name)
        _draw_alpha_beta(right, {name: x.points(judge) for name, x in by_alpha_beta.items()})
        left.set(ylabel=label, ylim=(-0.04, 1.04))
        left.yaxis.set_major_formatter(PercentFormatter(1))
    for top, title in zip(grid[0], ("UCT", "Alpha-beta"), strict=True):
        top.set_title(title)
        top.legend(loc="lower right", fontsize=9, borderaxespad=0.2, labelspacing=0.3)
    grid[1, 0].set_xlabel("Mean score of its best move")
    grid[1, 1].set_xlabel("Value of its best move")
    return figure


def _draw_alpha_beta(axes: Axes, lines: Mapping[str, tuple[list[float], list[Estimate]]]) -> None:
    """What a search has decided, at ±∞, is drawn at the two ends of the axis."""
    finite = [x for values, _ in lines.values() for x in values if np.isfinite(x)]
    low, high = min([-1, *finite]), max([1, *finite])
    lost, won = low - (high - low) / 5, high + (high - low) / 5
    for look, (name, (values, shares)) in enumerate(lines.items()):
        line_with_bars(axes, np.clip(values, lost, won).tolist(), shares, look, name)
    ticks = [x for x in MaxNLocator(5).tick_values(low, high) if low <= x <= high]
    axes.set_xticks([lost, *ticks, won], ["lost", *map(signed, ticks), "won"])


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
    names = f"{fewer} {feature}", f"{median + 1} or more"
    totals = evaluation.sizes(feature)[1].sum(axis=1)
    line_with_bars(axes, *evaluation.points(feature, None), 3, "all positions")
    for subset, (name, total) in enumerate(zip(names, totals, strict=True)):
        line_with_bars(axes, *evaluation.points(feature, subset), subset, f"{name} ({total:.0f}%)")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_ylim(-0.04, 1.04)


def _draw_sizes(axes: Axes, evaluation: EvaluationCurve, feature: str) -> None:
    """A bar for each bin, in which the second subset stands on the first."""
    centres, (fewer, more) = evaluation.sizes(feature)
    axes.vlines(centres, 0, fewer, color=COLOURS[0], linewidth=1.2)
    axes.vlines(centres, fewer, fewer + more, color=COLOURS[1], linewidth=3)
    axes.xaxis.set_major_formatter(lambda value, _: signed(value))
    axes.yaxis.set_major_formatter(PercentFormatter(decimals=0))
    axes.set_xlabel("Evaluation")
