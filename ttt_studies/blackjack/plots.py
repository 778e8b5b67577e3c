"""The figures of the blackjack study."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from ttt_core.support.arrays import Floats
from ttt_core.support.errors import expect
from ttt_lab.notebook.seeds import Comparison
from ttt_lab.plots.bands import curve, rate_axis
from ttt_lab.plots.style import BLUE, INK, ORANGE, in_our_style, new_figure
from ttt_lab.support.errors import check_labelled
from ttt_lab.support.estimates import Estimate
from ttt_studies.blackjack.exact import mistake_costs
from ttt_studies.blackjack.judge import Player, best_grade, grade, hit_chances, solve
from ttt_studies.blackjack.policy import Strategy
from ttt_studies.blackjack.rules import BUST, PLAYABLE, rules_of, total_of
from ttt_studies.blackjack.settings import BlackjackSettings
from ttt_studies.blackjack.training import BlackjackRun, checked

PER = 100_000  # costs are stakes lost in this many hands
NEGLIGIBLE = 1e-9  # a cost that is only rounding
COLUMNS = [*range(1, 10), 0]  # the dealer's cards as charts have them, with the ace last
CARD_NAMES = ["A", *map(str, range(2, 11))]
LOOKS = {0.0: ("S", "#fbe3cf"), 1.0: ("H", "#9cc7e4")}  # by chance of hitting
DOTS = 400  # sampled results on a curve, at most


def cost(value: float) -> str:
    """Stakes per PER hands, which print as 0 only if they are."""
    if 0 < value < 0.05:
        return "<0.1"
    return f"{value:.1f}" if 0 < value < 10 else f"{value:,.0f}"


def plot_learning(run: BlackjackRun) -> Figure:
    """The exact return above; below, the exact chance of a win over the sampled share."""
    expect(run, BlackjackRun, "plot_learning takes a run of blackjack.train")
    history, best = run.history.iloc[1:], best_grade(run.settings)
    figure = new_figure(3.7)
    above, below = figure.subplots(2, 1, sharex=True)
    above.plot(history["games"], history["expected_return"], color=BLUE, label="Exact")
    above.axhline(best.expected_return, color=INK, ls="--", lw=0.7, label="Optimal strategy")
    above.set_ylabel("Return per hand")
    some = history.iloc[np.unique(np.geomspace(1, len(history) + 1, DOTS).astype(int))[:-1] - 1]
    tests = f"{run.settings.test_games:,} test hands"
    below.plot(some["games"], some["test_wins"], ".", color="#a5a5a5", ms=3, label=tests)
    below.plot(some["games"], some["training_wins"], color=ORANGE, lw=0.7, label="Training hands")
    below.plot(history["games"], history["expected_wins"], color=BLUE)
    below.axhline(best.win, color=INK, ls="--", lw=0.7)
    below.set_ylabel("Hands won")
    below.yaxis.set_major_formatter(ticker.PercentFormatter(1, decimals=0))
    _hands_axis(below, run.settings.episodes_per_epoch, run.settings.games)
    figure.legend(loc="outside lower center", ncols=4, columnspacing=1.4)
    figure.align_ylabels()
    return figure


@in_our_style
def plot_shortfalls(runs: Comparison) -> Figure:
    """Each set-up's mean shortfall during training. The lines lie too close together for bands."""
    expect(runs, Comparison, "plot_shortfalls takes the result of nb.over_seeds")
    figure = new_figure(3.02 if len(runs.labels) > 3 else 2.8)  # room for a second row of legend
    axes, all_hands = figure.add_subplot(), []
    for look, label in enumerate(runs.labels):
        hands = runs.histories(label)[0]["games"].tolist()
        means = [each.value for each in runs.curve(label, "shortfall")]
        _line(axes, hands, means, look, label)
        all_hands += hands
    rate_axis(axes, f"Shortfall in {PER:,} hands")
    _hands_axis(axes, min(all_hands), max(all_hands))
    figure.legend(loc="outside lower center", ncols=3)
    return figure


