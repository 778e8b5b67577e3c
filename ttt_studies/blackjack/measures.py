"""Ready for `over_seeds`: a training run, and measures against the best strategy for its rules."""

from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
import pandas as pd

from ttt_lab.notebook.verdicts import Measure
from ttt_lab.support.wording import decimals
from ttt_studies.blackjack.judge import best_grade
from ttt_studies.blackjack.plots import PER, cost
from ttt_studies.blackjack.settings import BlackjackSettings
from ttt_studies.blackjack.training import checked, train

POINTS = 25  # on a curve
_four_places = partial(decimals, places=4)
MEASURES = {
    "shortfall": Measure("shortfall", format=cost, more_is_better=False),
    "wins": Measure("expected_wins", noun="the share of wins", format="{:.2%}".format),
    "return": Measure("expected_return", format=_four_places),
    "training return": Measure(
        "paid", heading="Return in training", noun="the return in training", format=_four_places
    ),
}


def history(settings: BlackjackSettings, seed: int) -> pd.DataFrame:
    """Train with this seed, and give the epochs that a logarithmic curve shows.

    Each has its `shortfall`, and in `paid` the mean return of all the run's training hands.
    """
    return _history(replace(checked(settings), seed=seed)).copy()


@lru_cache(maxsize=1000)  # one set-up is the baseline of several comparisons
def _history(settings: BlackjackSettings) -> pd.DataFrame:
    whole = train(settings).history
    gap = best_grade(settings).expected_return - whole["expected_return"]
    whole["shortfall"] = PER * gap.round(12) + 0.0  # adding 0.0 turns −0.0 into 0.0
    whole["paid"] = whole["training_return" if settings.epochs else "expected_return"].mean()
    epochs = np.unique(np.geomspace(1, max(1, settings.epochs), POINTS).round().astype(int))
    return whole.iloc[epochs.clip(max=settings.epochs)]
