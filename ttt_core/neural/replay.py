"""Experience replay: the latest steps of play, to be learned from in random order."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from ttt_core.support.arrays import Array


class Steps(NamedTuple):
    """Steps of play, a row each."""

    state: Array  # [step, feature]
    action: Array
    reward: Array
    next_state: Array
    next_legal: Array  # [step, action]: all false if the game is over


Rows = TypeVar("Rows", bound=tuple[Array, ...])  # a named tuple of columns


class Memory(Generic[Rows]):
    """Room for so many rows. A subclass says which ones stay."""

    def __init__(self, capacity: int) -> None:
        self._capacity, self._added = capacity, 0
        self._columns: list[Array] = []

    def __len__(self) -> int:
        return min(self._added, self._capacity)

    def sample(self, size: int, rng: np.random.Generator) -> Rows:
        """Rows drawn evenly, with replacement."""
        rows = rng.integers(len(self), size=size)
        return self._kind(*(column.take(rows, axis=0) for column in self._columns))

    def _store(self, rows: Rows, kept: Array | slice, places: Array) -> None:
        """Count all the rows, and keep some."""
        if not self._columns:
            self._kind: Callable[..., Rows] = type(rows)
            self._columns = [np.empty((self._capacity, *x.shape[1:]), x.dtype) for x in rows]
        for column, new in zip(self._columns, rows, strict=True):
            column[places[kept]] = new[kept]
        self._added += len(places)


class Replay(Memory[Steps]):
    """A ring: once it is full, each new step replaces the oldest."""

    def add(self, steps: Steps) -> None:
        places = (self._added + np.arange(len(steps.action))) % self._capacity
        self._store(steps, slice(-self._capacity, None), places)
