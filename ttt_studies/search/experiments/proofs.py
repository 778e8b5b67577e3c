"""Proof-number search against alpha-beta: do they agree with the solver, and at what cost?"""

import math
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from ttt_core.game.positions import Floats
from ttt_core.learning.measures import Estimate, median
from ttt_core.learning.study_settings import SearchStudy
from ttt_core.plots.style import COLOURS, GREY, MARKERS, new_figure
from ttt_core.wording import count, listed
from ttt_studies.search.batches import in_parallel, random_positions
from ttt_studies.search.engine import Rules, rules_of
from ttt_studies.search.experiments.common import RULES, checked, quiet_positions, stream, versus
from ttt_studies.search.lookahead import METHODS, TooHard, prove_bits
from ttt_studies.search.plots.charts import count_axis
from ttt_studies.search.solver import exact_values

LIMIT = 100_000  # nodes
VALUE, NODES = 0, 1


class Proofs:
    """Each method on four kinds of position, and on many more that the solver can check."""

    def __init__(self, settings: SearchStudy) -> None:
        size, rng = checked(settings).proofs, stream(settings.seed, "proofs")
        kinds = {
            "4×4, drawn": (RULES, quiet_positions(size, False, rng)),
            "4×4, won": (RULES, quiet_positions(size, True, rng)),
        }
        for side, marks in ((5, 8), (6, 6)):
            rules = rules_of(side, side, 4)
            kinds[f"{side}×{side}, {marks} marks"] = (
                rules,
                random_positions(rules, np.full(size, marks), rng),
            )
        self._found: dict[str, Floats] = {  # [position, method, VALUE or NODES]
            kind: np.array(in_parallel(partial(_attempts, rules), batch.tolist()))
            for kind, (rules, batch) in kinds.items()
        }
        sample = random_positions(RULES, rng.integers(5, 15, 25 * size), rng)
        checks = np.array([_attempts(RULES, bits) for bits in sample.tolist()])
        known = np.concatenate(
            [*(batch for rules, batch in kinds.values() if rules is RULES), sample]
        )
        values = np.concatenate([*list(self._found.values())[:2], checks])[..., VALUE]
        self._truth = np.nanmax(exact_values(RULES, known), axis=1)
        self._answers = values

    def table(self) -> pd.DataFrame:
        """The median numbers of nodes, and the shares of the positions that were settled."""
        columns = ("df-pn", "Alpha-beta", "Alpha-beta, no table")
        return pd.DataFrame(
            {"Positions": kind}
            | {name: _cell(found[:, method, NODES]) for method, name in enumerate(columns)}
            for kind, found in self._found.items()
        )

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

    def method(self) -> str:
        return (
            "We count a node each time that a method opens a position to try its moves, and give "
            f"up after {LIMIT:,}. All methods see a win in one move without searching. The drawn "
            "and won 4×4 positions have 4 to 8 marks, and no such win. The larger boards, also "
            "with $k = 4$, are beyond the solver."
        )

    def verdict(self) -> str:
        """Whether the answers were right."""
        answered = ~np.isnan(self._answers)
        wrong = int((answered & (self._answers != self._truth[:, None])).sum())
        won, drawn, lost = ((self._truth == value).sum() for value in (1, 0, -1))
        larger = np.concatenate(list(self._found.values())[2:])[:, :2, VALUE]
        both = larger[~np.isnan(larger).any(axis=1)]
        return (
            f"On {len(self._truth):,} random 4×4 positions ({won:,} won, {drawn:,} drawn and "
            f"{lost:,} lost for the player to move), the three methods gave {answered.sum():,} "
            f"answers within the limit, and **{f'{wrong:,}' if wrong else 'none'} of them "
            f"differed from the solver's**. On the larger boards, df-pn and alpha-beta both "
            f"settled {count(len(both), 'position')}, and agreed on "
            f"{(both[:, 0] == both[:, 1]).sum():,}."
        )

    def summary(self) -> str:
        """Which is cheaper, by the median of the two methods' ratios on the same positions."""
        groups: dict[str, list[str]] = {}
        for kind, found in self._found.items():
            ours, theirs = np.minimum(found[:, :2, NODES], LIMIT).T
            phrase = versus(
                median(ours / theirs),
                Estimate(1, 1, 1),
                "df-pn needs clearly fewer nodes than alpha-beta",
                "neither df-pn nor alpha-beta needs clearly fewer nodes",
                "df-pn needs clearly more nodes than alpha-beta",
            )
            board, detail = kind.split(", ")
            groups.setdefault(phrase, []).append(board if "marks" in kind else f"{detail} {board}")
        return " ".join(f"On {listed(kinds)} positions, {how}." for how, kinds in groups.items())


def _attempts(rules: Rules, bits: list[int]) -> list[tuple[float, float]]:
    """Each method's value and nodes; NaN and infinity if it went past the limit."""
    found = []
    for method in METHODS:
        try:
            proof = prove_bits(rules, bits[0], bits[1], method, LIMIT)
        except TooHard:
            proof = None
        in_time = proof and proof.nodes <= LIMIT
        found.append((proof.value, proof.nodes) if proof and in_time else (math.nan, math.inf))
    return found


def _cell(nodes: Floats) -> str:
    middle = np.median(nodes)
    spelled = f"{middle:,.0f}" if np.isfinite(middle) else f"> {LIMIT:,}"
    return f"{spelled} ({np.isfinite(nodes).mean():.0%})"
