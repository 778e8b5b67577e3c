"""Teaching a network the same few steps over and over, to see where its values settle.

How far one update moves a network depends on its optimiser and on much else. Where its values come
to rest depends only on its targets.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ttt_core.game.board import Board
from ttt_core.game.rules import Move
from ttt_core.learning.network_settings import NetworkSettings
from ttt_core.learning.user_learner import TrainingSession
from ttt_core.support.parallel import progress

FIRST_LOOK, MOST_STEPS = 60, 12_000
GROWTH = 1.25  # each look comes after this many times the steps of the one before


class Example(NamedTuple):
    """What `learn` is told. The boards are real, but one need not lead to the other."""

    board: Board
    move: Move
    reward: float
    next_board: Board


class Drill:
    """A new network, and the examples that it is taught in turn."""

    def __init__(self, settings: NetworkSettings, examples: Sequence[Example]) -> None:
        self._session, self._examples = TrainingSession(settings), examples
        self.steps = 0

    def teach_until(self, steps: int) -> "Drill":
        while self.steps < steps:
            for example in self._examples:
                self._session.teach(*example)
            self.steps += len(self._examples)
        return self

    def value(self, board: Board, move: Move) -> float:
        return float(self._session.values_of(board)[board.legal_moves.index(move)])

    def values(self) -> list[float]:
        """Those of the examples' moves."""
        return [self.value(example.board, example.move) for example in self._examples]

    def rows(self) -> list[float]:
        """Those of all moves on the examples' boards. Untaught ones show the way that it came."""
        return [x for example in self._examples for x in self._session.values_of(example.board)]


def looks() -> Iterator[int]:
    """The numbers of steps after which to look at a drill. Most drills end after the first few."""
    steps, done = FIRST_LOOK, 0
    with progress(MOST_STEPS, "steps") as advance:
        while done < MOST_STEPS:
            yield steps
            advance(steps - done)
            steps, done = min(int(steps * GROWTH), MOST_STEPS), steps
