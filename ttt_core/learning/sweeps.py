"""Many training runs at once, on all cores."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from tqdm import tqdm

from ttt_core.errors import InputError
from ttt_core.learning.settings import Settings
from ttt_core.learning.training import learn

MOST_RUNS = 100_000
MOST_ROWS = 20_000_000  # about 1 GB of history


def sweep(
    settings: Settings, seeds: Iterable[int] | None = None, **values: Iterable[Any]
) -> pd.DataFrame:
    """Train on every combination of the given values and seeds, and stack the histories.

    For example, `sweep(Settings(), seeds=range(100), learning_rate=[0.1, 0.4])`. The result has a
    column for each swept field and one for the seed, which is the settings' own unless given.
    """
    if not isinstance(settings, Settings):
        raise InputError(f"sweep takes a Settings first, not {type(settings).__name__}.")
    if "seed" in values:
        raise InputError("Give a sweep its seeds as seeds=, such as seeds=range(100).")
    Settings.check_keys(values)
    axes = {name: _listed(name, options) for name, options in values.items()}
    axes["seed"] = _listed("seeds", [settings.seed] if seeds is None else seeds)
    if math.prod(map(len, axes.values())) > MOST_RUNS:
        raise InputError(f"A sweep may have at most {MOST_RUNS:,} runs.")
    runs = [
        replace(settings, **dict(zip(axes, combination, strict=True)))
        for combination in itertools.product(*axes.values())
    ]
    result = pd.concat(histories(runs), ignore_index=True)
    rows = [run.epochs + 1 for run in runs]
    for column, name in enumerate(axes):
        result.insert(column, name, np.repeat([getattr(run, name) for run in runs], rows))
    return result


def histories(runs: Sequence[Settings]) -> list[pd.DataFrame]:
    """Each run's history, in order. Threads suffice, as the compiled loops release the GIL."""
    if (rows := sum(run.epochs + 1 for run in runs)) > MOST_ROWS:
        raise InputError(
            f"These runs would record {rows:,} epochs, and the limit is {MOST_ROWS:,}. "
            "Use fewer seeds, or fewer and longer epochs."
        )
    brake = _Brake()
    parallel = Parallel(n_jobs=-1, prefer="threads", return_as="generator")
    try:
        results = parallel(delayed(_history)(run, brake) for run in runs)
        return list(tqdm(results, total=len(runs), unit=" runs", delay=0.5, leave=False))
    finally:
        brake.pulled = True


@dataclass
class _Brake:
    """Stops the runs that are under way after Ctrl-C or an error, which threads don't hear."""

    pulled: bool = False

    def check(self, _games: int) -> None:
        if self.pulled:
            raise InterruptedError


def _history(settings: Settings, brake: _Brake) -> pd.DataFrame:
    return learn(settings, on_progress=brake.check)[1]


def _listed(name: str, options: Iterable[Any]) -> list[Any]:
    if isinstance(options, str) or not isinstance(options, Iterable):
        raise InputError(f"{name} must be a list or range of values to try, not {options!r}.")
    if not (listed := list(itertools.islice(options, MOST_RUNS + 1))):
        raise InputError(f"{name} is empty, so there is nothing to train.")
    return listed
