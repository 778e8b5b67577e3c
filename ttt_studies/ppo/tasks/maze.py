"""A task without luck after its start, whose only reward is for reaching a goal."""

import numpy as np

from ttt_core.support.arrays import Array, Flags, Floats
from ttt_studies.ppo.tasks.task import Action, Task, Transition


class Maze(Task):
    moves: Array  # [state, action]: the next state.
    is_goal: Flags  # [state]; a goal's moves lead to itself
    view_numbers: Array  # [state]: its place in `views`
    pay: Floats  # [t]: the reward for arriving with step t, counting from 0

    def view_of(self, states: Array) -> Array:
        return self.view_numbers[states][:, None]

    def step(
        self, states: Array, action: Action, times: Array, rng: np.random.Generator
    ) -> Transition:
        after = self.moves[states, action.kinds[:, 0]]
        ended = self.is_goal[after]
        return Transition(after, ended * self.pay[times], ended)
