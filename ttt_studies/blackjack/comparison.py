"""`over_seeds` for blackjack. Each set-up is held against the best strategy for its own rules."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ttt_lab.notebook.seeds import Comparison, over_seeds
from ttt_lab.notebook.verdicts import Measure, standings
from ttt_lab.support.errors import check_labelled
from ttt_lab.support.seeds import STUDY_SEEDS, seeds_from
from ttt_lab.support.wording import decimals
from ttt_studies.blackjack.judge import best_grade
from ttt_studies.blackjack.plots import PER, cost, plot_shortfalls
from ttt_studies.blackjack.settings import BlackjackSettings
from ttt_studies.blackjack.training import train

POINTS = 25  # on a curve
_return = partial(Measure, format=partial(decimals, places=4))
MEASURES = {
    "shortfall": Measure("shortfall", format=cost, more_is_better=False),
    "wins": Measure("expected_wins", noun="the share of wins", format="{:.2%}".format),
    "return": _return("expected_return"),
    "training return": _return("paid", heading="Return in training", noun="the return in training"),
}


class Strategies(Comparison):
    usual = ("shortfall", "training return")

    def plot(self) -> Figure:  # type: ignore[override]
        curves = {
            label: (runs[0]["games"].tolist(), self.curve(label, "shortfall"))
            for label, runs in self._histories.items()
        }
        return plot_shortfalls(curves)

    def against(self, baseline: str, measure: str = "shortfall") -> str:  # type: ignore[override]
        """Sentences on how the others stand to one of the set-ups."""
        self.histories(baseline)
        return standings(*self._result(measure), str(baseline))


def compare(setups: Mapping[str, BlackjackSettings], seeds: int) -> Strategies:
    """Train each labelled set-up on this many seeds, counting up from its own."""
    check_labelled(setups, BlackjackSettings)
    seeds = STUDY_SEEDS.check("seeds", seeds)
    histories = {str(label): _runs(settings, seeds) for label, settings in setups.items()}
    numbers = {str(label): seeds_from(settings.seed, seeds) for label, settings in setups.items()}
    return Strategies(histories, numbers, MEASURES)


@lru_cache(maxsize=32)  # the settings of the file are the baseline of every comparison
def _runs(settings: BlackjackSettings, seeds: int) -> list[pd.DataFrame]:
    return over_seeds(_history, {"": settings}, seeds, workers="threads").histories("")


def _history(settings: BlackjackSettings, seed: int) -> pd.DataFrame:
    """The epochs that a curve shows, each with what all the run's training hands paid."""
    epochs = np.unique(np.geomspace(1, max(1, settings.epochs), POINTS).round().astype(int))
    history, best = train(replace(settings, seed=seed)).history, best_grade(settings)
    return history.assign(
        shortfall=PER * (best.expected_return - history["expected_return"]).round(12) + 0.0,
        paid=history["training_return" if settings.epochs else "expected_return"].mean(),
    ).iloc[epochs.clip(max=settings.epochs)]
