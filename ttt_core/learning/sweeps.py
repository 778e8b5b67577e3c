"""Many training runs at once, on all cores."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cache
from inspect import signature
from typing import TYPE_CHECKING, Any

from ttt_core.game.board import Game
from ttt_core.learning.agent import Agent, load_agent
from ttt_core.learning.history import Columns
from ttt_core.learning.learner_source import class_of, name_of
from ttt_core.learning.network_settings import AnySettings, NetworkSettings
from ttt_core.learning.q_network import train_network
from ttt_core.learning.training import self_contained, train_compiled, train_user_learner
from ttt_core.support.errors import InputError, expect
from ttt_core.support.parallel import Workers, in_parallel
from ttt_core.support.ranges import MAX_RUNS, check_size
from ttt_core.support.threads import silently

if TYPE_CHECKING:
    import pandas as pd

MIN_UPDATES_FOR_PROCESSES = 20_000  # with fewer, starting them costs more than they save


def sweep(
    settings: AnySettings, seeds: Iterable[int] | None = None, **values: Iterable[Any]
) -> "pd.DataFrame":
    """Train on every combination of the given values and seeds, and stack the histories.

    For example, `sweep(Settings(), seeds=range(100), learning_rate=[0.1, 0.4])`. The result has a
    column for each swept field or option, and for the seed: the settings' own unless given.
    """
    import pandas as pd  # late, as in `as_frame`

    expect(settings, AnySettings, "sweep takes a Settings or NetworkSettings first")
    if "seed" in values:
        raise InputError("Give a sweep its seeds as seeds=, such as seeds=range(100).")
    options = _options_among(values, settings)
    settings.check_keys({name: 0 for name in values if name not in options})
    axes = {name: _as_list(name, each) for name, each in values.items()}
    axes["seed"] = _as_list("seeds", [settings.seed] if seeds is None else seeds)
    if (total := math.prod(map(len, axes.values()))) > MAX_RUNS:
        raise InputError(f"A sweep may have at most {MAX_RUNS:,} runs.")
    lengths = [
        replace(settings, epochs=n).epochs + 1 for n in axes.get("epochs", [settings.epochs])
    ]
    check_size(total // len(lengths) * sum(lengths))
    changes = (dict(zip(axes, each, strict=True)) for each in itertools.product(*axes.values()))
    runs = [_changed(settings, change, options) for change in changes]
    jobs = all_self_contained(runs)
    histories = in_parallel(history_of, jobs, "runs", workers_for(jobs))
    result = pd.concat(map(pd.DataFrame, histories), ignore_index=True)
    rows = [run.epochs + 1 for run in runs]
    for column, name in enumerate(axes):
        swept = pd.Series([_value(run, name, options) for run in runs])  # a tuple stays one value
        result.insert(column, name, swept.repeat(rows).to_numpy())
    return result


def history_of(settings: AnySettings) -> Columns:
    """Train, and return the history's columns. Workers are quicker and smaller without pandas."""
    if settings.learner:
        with silently():
            return train_user_learner(settings)[1]
    if isinstance(settings, NetworkSettings):
        return {str(name): x.to_numpy() for name, x in train_network(settings).history.items()}
    return train_compiled(settings)[1]


def all_self_contained(runs: Sequence[AnySettings]) -> list[AnySettings]:
    """The runs with all that they need, so that they work anywhere and ignore later edits."""
    load = cache(load_agent)  # an agent's file may hold a whole game, so the runs share one copy
    return [self_contained(run, load) for run in runs]


def workers_for(runs: Sequence[AnySettings]) -> Workers:
    """Choose threads, processes or neither.

    The matrix's compiled loops release the GIL. A network's many small NumPy calls don't, and nor
    does a user's learner.
    """
    if own := [run for run in runs if run.learner]:
        return "processes" if all(map(_is_all_named, own)) else "fresh"
    updates = sum(run.updates for run in runs if isinstance(run, NetworkSettings))
    if not updates:
        return "threads"
    return "processes" if len(runs) > 1 and updates > MIN_UPDATES_FOR_PROCESSES else "serial"


def _is_all_named(run: AnySettings) -> bool:
    """Whether its code comes from files, and none of it from the caller's own process."""
    parts = (run.learner, run.game, run.opponent)
    return all(isinstance(part, str | Agent) for part in parts)


def _options_among(names: Iterable[str], settings: AnySettings) -> set[str]:
    """The names that are keyword arguments of the learner, and not fields of the settings."""
    if not settings.learner:
        return set()
    if both := set(names) & set(settings.options) & set(vars(settings)):
        raise InputError(f"{min(both)} is both a setting and an option. Sweep options=[{{…}}, …].")
    taken = list(signature(class_of(settings.learner)).parameters.values())[2:]
    keywords = [each.name for each in taken]
    if any(each.kind == each.VAR_KEYWORD for each in taken):  # all but a setting that is misspelled
        keywords += [name for name in names if not get_close_matches(name, vars(settings), 1, 0.85)]
    return set(names) & {*settings.options, *keywords} - set(vars(settings))


def _changed(settings: Any, change: dict[str, Any], options: set[str]) -> Any:
    keywords = {name: change.pop(name) for name in sorted(options)}
    if keywords:
        change["options"] = {**change.get("options", settings.options), **keywords}
    return replace(settings, **change)


def _value(run: Any, name: str, options: set[str]) -> object:
    if name in options:
        return run.options[name]
    value = getattr(run, name)
    if name == "learner":
        return name_of(value)
    return value.name if isinstance(value, Game) else value


def _as_list(name: str, options: Iterable[Any]) -> list[Any]:
    if isinstance(options, str) or not isinstance(options, Iterable):
        raise InputError(f"{name} must be a list or range of values to try, not {options!r}.")
    if not (listed := list(itertools.islice(options, MAX_RUNS + 1))):
        raise InputError(f"{name} is empty, so there is nothing to train.")
    return listed
