"""Two predators and a shy prey. Nothing is left to chance, so the rules fit in a small table."""

from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from ttt_core.support.arrays import Array, Floats
from ttt_studies.ppo.tasks.pounce import Pounce
from ttt_studies.ppo.tasks.task import Action


class Table(NamedTuple):
    """A row for each state with the prey in one of its two cells; a column for each two actions."""

    states: Array
    start: int  # a row
    after: Array  # [row, column]: the next row
    rewards: Floats
    discounts: Floats  # of what comes after; 0 once the prey is caught


def optimum(task: Pounce) -> float:
    """Both see the whole state, so the team is one player."""
    table = _table(task)
    values = np.zeros(len(table.states))
    for _ in range(task.limit):
        values = (table.rewards + table.discounts * values[table.after]).max(axis=1)
    return float(values[table.start])


def expected_return(task: Pounce, chances: Floats) -> float:
    """Of the policy `chances[view, action]`."""
    table = _table(task)
    first, second = chances[task.view_of(table.states).T]
    together = (first[:, :, None] * second[:, None, :]).reshape(table.after.shape)
    rewards, weights = (together * table.rewards).sum(axis=1), together * table.discounts
    values = np.zeros(len(table.states))
    for _ in range(task.limit):
        values = rewards + np.einsum("rc,rc->r", weights, values[table.after])
    return float(values[table.start])


@lru_cache(4)
def _table(task: Pounce) -> Table:
    home = task.parted(task.starts)[2][0]
    prey = task.parted(np.arange(task.cells**3))[2]
    states = np.flatnonzero(np.isin(prey, (home, task.cells - 1 - home)))
    times, rng, outcomes = np.zeros(len(states), int), np.random.default_rng(0), []
    for pair in product(range(len(task.actions)), repeat=2):
        kinds = np.tile(pair, (len(states), 1))
        outcomes.append(task.step(states, Action(kinds, np.zeros(kinds.shape)), times, rng))
    after, rewards, caught = (np.stack(part, axis=1) for part in zip(*outcomes, strict=True))
    start = int(np.searchsorted(states, task.starts[0]))
    return Table(states, start, np.searchsorted(states, after), rewards, task.discount * ~caught)
