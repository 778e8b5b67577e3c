"""Cross a row of ledges by running, hopping and leaping, each with a strength."""

import numpy as np

from ttt_core.support.arrays import Array
from ttt_studies.ppo.tasks.task import Action, Task, Transition

LENGTH = 100  # a state is a cell, and this one is the far side
GAPS = ((6, 12), (16, 33), (42, 46), (49, 58), (62, 80), (88, 96))  # each up to, not including
RANGES = {"run": (0, 6), "hop": (4, 16), "leap": (12, 30)}  # cells, at strengths −1 and 1
WOBBLE = np.array([0.4, 0.7, 1.5])  # the standard deviation of each kind's distance
NOTCHES = 81  # a strength is rounded to so many, which makes the judge exact
DISTANCES = np.array([np.linspace(*ends, NOTCHES) for ends in RANGES.values()])  # [kind, notch]
CELLS = np.arange(LENGTH + 1)
IS_GAP = np.any([(first <= CELLS) & (end > CELLS) for first, end in GAPS], axis=0)
ENDS = IS_GAP | (CELLS == LENGTH)


class Ledges(Task):
    """An agent sees its position, and how near that is to each of 51 marks along the way."""

    name, actions, limit, discount, has_strength = "ledges", tuple(RANGES), 40, 0.97, True

    def __init__(self, die: bool) -> None:
        self.options, self.die = {"die": die}, die
        self.tuning = {"lanes": 125, "rollout": 8, "batch_size": 250, "grade_every": 1000}
        self.tuning |= {"steps": 33_000, "gae": 0} if die else {"steps": 65_000}
        nearness = np.exp(-0.5 * ((CELLS[:, None] - CELLS[::2]) / 2) ** 2).round(6)
        self.views = np.hstack([CELLS[:, None] / LENGTH, nearness], dtype=np.float32)
        self.starts, self.start_chances = np.zeros(1, int), np.ones(1)

    def step(
        self, states: Array, action: Action, times: Array, rng: np.random.Generator
    ) -> Transition:
        kinds, strengths = action.kinds[:, 0], action.strengths[:, 0].clip(-1, 1)
        notches = np.rint((strengths + 1) / 2 * (NOTCHES - 1)).astype(int)
        distances = np.rint(rng.normal(DISTANCES[kinds, notches], WOBBLE[kinds])).astype(int)
        after = np.minimum(states + np.maximum(distances, 0), LENGTH)
        return Transition(after, reward(states, after), ENDS[after])


def reward(before: Array, after: Array) -> Array:
    """The share of the way that a move covers, unless it ends in a gap."""
    return np.asarray((after - before) / LENGTH * ~IS_GAP[after])
