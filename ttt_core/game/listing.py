"""A whole game as arrays. A position is a row number, and a move from a position is an edge.

Positions are sorted so that every move leads further down the list. So one pass from the start
follows every game, and one pass from the end solves them all.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttt_core.game.rules import Appearance, Cells, Move
from ttt_core.support.arrays import Array, Flags, Floats, Indices

START = 0  # the first position
X, O = 0, 1  # the seats  # noqa: E741
LOSS, DRAW, WIN = 0, 1, 2  # a result's score is half its number


class Graph(NamedTuple):
    """All that compiled code reads of a game."""

    first: Indices  # the edges of a position are first[position] up to first[position + 1]
    child: Indices  # [edge]: the position that it leads to
    mover: NDArray[np.uint8]  # [position]: the seat to move
    result: NDArray[np.uint8]  # [seat, position]: LOSS, DRAW or WIN, where the game is over


@dataclass(frozen=True, eq=False, repr=False)
class Listing:
    """Two listings are equal if they play alike: the same positions, moves and results."""

    name: str  # as `load_game` takes it, or the name of the rules' class
    graph: Graph
    moves: tuple[Move, ...]  # every name of a move; all the cells, if each move is one cell
    label: Indices  # [edge]: its name's place in `moves`
    like: Indices  # [position]: the last position that symmetry makes equal to it
    appearance: Appearance
    pictures: Sequence[Cells]  # [position]
    states: Sequence[Any]  # [position]: the rules' own board
    rules: Any = None  # None for a game that was read from an agent's file

    @property
    def positions(self) -> int:
        """Their number, with the finished ones."""
        return len(self.graph.mover)

    @property
    def title(self) -> str:
        return self.appearance.title

    @cached_property
    def rules_hash(self) -> str:
        """It changes with how the game is played, and not with how its page is written."""
        digest = hashlib.sha256(json.dumps(self.moves).encode())
        for array in (*self.graph, self.label):
            digest.update(array.astype("<u4").tobytes())
        return digest.hexdigest()[:16]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Listing) and self.rules_hash == other.rules_hash

    def __hash__(self) -> int:
        return hash(self.rules_hash)

    @cached_property
    def moves_are_cells(self) -> bool:
        """If so, a board's values are a row with a place for each cell, and `moves[n]` is n."""
        return bool(self.appearance.width) and self.moves == tuple(range(len(self.pictures[0])))

    # Positions and edges

    @cached_property
    def move_counts(self) -> Indices:
        """[position]"""
        return np.diff(self.graph.first)

    @cached_property
    def most_moves(self) -> int:
        """In any one position."""
        return int(self.move_counts.max())

    @cached_property
    def unfinished(self) -> Flags:
        """[position]: whether the game goes on."""
        return self.move_counts > 0

    @cached_property
    def parent(self) -> Indices:
        """[edge]: the position that it starts from."""
        return np.repeat(np.arange(self.positions, dtype=np.uint32), self.move_counts)

    def numbered(self, positions: Array) -> list[int]:
        """As Python's numbers, with one object for each position. `tolist` would make one for each
        mention, and loops in plain Python would then miss the processor's cache more often."""
        return list(map(self._numbers.__getitem__, positions.tolist()))

    @cached_property
    def _numbers(self) -> list[int]:
        return list(range(self.positions))

    def edges_of(self, positions: Array) -> Array:
        """The edges of these positions, laid end to end."""
        return ranges(self.graph.first[positions], self.move_counts[positions])

    # Values and policies, each with a number for every edge

    def largest(self, values: Floats) -> Floats:
        """[position]: the largest of its edges' values. NaN is ignored."""
        found = np.full(self.positions, np.nan)
        found[self.unfinished] = np.fmax.reduceat(values, self.graph.first[:-1][self.unfinished])
        return found

    def total(self, values: Array) -> Floats:
        """[position]: the sum of its edges' values."""
        return np.asarray(np.bincount(self.parent, values, self.positions), float)

    def best_moves(self, values: Floats, tolerance: float | Floats = 0.0) -> Flags:
        """[edge]: whether no other move from its position has a larger value."""
        return np.asarray(values >= self.largest(values)[self.parent] - tolerance)

    def even_policy(self, allowed: Flags | None = None) -> Floats:
        """[edge]: equal chances for the allowed moves of each position; by default, for all."""
        allowed = np.ones(len(self.parent), bool) if allowed is None else allowed
        return np.asarray(allowed / np.maximum(self.total(allowed), 1)[self.parent])

    # Symmetry

    @cached_property
    def has_symmetry(self) -> bool:
        return bool((self.like != np.arange(self.positions)).any())

    def entries(self, symmetry: bool) -> Indices:
        """[edge]: where its value lies in a Q-matrix.

        With symmetry, moves share an entry if they lead from like positions to like positions.
        """
        return self._shared_entries if symmetry and self.has_symmetry else self._own_entries

    @cached_property
    def _own_entries(self) -> Indices:
        return np.arange(len(self.parent), dtype=np.uint32)

    @cached_property
    def _shared_entries(self) -> Indices:
        like = self.like.astype(np.int64)
        pairs = like[self.parent] * self.positions + like[self.graph.child]
        return np.unique(pairs, return_inverse=True)[1].astype(np.uint32)

    @cached_property
    def folded(self) -> tuple[Graph, Array]:
        """The game with one position for each set of like ones, and the edges that it keeps."""
        kept, number = np.unique(self.like, return_inverse=True)
        edges, (_, child, mover, result) = self.edges_of(kept), self.graph
        first = starts(self.move_counts[kept])
        children = number[child[edges]].astype(np.uint32)
        return Graph(first, children, mover[kept], result.take(kept, axis=1)), edges


def starts(sizes: Array) -> Indices:
    """Where each of some runs starts if they are laid end to end, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)]).astype(np.uint32)


def ranges(firsts: Array, sizes: Array) -> Array:
    """The numbers of each `range(first, first + size)`, laid end to end."""
    shifts = firsts.astype(np.int64) - starts(sizes)[:-1]
    return np.repeat(shifts, sizes) + np.arange(sizes.sum(dtype=np.int64))
