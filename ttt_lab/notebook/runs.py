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
from ttt_core.support.parallel import Workers, in_parallel
from ttt_core.support.threads import silently
from ttt_lab import result_cache, settings_file
from ttt_lab.support.claims import CORES, claimed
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
    with claimed(name):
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
    setups = list(map(with_sources, setups))
    names = [result_cache.key_for("histories", _barely_tested(setup)) for setup in setups]
    found = [_kept_histories(name, seeds) for name in names]
    unfinished = [n for n in range(len(setups)) if len(found[n]) < seeds]

    # Set-ups share a batch of workers, unless one needs threads and the next processes.
    for workers, group in groupby(unfinished, lambda n: workers_for([setups[n]] * seeds)):
        batch = list(group)
        with claimed(*(names[n] for n in batch)):
            for n in batch:  # another kernel may have trained it meanwhile
                found[n] = _kept_histories(names[n], seeds) or _kept_run(setups[n])
            missing = {n: seeds_from(setups[n].seed, seeds)[len(found[n]) :] for n in batch}
            runs = [replace(setups[n], seed=seed) for n in batch for seed in missing[n]]
            done = iter(_trained(runs, workers))
            for n in batch:
                if missing[n]:
                    found[n] += [next(done) for _ in missing[n]]
                    _keep_histories(names[n], found[n])
    return [list(map(pd.DataFrame, runs)) for runs in found]


def _trained(runs: Sequence[AnySettings], workers: Workers) -> list[Columns]:
    jobs = all_self_contained(list(map(_barely_tested, runs)))
    # Processes that share a core spoil each other's caches, so two full batches take turns.
    fills_the_cores = workers == "processes" and len(jobs) >= cpu_count()
    with claimed(CORES if fills_the_cores else None):
        return list(map(_compared_columns, in_parallel(history_of, jobs, "runs", workers)))


def _barely_tested(settings: Kind) -> Kind:
    """Comparisons rest on exact grades. So they play the fewest test games that a run may have."""
    return replace(settings, test_games=1)


def _compared_columns(history: Columns) -> Columns:
    return {name: history[name] for name in COMPARED if name in history}


def _keep_histories(name: str | None, runs: Sequence[Columns]) -> None:
    """Each column is kept as an array [seed, epoch]."""
    result_cache.save(name, {column: np.array([run[column] for run in runs]) for column in runs[0]})


def _kept_histories(name: str | None, most: int) -> list[Columns]:
    if not (columns := result_cache.load(name)):
        return []
    seeds = range(min(most, len(columns["games"])))
    return [{key: values[seed] for key, values in columns.items()} for seed in seeds]


def _kept_run(settings: AnySettings) -> list[Columns]:
    """The history of the first seed, if `train` has kept it."""
    if not (arrays := result_cache.load(result_cache.key_for("run", settings))):
        return []
    records = arrays["history"]
    return [_compared_columns({name: records[name] for name in records.dtype.names})]
