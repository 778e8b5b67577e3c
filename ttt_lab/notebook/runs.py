"""Training runs for notebooks. They are kept on disk, so each cell can ask for what it needs."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from os import PathLike
from typing import TypeVar

import numpy as np
import pandas as pd
from joblib import cpu_count

from ttt_core.learning import training
from ttt_core.learning.agent import Agent
from ttt_core.learning.history import Columns
from ttt_core.learning.learner_source import hash_of
from ttt_core.learning.network_settings import ONLY_TIC_TAC_TOE, AnySettings, NetworkSettings
from ttt_core.learning.q_network import train_network
from ttt_core.learning.settings import Settings, game_of, with_sources
from ttt_core.learning.sweeps import all_self_contained, history_of, workers_for
from ttt_core.learning.training import Run
from ttt_core.support.errors import InputError, expect
from ttt_core.support.parallel import in_parallel
from ttt_core.support.threads import silently
from ttt_lab import result_cache, settings_file
from ttt_lab.support.project import project_or_here
from ttt_lab.support.seeds import seeds_from

Kind = TypeVar("Kind", bound=AnySettings)
COMPARED = ("games", "expected_score", "sound", "unbeatable", "overestimate")  # the kept columns


def load_file(path: str | PathLike[str] | None = None) -> settings_file.SettingsFile:
    """Every table of a settings file, checked; by default that of the notebook's project."""
    if path is None:
        return settings_file.settings_in(project_or_here())
    return settings_file.load_file(path)


def part1() -> Run[Settings]:
    """The run of [training] in settings.toml, which Part 1 describes."""
    return train(load_file().training)


def part3() -> Run[NetworkSettings]:
    """The run of [network] in settings.toml, which Part 3 describes."""
    if not (network := load_file().network).can_play:
        raise InputError(f"This project has no Part 3. {ONLY_TIC_TAC_TOE}")
    return train(network)


@silently()
def train(settings: Kind) -> Run[Kind]:
    """Train a matrix or a network, unless that run is kept. Each call gives a copy of its own."""
    expect(settings, AnySettings, "train takes a Settings or NetworkSettings")
    fixed = with_sources(settings)  # so that the run and its name come from the same text
    name = result_cache.key_for("run", fixed)
    with result_cache.claimed(name):
        if not (arrays := result_cache.load(name)):
            run = training.train(fixed) if isinstance(fixed, Settings) else train_network(fixed)
            arrays = {"q": run.agent._q, "history": run.history.to_records(index=False)}
            if run.agent._weights is not None:
                arrays["weights"] = run.agent._weights
            result_cache.save(name, arrays)
    source_hash = hash_of(fixed.learner) if fixed.learner else ""
    agent = Agent(game_of(fixed), arrays["q"], settings, arrays.get("weights"), source_hash)
    return Run(settings, agent, pd.DataFrame(arrays["history"]))


def histories(setups: Sequence[AnySettings], seeds: int) -> list[list[pd.DataFrame]]:
    """Each set-up's histories on so many seeds, counting up from its own."""
    found = []
    # Set-ups share a batch of workers, unless one needs threads and the next processes.
    for _, group in groupby(map(with_sources, setups), lambda each: workers_for([each] * seeds)):
        batch = list(group)
        names = [result_cache.key_for("histories", _barely_tested(setup)) for setup in batch]
        with result_cache.claimed(*names):
            found += _kept_or_trained(batch, names, seeds)
    return [list(map(pd.DataFrame, runs)) for runs in found]


def _kept_or_trained(
    setups: Sequence[AnySettings], names: Sequence[str | None], seeds: int
) -> list[list[Columns]]:
    found = [
        _kept_histories(name, seeds) or _kept_run(setup)
        for name, setup in zip(names, setups, strict=True)
    ]
    missing = {
        n: seeds_from(setup.seed, seeds)[len(found[n]) :]
        for n, setup in enumerate(setups)
        if len(found[n]) < seeds
    }
    if not missing:
        return found
    compared = list(map(_barely_tested, setups))
    runs = all_self_contained([replace(compared[n], seed=x) for n in missing for x in missing[n]])
    workers = workers_for([setups[0]] * seeds)
    # Processes that share a core spoil each other's caches, so two full batches take turns.
    fills_the_cores = workers == "processes" and len(runs) >= cpu_count()
    with result_cache.claimed("cores" if fills_the_cores else None):
        done = iter(in_parallel(history_of, runs, "runs", workers))
    for n in missing:
        found[n] += [_compared_columns(next(done)) for _ in missing[n]]
        stacked = {name: np.array([run[name] for run in found[n]]) for name in found[n][0]}
        result_cache.save(names[n], stacked)
    return found


def _barely_tested(settings: Kind) -> Kind:
    """Comparisons rest on exact grades. So they play the fewest test games that a run may have."""
    return replace(settings, test_games=1)


def _compared_columns(history: Columns) -> Columns:
    return {name: history[name] for name in COMPARED if name in history}


def _kept_histories(name: str | None, most: int) -> list[Columns]:
    """Each column is kept as an array [seed, epoch]."""
    if not (columns := result_cache.load(name)):
        return []
    seeds = range(min(most, len(columns["games"])))
    return [{name: values[seed] for name, values in columns.items()} for seed in seeds]


def _kept_run(settings: AnySettings) -> list[Columns]:
    """The history of the first seed, if `train` has kept it."""
    if not (arrays := result_cache.load(result_cache.key_for("run", settings))):
        return []
    records = arrays["history"]
    return [_compared_columns({name: records[name] for name in records.dtype.names})]
