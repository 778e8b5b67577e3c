"""One training game of a learner of one's own, recorded so that it can be read step by step."""

from dataclasses import dataclass, replace
from functools import partial
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from ttt_core.game.board import Board
from ttt_core.game.rules import Move
from ttt_core.learning.history import epsilon_schedule
from ttt_core.learning.learner_source import class_of
from ttt_core.learning.settings import Settings
from ttt_core.learning.user_learner import NanGuard, TrainingSession
from ttt_core.support.arrays import Floats
from ttt_core.support.errors import InputError
from ttt_lab.check.spy import close

Values = dict[Move, float]  # by legal move


class Change(NamedTuple):
    board: Board
    move: Move
    old: float
    new: float


@dataclass(frozen=True)
class Update:
    """One call of `learn`: what the table held, and what the assignment's rule makes of it."""

    settings: Settings
    board: Board
    move: Move
    reward: float
    next_board: Board
    before: Values
    after: Values
    ahead: Values  # those of s′, before the update
    copies: list[Change]  # the moves that symmetry makes equal, whether changed or not
    others: list[Change]  # every other entry that changed

    @property
    def old(self) -> float:
        return self.before[self.move]

    @property
    def new(self) -> float:
        return self.after[self.move]

    @property
    def future(self) -> float:
        return max(self.ahead.values(), default=0.0)

    @property
    def target(self) -> float:
        return self.reward + self.settings.discount * self.future

    @property
    def by_rule(self) -> float:
        return self.old + self.settings.learning_rate * (self.target - self.old)

    @property
    def follows_rule(self) -> bool:
        return close(self.new, self.by_rule)


class Stepper:
    """It plays the games that `train` would. Going back shows an earlier step, and undoes none."""

    def __init__(self, learner: type | str | Settings) -> None:
        self.settings = learner if isinstance(learner, Settings) else Settings(learner=learner)
        if not self.settings.learner:
            raise InputError(
                "The built-in learner is compiled, so it can't be stepped through. Give a class, "
                'a name such as "learner.py:QLearner", or Settings(learner=…) with one of those.'
            )
        class_of(self.settings.learner)  # one that can't even be loaded is bad input
        self.restart()

    def restart(self) -> None:
        """Back to an untrained learner, whose file is read again."""
        self.updates, self.at, self.game, self.epsilon = list[Update](), 0, 0, 0.0
        self.failure = ""  # after one, the learner is in mid-game and can't go on
        try:
            self._session = TrainingSession(self.settings)
        except InputError as error:
            self.failure = str(error)
        self.next_game()

    def go(self, steps: int) -> None:
        self.at = max(0, min(self.at + steps, len(self.updates) - 1))

    def next_game(self, unseen: int = 0) -> None:
        """Train for `unseen` games, and record the one after them."""
        if self.failure:
            return
        self.updates, self.at = [], 0
        session, length = self._session, self.settings.episodes_per_epoch
        learners, last = session.learners, session.games + unseen
        try:
            session.learners = list(map(NanGuard, learners))
            while games := min(last - session.games, length - session.games % length):
                session.play(games, self._epsilon())
            session.learners = list(map(self._recorded, session.learners))
            for _ in range(2):  # a game can end before O has moved, and the next is played as X
                if not self.updates:
                    self.game, self.epsilon = session.games + 1, self._epsilon()
                    session.play(1, self.epsilon)
        except InputError as error:
            self.failure = self.failure or str(error)
        except KeyboardInterrupt:
            self.failure = "The training was interrupted."
        session.learners = learners

    def _epsilon(self) -> float:
        """That of the coming game. The schedule runs on past the settings' last epoch."""
        epoch = self._session.games // self.settings.episodes_per_epoch + 1
        return float(epsilon_schedule(replace(self.settings, epochs=epoch))[-1])

    def _recorded(self, learner: Any) -> SimpleNamespace:
        learn = partial(self._learn, learner)
        return SimpleNamespace(choose=learner.choose, q_values=learner.q_values, learn=learn)

    def _learn(self, learner: Any, board: Board, move: Move, reward: float, reached: Board) -> None:
        before = self._table()
        learner.learn(board, move, reward, reached)
        after = self._table()

        def change(board: Board, move: Any) -> Change:
            entry = board.edge(move)
            return Change(board, move, float(before[entry]), float(after[entry]))

        same = board.equivalents(move)
        game, edges = board.game, np.flatnonzero(before != after)
        changed = [(game.boards[game.parent[edge]], game.moves[game.label[edge]]) for edge in edges]
        rows = _row(before, board), _row(after, board), _row(before, reached)
        copies = [change(*pair) for pair in same[1:]]
        others = [change(*pair) for pair in changed if pair not in same]
        update = Update(self.settings, board, move, reward, reached, *rows, copies, others)
        self.updates.append(update)

    def _table(self) -> Floats:
        try:
            return self._session.table()
        except InputError as error:
            self.failure = str(error)  # it names the right board, which the game's error won't
            raise


def _row(table: Floats, board: Board) -> Values:
    return {move: float(table[board.edge(move)]) for move in board.legal_moves}
