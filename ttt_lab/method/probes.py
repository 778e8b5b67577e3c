"""Short runs that show what a learner does, where its settings can't be taken at their word."""

from dataclasses import replace
from random import Random
from typing import Any

import numpy as np

from ttt_core.game.board import Board
from ttt_core.game.positions import game, index, is_legal
from ttt_core.learning import q_learning
from ttt_core.learning.agent import is_symmetric
from ttt_core.learning.check import Check, check
from ttt_core.learning.own_learner import Lessons
from ttt_core.learning.settings import Settings
from ttt_core.learning.training import learn, new_learner, opponent_moves
from ttt_core.support.arrays import Floats

PROBED = {
    "imports",
    "update",
    "epsilon_greedy",
    "max_q",
    "learn_from_move",
}  # what `Compiled` reaches
PAIRS: dict[str, tuple[Any, Any]] = {  # two values of each setting that a learner might ignore
    "learning_rate": (0.3, 0.7),
    "learning_rate_decay": (0, 0.5),
    "discount": (0.8, 0.5),
    "epsilon": (0.3, 0.9),
    "initial_q": (0.5, -0.5),
    "symmetry": (False, True),
    "algorithm": ("q-learning", "sarsa"),
}


class Compiled:
    """The compiled learner's steps, behind the four methods."""

    def __init__(self, settings: Settings, rng: Random) -> None:
        self.agent, self.rng = new_learner(settings), np.array([rng.getrandbits(64)], np.uint64)
        self.matrix = self.agent.q, self.agent.entry, game().legal

    def q_values(self, board: Board) -> Floats:
        return np.asarray(self.agent.q[self.agent.entry[index()[board.cells]]])

    def choose(self, board: Board, epsilon: float) -> int:
        return q_learning.epsilon_greedy(*self.matrix, index()[board.cells], epsilon, self.rng)

    def learn(self, board: Board, move: int, reward: float, next_board: Board) -> None:
        best = (
            0.0 if next_board.is_over else q_learning.max_q(*self.matrix, index()[next_board.cells])
        )
        q_learning.learn_from_move(self.agent, index()[board.cells], move, reward, best)


def checked(settings: Settings, own_step: bool) -> Check:
    """The report itself describes what the compiled learner's settings change in the rule."""
    if settings.learner:
        return check(settings)
    decay = settings.learning_rate_decay if own_step else 0
    return check(replace(settings, learner=Compiled, learning_rate_decay=decay))


def used(settings: Settings) -> set[str]:
    """The settings that make a difference to what it learns."""
    base = replace(settings, **{name: pair[0] for name, pair in PAIRS.items()}, opponent="random")
    others = {name: replace(base, **{name: pair[1]}) for name, pair in PAIRS.items()}
    others["rewards"] = replace(base, reward_win=base.reward_win / 2 + 3, reward_loss=-3.5)
    usual = _table(base)
    return {name for name, other in others.items() if (_table(other) != usual).any()}


def start(settings: Settings) -> tuple[float, float]:
    """The lowest and the highest value before training."""
    values = _table(settings, games=0)[is_legal()]
    return float(values.min()), float(values.max())


def shares(settings: Settings) -> bool:
    return is_symmetric(_table(replace(settings, learning_rate=0.3)))


def repeats(settings: Settings) -> bool:
    """Whether one seed gives one result."""
    lively = replace(settings, learning_rate=0.3, epsilon=0.3)
    _table(lively, games=0)  # an unfinished learner is asked for its table first
    return bool((_table(lively) == _table(lively)).all())


def _table(settings: Settings, games: int = 300) -> Floats:
    """[position, move] after a few games."""
    if settings.learner:
        (lessons := Lessons(settings, opponent_moves(settings))).play(games, settings.epsilon)
        return lessons.table()
    learner = learn(replace(settings, epochs=min(1, games), episodes_per_epoch=max(1, games)))[0]
    return learner.q[learner.entry]
