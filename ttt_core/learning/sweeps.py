"""Many training runs at once, on all cores."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from ttt_core.learning.network_settings import AnySettings, NetworkSettings
from ttt_core.learning.q_network import train_network
from ttt_core.learning.training import learn
from ttt_core.support.errors import InputError, expect
from ttt_core.support.parallel import Workers, in_parallel
from ttt_core.support.ranges import MOST_RUNS, check_size

WORTH_PROCESSES = 6_000  # this many updates take about as long as starting them


def sweep(
    settings: AnySettings, seeds: Iterable[int] | None = None, **values: Iterable[Any]
) -> pd.DataFrame:
    """Train on every combination of the given values and seeds, and stack the histories.

    For example, `sweep(Settings(), seeds=range(100), learning_rate=[0.1, 0.4])`. The result has a
    column for each swept field and one for the seed, which is the settings' own unless given.
    """
    expect(settings, AnySettings, "sweep takes a Settings or NetworkSettings first")
    if "seed" in values:
        raise InputError("Give a sweep its seeds as seeds=, such as seeds=range(100).")
    settings.check_keys(values)
    axes = {name: _listed(name, options) for name, options in values.items()}
    axes["seed"] = _listed("seeds", [settings.seed] if seeds is None else seeds)
    if (total := math.prod(map(len, axes.values()))) > MOST_RUNS:
        raise InputError(f"A sweep may have at most {MOST_RUNS:,} runs.")
    lengths = [
        replace(settings, epochs=n).epochs + 1 for n in axes.get("epochs", [settings.epochs])
    ]
    check_size(total // len(lengths) * sum(lengths))
    changes = (dict(zip(axes, each, strict=True)) for each in itertools.product(*axes.values()))
    runs = [replace(settings, **change) for change in changes]
    result = pd.concat(in_parallel(history_of, runs, "runs", workers_for(runs)), ignore_index=True)
    rows = [run.epochs + 1 for run in runs]
    for column, name in enumerate(axes):
        swept = pd.Series([getattr(run, name) for run in runs])  # which leaves a tuple whole
        result.insert(column, name, swept.repeat(rows).to_numpy())
    return result


def history_of(settings: AnySettings, seed: int | None = None) -> pd.DataFrame:
    settings = settings if seed is None else replace(settings, seed=seed)
    if isinstance(settings, NetworkSettings):
        return train_network(settings).history
    return learn(settings)[1]


def workers_for(runs: Sequence[AnySettings]) -> Workers:
    """The matrix's compiled loops release the GIL. A network's many small NumPy calls don't."""
    updates = sum(run.updates for run in runs if isinstance(run, NetworkSettings))
    return "processes" if len(runs) > 1 and updates > WORTH_PROCESSES else "threads"


def _listed(name: str, options: Iterable[Any]) -> list[Any]:
    if isinstance(options, str) or not isinstance(options, Iterable):
        raise InputError(f"{name} must be a list or range of values to try, not {options!r}.")
    if not (listed := list(itertools.islice(options, MOST_RUNS + 1))):
        raise InputError(f"{name} is empty, so there is nothing to train.")
    return listed
