"""`compare`: matrices and networks over seeds, with the report's measures and figures."""

import math
from collections.abc import Mapping
from functools import partial

from matplotlib.figure import Figure

from ttt_core.learning.network_settings import AnySettings, NetworkSettings
from ttt_core.learning.settings import Settings
from ttt_core.support.errors import InputError
from ttt_core.support.ranges import check_size
from ttt_lab.notebook.measures import GOAL, jitter, running, speed
from ttt_lab.notebook.runs import histories
from ttt_lab.notebook.seeds import SMOOTH, Comparison
from ttt_lab.notebook.verdicts import Measure
from ttt_lab.plots import comparisons
from ttt_lab.support.errors import check_labelled
from ttt_lab.support.estimates import Estimate
from ttt_lab.support.seeds import SEEDS, seeds_from
from ttt_lab.support.wording import decimals


class _Speed(Measure):
    never = f"In no case do more than half of the runs reach a score of {GOAL}."
    infinite = "more than were played"


def _games(games: float) -> str:
    return f"{round(games, -1):,.0f}" if math.isfinite(games) else "not reached"


_score = partial(Measure, format="{:.4f}".format)
_excess = partial(Measure, format=partial(decimals, places=3), more_is_better=False)
MEASURES = {
    "speed": _Speed(
        speed,
        heading=f"Games to reach {GOAL}",
        noun=f"the number of games needed to score {GOAL}",
        format=_games,
        more_is_better=False,
        average="median",
    ),
    "score": _score("expected_score", heading="Final exact score", noun="the final score"),
    "unbeatable": Measure(
        "unbeatable", noun="the share of unbeatable agents", format="{:.0%}".format, average="share"
    ),
    "jitter": _score(jitter, more_is_better=False),
    "running score": _score(running),
    "overestimate": _excess(
        partial(running, column="overestimate"),
        heading="Running overestimate",
        noun="the running overestimate",
    ),
    "final overestimate": _excess("overestimate"),
}


class Learners(Comparison):
    """docs/comparing.md describes the measures."""

    usual = ("speed", "score", "unbeatable")

    def plot(self, measure: str = "score", *, smooth: int = 1) -> Figure:  # type: ignore[override]
        """The mean curves of the "score" or the "overestimate", over `smooth` epochs at a time."""
        if measure not in ("score", "overestimate"):
            raise InputError(f'There are curves of "score" and "overestimate", not {measure!r}.')
        self._result(measure)
        draw = comparisons.plot_curves if measure == "score" else comparisons.plot_overestimates
        column = "expected_score" if measure == "score" else measure
        curves = {label: self._stacked(label, column) for label in self._histories}
        return draw(curves, SMOOTH.check("smooth", smooth))

    def _result(self, name: str) -> tuple[dict[str, Estimate], Measure]:
        networks = all("overestimate" in runs[0] for runs in self._histories.values())
        if name in ("overestimate", "final overestimate") and not networks:
            raise InputError(f"Only networks have the measure {name}.")
        return super()._result(name)


def compare(setups: Mapping[str, AnySettings], seeds: int) -> Learners:
    """Train each labelled set-up on this many seeds, counting up from its own."""
    check_labelled(setups, Settings, NetworkSettings)
    seeds = SEEDS.check("seeds", seeds)
    for settings in setups.values():
        check_size(seeds * (settings.epochs + 1))
    labels = [str(label) for label in setups]
    found = histories(list(setups.values()), seeds)
    numbers = [seeds_from(settings.seed, seeds) for settings in setups.values()]
    return Learners(
        dict(zip(labels, found, strict=True)), dict(zip(labels, numbers, strict=True)), MEASURES
    )


def plot_measures(groups: Mapping[str, Learners]) -> Figure:
    """Speed, score and share unbeatable, for labelled comparisons of the same set-ups."""
    if not isinstance(groups, Mapping) or {type(each) for each in groups.values()} != {Learners}:
        raise InputError('Give a dictionary such as {"my label": a result of nb.compare}.')
    results: dict[str, dict[str, comparisons.Outcome]] = {group: {} for group in groups}
    for group, each in groups.items():
        for label, runs in each._histories.items():
            estimates = {name: each.estimate(label, name) for name in each.usual}
            results[group][label] = runs[0]["games"].iloc[-1], estimates
    headings = {name: each._measures[name].heading for name in each.usual}
    return comparisons.plot_measures(results, headings)
