"""Set-ups compared over several seeds, each against the best strategy for its own rules."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ttt_core.support.arrays import Floats
from ttt_core.support.errors import InputError, check_labelled, suggestion
from ttt_core.support.estimates import Estimate, mean
from ttt_core.support.parallel import Progress, in_parallel
from ttt_core.support.rules import STUDY_SEEDS
from ttt_core.support.streams import seeds_from
from ttt_core.support.wording import listed, signed
from ttt_studies.blackjack.judge import best_grade
from ttt_studies.blackjack.plots import PER, cost, plot_shortfalls
from ttt_studies.blackjack.settings import BlackjackSettings
from ttt_studies.blackjack.training import learn

POINTS = 25  # on a curve


class Outcome(NamedTuple):
    hands: list[int]
    shortfalls: list[Estimate]  # after each of those
    measures: dict[str, Estimate]


MEASURES = {  # heading, and how to spell it
    "shortfall": ("Shortfall", cost),
    "wins": ("Wins", "{:.2%}".format),
    "return": ("Return", lambda value: signed(round(value, 4), ".4f")),
    "training return": ("Return in training", lambda value: signed(round(value, 4), ".4f")),
}


class Comparison:
    """Train each labelled set-up on this many seeds, counting up from its own."""

    def __init__(self, setups: Mapping[str, BlackjackSettings], seeds: int) -> None:
        check_labelled(setups, BlackjackSettings)
        seeds = STUDY_SEEDS.check("seeds", seeds)
        self._outcomes = {str(label): _outcome(each, seeds) for label, each in setups.items()}

    def table(self, *measures: str) -> pd.DataFrame:
        """A row per set-up, with each estimate's 95% interval in brackets."""
        columns = {"Set-up": list(self._outcomes)}
        for measure in measures or ("shortfall", "training return"):
            estimates = self._estimates(measure).values()
            heading, spell = MEASURES[measure]
            columns[heading] = [estimate.spelled(spell) for estimate in estimates]
        return pd.DataFrame(columns)

    def plot(self) -> Figure:
        return plot_shortfalls({k: (v.hands, v.shortfalls) for k, v in self._outcomes.items()})

    def against(self, baseline: str, measure: str = "shortfall") -> str:
        """Sentences on how the others stand to one of the set-ups."""
        estimates = self._estimates(measure)
        if baseline not in estimates:
            raise InputError(f"No set-up is called {baseline}. {suggestion(baseline, estimates)}")
        heading, spell = MEASURES[measure]
        base = estimates.pop(baseline)
        groups: dict[str, list[str]] = {}
        for label, estimate in estimates.items():
            phrase = estimate.versus(
                base, "clearly lower", "not clearly different", "clearly higher"
            )
            if spell(estimate.value) == spell(base.value):
                phrase = "not clearly different"
            groups.setdefault(phrase, []).append(f"{label} ({spell(estimate.value)})")
        noun = "share of wins" if measure == "wins" else heading.lower()
        others = "".join(f" It is {how} with {listed(labels)}." for how, labels in groups.items())
        return f"With {baseline}, the {noun} is {spell(base.value)}.{others}"

    def _estimates(self, measure: str) -> dict[str, Estimate]:
        if measure not in MEASURES:
            raise InputError(
                f"There is no measure called {measure}. {suggestion(measure, MEASURES)}"
            )
        return {label: outcome.measures[measure] for label, outcome in self._outcomes.items()}


@lru_cache(maxsize=32)  # the settings of the file are the baseline of every comparison
def _outcome(settings: BlackjackSettings, seeds: int) -> Outcome:
    epochs = np.unique(np.geomspace(1, max(1, settings.epochs), POINTS).round().astype(int))
    epochs, best = epochs.clip(max=settings.epochs), best_grade(settings).expected_return

    def measured(seed: int, on_progress: Progress) -> tuple[Floats, dict[str, float]]:
        history = learn(replace(settings, seed=seed), on_progress).history
        curve = PER * (best - history["expected_return"].to_numpy()[epochs]).round(12) + 0.0
        paid = history["training_return" if settings.epochs else "expected_return"].mean()
        wins, final = history[["expected_wins", "expected_return"]].iloc[-1]
        return curve, {
            "shortfall": curve[-1],
            "wins": wins,
            "return": final,
            "training return": paid,
        }

    runs = in_parallel(measured, seeds_from(settings.seed, seeds), "runs")
    return Outcome(
        (epochs * settings.episodes_per_epoch).tolist(),
        [mean(column) for column in np.array([curve for curve, _ in runs]).T],
        {name: mean(np.array([found[name] for _, found in runs])) for name in MEASURES},
    )