@in_our_style
def plot_dealers(settings: BlackjackSettings) -> Figure:
    """Against each rule for the dealer: its own best strategy, and the one for the usual rule."""
    usual, natural = checked(settings).dealer_stands, settings.natural_wins
    totals, figure = range(12, 22), new_figure(2.5, 5.2)
    axes = figure.add_subplot()
    axes.axhline(0, color=INK, linewidth=0.6)
    for look, label in enumerate(("Best for each rule", f"Best for {usual}, unchanged")):
        grades = [grade(solve(usual if look else n), n, natural_wins=natural) for n in totals]
        _line(axes, totals, [each.expected_return for each in grades], look, label)
    axes.set(xlabel="The dealer stands on", ylabel="Return per hand", xticks=totals)
    axes.legend()
    return figure


@in_our_style
def draw_strategies(policies: Mapping[str, Player], settings: BlackjackSettings) -> Figure:
    """The optimal chart for these rules, and beside it others with the cost of each difference."""
    check_labelled(policies, Strategy, Callable)  # type: ignore[arg-type]
    rules = rules_of(checked(settings).dealer_stands, settings.natural_wins)
    charts = [("Optimal", solve(rules.dealer_stands)), *policies.items()]
    figure = new_figure(5.2)
    panels = figure.subplots(1, len(charts), sharey=True)
    for axes, (title, policy) in zip(panels, charts, strict=True):
        hits = hit_chances(policy)
        _draw_chart(axes, hits, PER * mistake_costs(rules, hits))
        axes.set_title(str(title), pad=3)
    names = [f"{'soft' if hand > BUST else 'hard'} {total_of(hand)}" for hand in PLAYABLE]
    panels[0].set_yticks([_row(hand) + 0.5 for hand in PLAYABLE], names, size=8.5)
    keys = [Patch(color=LOOKS[1][1], label="H: hit"), Patch(color=LOOKS[0][1], label="S: stand")]
    keys += [Patch(color=INK, label=f"The wrong choice, and its cost in {PER:,} hands")]
    figure.legend(handles=keys, loc="outside lower center", ncols=3)
    return figure


def _line(axes: Axes, x: Sequence[float], values: list[float], look: int, label: str) -> None:
    curve(axes, x, [Estimate(value, value, value) for value in values], look, label)


def _draw_chart(axes: Axes, hits: Floats, costs: Floats) -> None:
    for hand in PLAYABLE:
        for column, card in enumerate(COLUMNS):
            (text, fill), ink, size = LOOKS.get(hits[hand, card], ("?", "white")), INK, 8.0
            if (lost := costs[hand, card]) > NEGLIGIBLE:
                text, fill, ink = f"{lost:.0f}" if lost >= 0.5 else "<1", INK, "white"
                size = 7.5 if len(text) < 3 else 6.0
            axes.add_patch(Rectangle((column, _row(hand)), 1, 1, fc=fill, ec="white", lw=0.6))
            place = (column + 0.5, _row(hand) + 0.5)
            axes.text(*place, text, color=ink, size=size, ha="center", va="center_baseline")
    axes.set(xlim=(0, 10), ylim=(_row(PLAYABLE[-1]) + 1, 0), xlabel="The dealer shows")
    axes.set_xticks(np.arange(10) + 0.5, [CARD_NAMES[card] for card in COLUMNS], size=8.5)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _row(hand: int) -> float:
    gap = 0.5 if hand > BUST else 0  # between the hard hands and the soft ones
    return PLAYABLE.index(hand) + gap


def _hands_axis(axes: Axes, first: int, last: int) -> None:
    first, last = max(1, first), max(1, first, last)
    axes.set_xlim(first / 1.15, last * 1.15)
    axes.set(xscale="log" if last >= 20 * first else "linear", xlabel="Training hands")
    axes.xaxis.set_major_formatter(ticker.EngFormatter(sep=""))
    axes.xaxis.set_minor_locator(ticker.NullLocator())
