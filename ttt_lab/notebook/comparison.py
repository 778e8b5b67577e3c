"""Set-ups compared over many seeds, and the verdicts that the results support."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple, cast

import pandas as pd
from matplotlib.figure import Figure

from ttt_core.learning.measures import GOAL, Outcome, measure
from ttt_core.learning.network_settings import AnySettings, NetworkSettings
from ttt_core.learning.settings import Settings
from ttt_core.learning.sweeps import histories
from ttt_core.support.arrays import Floats
from ttt_core.support.errors import InputError, check_labelled, suggestion
from ttt_core.support.estimates import Estimate
from ttt_core.support.rules import SEEDS, whole
from ttt_core.support.wording import listed, signed
from ttt_lab.plots import comparisons


class Wording(NamedTuple):
    heading: str
    noun: str
    spell: Callable[[float], str]
    more_is_better: bool


def _signed(value: float) -> str:
    return signed(round(value, 3), ".3f")


MEASURES = {
    "speed": Wording(
        f"Games to reach {GOAL}",
        f"the number of games needed to score {GOAL}",
        lambda games: f"{round(games, -1):,.0f}" if math.isfinite(games) else "not reached",
        False,
    ),
    "score": Wording("Final exact score", "the final score", "{:.4f}".format, True),
    "unbeatable": Wording("Unbeatable", "the share of unbeatable agents", "{:.0%}".format, True),
    "jitter": Wording("Jitter", "the jitter", "{:.4f}".format, False),
    "running score": Wording("Running score", "the running score", "{:.4f}".format, True),
    "overestimate": Wording("Running overestimate", "the running overestimate", _signed, False),
    "final overestimate": Wording("Final overestimate", "the final overestimate", _signed, False),
}
NEVER = f"In no case do more than half of the runs reach a score of {GOAL}."
USUAL = ("speed", "score", "unbeatable")


@dataclass(frozen=True, repr=False)
class Comparison:
    """docs/api.md describes the measures."""

    _outcomes: dict[str, Outcome]

    def table(self, *measures: str, heading: str = "Set-up") -> pd.DataFrame:
        """A row per set-up, with each estimate's 95% interval in brackets."""
        table = {heading: list(self._outcomes)}
        for name in measures or USUAL:
            table[_wording(name).heading] = [
                _with_interval(estimate, name) for estimate in self._estimates(name).values()
            ]
        return pd.DataFrame(table)

    def plot(self, measure: str = "score", *, smooth: int = 1) -> Figure:
        """The mean curves of the "score" or the "overestimate", over `smooth` epochs at a time."""
        if not whole(1, 10**6).accepts(smooth):
            raise InputError(f"smooth must be a number of epochs, not {smooth!r}.")
        if measure == "score":
            return comparisons.plot_curves(self._outcomes, int(smooth))
        if measure != "overestimate":
            raise InputError(f'There are curves of "score" and "overestimate", not {measure!r}.')
        self._estimates(measure)
        curves = {label: outcome.overestimates for label, outcome in self._outcomes.items()}
        return comparisons.plot_overestimates(cast(dict[str, Floats], curves), int(smooth))

    def value(self, label: str, measure: str) -> str:
        """One estimate, spelled as in the table."""
        return _wording(measure).spell(self._estimate(label, measure).value)

    def ranking(self, measure: str, *, brief: bool = False) -> str:
        """A sentence on the best set-up and those it clearly beats; if brief, only the worst."""
        _, noun, spell, more_is_better = _wording(measure)
        estimates = self._estimates(measure)
        order = sorted(estimates, key=lambda label: estimates[label].value, reverse=more_is_better)
        best = estimates[order[0]]
        leaders = [label for label in order if estimates[label].value == best.value]
        behind = [
            label
            for label in order
            if all(self._differ(leader, label, measure) for leader in leaders)
        ]
        if math.isinf(best.value):
            return NEVER
        if not behind:
            first, last = spell(best.value), spell(estimates[order[-1]].value)
            spread = f"{first} throughout" if first == last else f"from {first} to {last}"
            return f"There is no clear difference in {noun} ({spread})."
        close = [label for label in order if label not in leaders + behind]
        if brief:
            behind, close = behind[-1:], []
        return (
            f"{noun.capitalize()} is {'highest' if more_is_better else 'lowest'} with "
            f"{listed(leaders)} ({spell(best.value)}) and clearly "
            f"{'lower' if more_is_better else 'higher'} with {self._quote(behind, measure)}"
            + (
                f"; the gap to {self._quote(close, measure)} may be due to chance."
                if close
                else "."
            )
        )

    def against(self, baseline: str, *measures: str) -> str:
        """Sentences on every clear difference from one of the set-ups."""
        sentences, level = [], []
        for name in measures or USUAL:
            _, noun, spell, _ = _wording(name)
            changes = [
                f"{direction} with {self._quote(labels, name)}"
                for direction in ("higher", "lower")
                if (labels := self.clearly(direction, name, than=baseline))
            ]
            if changes:
                value = self._estimate(baseline, name).value
                base = spell(value) if math.isfinite(value) else "more than were played"
                sentences.append(
                    f"{noun.capitalize()} is {base} with {baseline}; it is clearly "
                    f"{', and '.join(changes)}."
                )
            elif all(math.isinf(estimate.value) for estimate in self._estimates(name).values()):
                sentences.append(NEVER)
            else:
                level.append(noun)
        if level:
            sentences.append(f"There is no clear difference in {listed(level, 'or')}.")
        return " ".join(sentences)

    def clearly(self, direction: str, measure: str, *, than: str) -> list[str]:
        """The set-ups whose interval lies wholly "higher" or "lower" than that of `than`."""
        if direction not in ("higher", "lower"):
            raise InputError(f'The direction is "higher" or "lower", not {direction!r}.')
        base = self._estimate(than, measure)
        return [
            label
            for label, estimate in self._estimates(measure).items()
            if self._differ(label, than, measure)
            and (estimate.value > base.value) == (direction == "higher")
        ]

    def _differ(self, one: str, other: str, measure: str) -> bool:
        """A difference too small to show in print is none."""
        apart = self._estimate(one, measure).clearly_differs(self._estimate(other, measure))
        return apart and self.value(one, measure) != self.value(other, measure)

    def _estimate(self, label: str, measure: str) -> Estimate:
        if (label := str(label)) not in self._outcomes:
            raise InputError(f"No set-up is called {label}. {suggestion(label, self._outcomes)}")
        return self._estimates(measure)[label]

    def _estimates(self, measure: str) -> dict[str, Estimate]:
        _wording(measure)
        if any(measure not in outcome.measures for outcome in self._outcomes.values()):
            raise InputError(f"Only networks have the measure {measure}.")
        return {label: outcome.measures[measure] for label, outcome in self._outcomes.items()}

    def _quote(self, labels: list[str], measure: str) -> str:
        return listed([f"{label} ({self.value(label, measure)})" for label in labels])

    def __repr__(self) -> str:
        return self.table().to_string(index=False)


