"""Proof-number search against alpha-beta: do they agree with the solver, and at what cost?"""

import math
from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from ttt_core.support.arrays import Floats
from ttt_core.support.parallel import in_parallel
from ttt_lab.plots.bands import count_axis
from ttt_lab.plots.style import COLOURS, GREY, MARKERS, in_our_style, new_figure
from ttt_lab.support.estimates import Estimate, median
from ttt_lab.support.wording import count, grouped, listed
from ttt_studies.search.batches import random_positions
from ttt_studies.search.engine import Integers, Rules, rules_of
from ttt_studies.search.experiments import common
from ttt_studies.search.experiments.common import DRAWN, RULES, WON
from ttt_studies.search.lookahead import prove_bits
from ttt_studies.search.prover import TooHard
from ttt_studies.search.settings import SearchStudy
from ttt_studies.search.solver import exact_values

LIMIT = 100_000  # nodes
VALUE, NODES = 0, 1
METHODS = {
    "df-pn": ("df-pn", True),
    "Alpha-beta": ("alpha-beta", True),
    "With no table": ("alpha-beta", False),
}
KINDS = {  # the board's side, the marks on it, and its true value if that can be known
    "drawn 4×4": (4, DRAWN, 0),
    "won 4×4": (4, WON, 1),
    "random 5×5": (5, range(8, 9), None),
    "random 6×6": (6, range(6, 7), None),
}


class Proofs:
    """Each method on four kinds of position, and on many more that the solver can check."""

    def __init__(self, settings: SearchStudy) -> None:
        size, rng = common.checked(settings).proofs, common.stream(settings.seed, "proofs")
        self._found: dict[str, Floats] = {}  # [position, method, VALUE or NODES]
        for kind, (side, marks, value) in KINDS.items():
            rules = rules_of(side, side, 4)
            self._found[kind] = _attempt_all(
                rules, common.quiet_positions(rules, size, marks, rng, value)
            )
        sample = random_positions(RULES, rng.integers(5, 15, 25 * size), rng)
        self._truth = np.nanmax(exact_values(RULES, sample), axis=1)
        self._answers = _attempt_all(RULES, sample)[..., VALUE]

    def table(self) -> pd.DataFrame:
        """The median numbers of nodes, and the shares of the positions that were settled."""
        return pd.DataFrame(
            {"Positions": kind}
            | {name: _cell(found[:, method, NODES]) for method, name in enumerate(METHODS)}
            | {"Ratio": ratio(found).formatted(_two_digits)}
            for kind, found in self._found.items()
        )

    @in_our_style
    def plot(self) -> Figure:
        figure = new_figure(3.1, 5.2)
        axes, beyond = figure.add_subplot(), 3 * LIMIT
        axes.plot([0.7, LIMIT], [0.7, LIMIT], color=GREY, linewidth=0.7)
        for line in (axes.axhline, axes.axvline):
            line(1.5 * LIMIT, color=GREY, linewidth=0.7, linestyle=":")
        for look, (kind, found) in enumerate(self._found.items()):
            ours, theirs = np.minimum(found[:, :2, NODES], beyond).T
            style = {"color": COLOURS[look], "marker": MARKERS[look], "ms": 4, "mew": 0.8}
            axes.plot(theirs, ours, linestyle="", mfc="none", label=kind, **style)  # type: ignore[arg-type]
        count_axis(axes, "Nodes for alpha-beta with a table")
        ticks, labels = [1, 100, 10_000, beyond], ["1", "100", "10,000", "gave up"]
        axes.set(yscale="log", ylabel="Nodes for df-pn", aspect="equal")
        axes.set(xlim=(0.6, 2 * beyond), ylim=(0.6, 2 * beyond))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_ticks(ticks, labels)
            axis.set_minor_locator(NullLocator())
        figure.legend(loc="outside right center", handletextpad=0.2)
        return figure

    def explain(self) -> str:
        return (
            "We count a node each time that a method opens a position to try its moves, and give "
            f"up after {LIMIT:,}. We take drawn 4×4 positions with {DRAWN[0]} to {DRAWN[-1]} "
            f"marks, won ones with {WON[0]} or {WON[-1]}, and positions beyond the solver: 5×5 "
            "with 8 marks and 6×6 with 6, also with $k = 4$. None is decided within two plies."
        )

    def verdict(self) -> str:
        unsolved = [self._found[kind] for kind, (_, _, value) in KINDS.items() if value is None]
        return verdict(self._answers, self._truth, np.concatenate(unsolved)[:, :2, VALUE])

    def summary(self) -> str:
        return summary({kind: ratio(found) for kind, found in self._found.items()})


def verdict(answers: Floats, truth: Floats, larger: Floats) -> str:
    """Whether `answers[position, method]` were right; `larger` has those beyond the solver."""
    answered = ~np.isnan(answers)
    wrong = int((answered & (answers != truth[:, None])).sum())
    won, drawn, lost = ((truth == value).sum() for value in (1, 0, -1))
    both = larger[~np.isnan(larger).any(axis=1)]
    return (
        f"As a check, on {len(truth):,} random 4×4 positions ({won:,} won, {drawn:,} "
        f"drawn and {lost:,} lost for the player to move), the methods gave "
        f"{answered.sum():,} answers within the limit, and "
        f"**{f'{wrong:,}' if wrong else 'none'} of them differed from the solver's**. On the "
        f"larger boards, df-pn and alpha-beta both settled {count(len(both), 'position')}, "
        f"and agreed on {(both[:, 0] == both[:, 1]).sum():,}."
    )


def summary(ratios: Mapping[str, Estimate]) -> str:
    """Which is cheaper, by the median of the two methods' ratios on the same positions."""
    phrases = (
        "df-pn needs clearly more nodes than alpha-beta",
        "these runs cannot tell which method needs fewer nodes",
        "df-pn needs clearly fewer nodes than alpha-beta",
    )
    groups = grouped(
        (ratio.versus(1, *phrases, comparisons=len(ratios)), kind) for kind, ratio in ratios.items()
    )
    found = " ".join(f"On {listed(kinds)} positions, {how}." for how, kinds in groups.items())
    return (
        f"{found} That goes by the median of the positions' own ratios, which can be far from the "
        "ratio of two medians. The counts flatter df-pn, whose nodes each take more work."
    )


def _attempt_all(rules: Rules, batch: Integers) -> Floats:
    """Each method's value and nodes; NaN and infinity where it went past the limit."""

    def attempt(bits: list[int]) -> list[tuple[float, float]]:
        found = [(math.nan, math.inf)] * len(METHODS)
        for n, (method, table) in enumerate(METHODS.values()):
            with suppress(TooHard):
                proof = prove_bits(rules, bits[0], bits[1], method, table, LIMIT)
                if proof.nodes <= LIMIT:
                    found[n] = (proof.value, proof.nodes)
        return found

    return np.array(in_parallel(attempt, batch.tolist(), "proofs"))


def ratio(found: Floats) -> Estimate:
    """Alpha-beta's nodes over df-pn's. A search that gave up counts as if it had just finished."""
    ours, theirs = np.minimum(found[:, :2, NODES], LIMIT).T
    return median(theirs / ours)


def _two_digits(value: float) -> str:
    return f"{value:,.{2 if value < 1 else 1 if value < 10 else 0}f}"


def _cell(nodes: Floats) -> str:
    middle = np.median(nodes)
    spelled = f"{middle:,.0f}" if np.isfinite(middle) else f"> {LIMIT:,}"
    return f"{spelled} ({np.isfinite(nodes).mean():.0%})"
