"""Experience replay: the latest steps of play, to be learned from in random order."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from ttt_core.support.arrays import Array


class Transitions(NamedTuple):
    """A batch of (s, a, r, s′), with a row for each step of play."""

    state: Array  # [step, feature]
    action: Array
    reward: Array
    next_state: Array
    next_legal: Array  # [step, action]: all false if the game is over


Rows = TypeVar("Rows", bound=tuple[Array, ...])  # a named tuple of columns


class Memory(Generic[Rows]):
    """A buffer of fixed capacity. A subclass decides which rows to keep."""

    def __init__(self, capacity: int) -> None:
        self._capacity, self._added = capacity, 0
        self._columns: list[Array] = []

    def __len__(self) -> int:
        return min(self._added, self._capacity)

    def sample(self, size: int, rng: np.random.Generator) -> Rows:
        """Rows drawn uniformly, with replacement."""
        rows = rng.integers(len(self), size=size)
        return self._row_type(*(column.take(rows, axis=0) for column in self._columns))

    def _store(self, rows: Rows, kept: Array | slice, slots: Array) -> None:
        """Count all the rows as added, and write the `kept` ones into their slots."""
        if not self._columns:
            self._row_type: Callable[..., Rows] = type(rows)
            self._columns = [np.empty((self._capacity, *x.shape[1:]), x.dtype) for x in rows]
        for column, new in zip(self._columns, rows, strict=True):
            column[slots[kept]] = new[kept]
        self._added += len(slots)


class ReplayBuffer(Memory[Transitions]):
    """A ring buffer: once it is full, each new transition replaces the oldest."""

    def add(self, transitions: Transitions) -> None:
        slots = (self._added + np.arange(len(transitions.action))) % self._capacity
        self._store(transitions, slice(-self._capacity, None), slots)