def compare(setups: Mapping[str, AnySettings], seeds: int) -> Comparison:
    """Train each labelled set-up on this many seeds, counting up from its own."""
    check_labelled(setups, Settings, NetworkSettings)
    seeds = SEEDS.check("seeds", seeds)
    return Comparison({str(label): _outcome(settings, seeds) for label, settings in setups.items()})


@lru_cache(maxsize=32)  # Part 1's set-up is the baseline of most comparisons
def _outcome(settings: AnySettings, seeds: int) -> Outcome:
    return measure(histories([replace(settings, seed=settings.seed + n) for n in range(seeds)]))


def plot_measures(groups: Mapping[str, Comparison]) -> Figure:
    """Speed, score and share unbeatable, for labelled comparisons of the same set-ups."""
    check_labelled(groups, Comparison)
    headings = {name: MEASURES[name].heading for name in USUAL}
    return comparisons.plot_measures({k: v._outcomes for k, v in groups.items()}, headings)


def _wording(measure: str) -> Wording:
    if measure not in MEASURES:
        raise InputError(f"There is no measure called {measure}. {suggestion(measure, MEASURES)}")
    return MEASURES[measure]


def _with_interval(estimate: Estimate, measure: str) -> str:
    value, low, high = map(MEASURES[measure].spell, estimate)
    if math.isinf(estimate.low):
        return value
    dash = " to " if MEASURES[measure].spell is _signed else "–"
    return f"{value} ({low}{dash}{high})" if math.isfinite(estimate.high) else f"{value} (≥ {low})"
