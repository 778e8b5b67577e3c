"""What the experiments share: training runs on all cores, with their stages, and wording."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import NamedTuple, TypeVar

import numpy as np

from ttt_core.support.errors import InputError
from ttt_core.support.estimates import Estimate, mean
from ttt_core.support.parallel import Progress, in_parallel
from ttt_core.support.streams import seeds_from
from ttt_studies.hidden.games import Game
from ttt_studies.hidden.networks import Network
from ttt_studies.hidden.settings import BluffingSettings
from ttt_studies.hidden.training import DOUBLE_DQN, NFSP, Training

LEARNERS = {"Double DQN": DOUBLE_DQN, "NFSP": NFSP}
Table = TypeVar("Table")


class Job(NamedTuple):
    game: Game
    method: str
    settings: BluffingSettings
    stages: int = 1  # each comes after twice the games of the one before
    start: Network | None = None
    measure: Callable[[Network, int], float] | None = None  # of each stage, given the run's seed


class Stage(NamedTuple):
    policy: Network
    moves: int
    measured: float


def train_all(jobs: Sequence[Job]) -> list[list[Stage]]:
    return in_parallel(_train, jobs, "runs", "processes")


def repeated(job: Job, seeds: int, games: int) -> list[Job]:
    """The same on each of so many seeds, for so many games."""
    numbers = seeds_from(job.settings.seed, seeds)
    return [job._replace(settings=replace(job.settings, seed=n, games=games)) for n in numbers]


def _train(job: Job, on_progress: Progress) -> list[Stage]:
    training = Training(job.game, job.method, start=job.start, **asdict(job.settings))
    stages = {}  # by their games, which in a short run can be the same for several
    for halvings in reversed(range(job.stages)):
        training.advance(max(1, job.settings.games >> halvings), on_progress)
        measured = job.measure(training.policy, job.settings.seed) if job.measure else np.nan
        stages[training.games] = Stage(training.policy, training.moves, measured)
    return list(stages.values())


def over_seeds(values: Sequence[Sequence[float]]) -> list[Estimate]:
    """An estimate for each column of `values[seed, column]`."""
    return [mean(column) for column in np.array(values).T]


def table_of(given: object, kind: type[Table], name: str) -> Table:
    if not isinstance(given, kind):
        raise InputError(f"Give nb.load_file().{name} here, not {type(given).__name__}.")
    return given


def small(value: float) -> str:
    """An exploitability, to two or three digits and without an exponent."""
    if value < 5e-7:
        return "0" if value < 1e-12 else "<0.000001"
    return f"{value:.{min(6, max(2, 1 - int(np.floor(np.log10(value)))))}f}"


def percent(share: float) -> str:
    return f"{share:.1%}"
