"""The exact grade of any policy without a memory, and the best that can be had."""

from functools import lru_cache
from itertools import product
from math import prod
from typing import Any

import numpy as np

from ttt_core.support.arrays import Floats
from ttt_core.support.threads import one_blas_thread
from ttt_studies.ppo.asking import ask
from ttt_studies.ppo.judges import doorkey, ledges, mazes, pounce, shy_prey
from ttt_studies.ppo.tasks.catalogue import checked
from ttt_studies.ppo.tasks.doorkey import DoorKey
from ttt_studies.ppo.tasks.dungeons import Dungeons
from ttt_studies.ppo.tasks.ledges import Ledges
from ttt_studies.ppo.tasks.pounce import Pounce
from ttt_studies.ppo.tasks.task import Task

DRAWS = 2**15  # of noisy observations for a grade; each view gets from 4 to 256 of them
ROWS = 2048  # observations at once: a network's layers then fit the processor's cache
_best_returns = lru_cache(8)(mazes.best_returns)


def grade(task: Task, policy: Any = None) -> float:
    """The expected return of a policy as it plays, with all its randomness; by default, of chance.

    For dungeons, each one's return counts as a share of its shortest path's.
    """
    return _of_chance(checked(task)) if policy is None else _grade(checked(task), policy)


@lru_cache(8)
def _of_chance(task: Task) -> float:
    return _grade(task, None)


def _grade(task: Task, policy: Any) -> float:
    with one_blas_thread():
        if isinstance(task, Ledges):
            return ledges.expected_return(task, *ask(task, policy, task.views))
        chances = _chances(task, policy)
        if isinstance(task, Pounce):
            judge = shy_prey.expected_return if task.shy else pounce.expected_return
            return judge(task, chances)
        if isinstance(task, DoorKey):
            return float(task.start_chances @ doorkey.returns(task, chances))
        assert isinstance(task, Dungeons)
        return float(np.mean(mazes.returns(task, chances) / _best_returns(task)))


def optimum(task: Task) -> float:
    """The grade of the best player, which sees the whole state."""
    return _optimum(checked(task))


@lru_cache(8)
def _optimum(task: Task) -> float:
    with one_blas_thread():
        if isinstance(task, Ledges):
            return ledges.optimum(task)
        if isinstance(task, Pounce):
            return shy_prey.optimum(task) if task.shy else pounce.optimum(task)
        return float(task.start_chances @ _best_returns(task)) if isinstance(task, DoorKey) else 1.0


def _chances(task: Task, policy: Any) -> Floats:
    """[view, action]. Noise is new at every step, so it only averages the policy over its draws."""
    if task.lamps:
        return _over_all_lamps(task, policy)
    views, rng = task.views, np.random.default_rng(0)
    pairs = int(np.clip(DRAWS // (2 * len(views)), 2, 128))
    size, found = ROWS // (2 * pairs) if task.noise else ROWS, []
    for first in range(0, len(views), size):
        some = views[first : first + size]
        if task.noise:  # a draw and its opposite cancel much of each other's luck
            noise = task.noise * rng.standard_normal((pairs, *some.shape), np.float32)
            seen = np.concatenate([some + noise, some - noise]).reshape(-1, *task.shape)
            found.append(ask(task, policy, seen)[0].reshape(2 * pairs, len(some), -1).mean(axis=0))
        else:
            found.append(ask(task, policy, some)[0])
    return np.concatenate(found)


def _over_all_lamps(task: Task, policy: Any) -> Floats:
    """[view, action]: the mean over every pattern of the lamps, as all are equally likely."""
    cells, found = task.shape[:-1], []
    patterns = np.array(list(product([-task.lamps, task.lamps], repeat=prod(cells))))
    for view in task.views:
        seen = np.repeat(view[None], len(patterns), axis=0)
        seen[..., -1] = patterns.reshape(-1, *cells)
        found.append(ask(task, policy, seen)[0].mean(axis=0))
    return np.array(found)
