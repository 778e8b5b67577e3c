"""Two predators must pounce on their prey in the same step. It wanders, or else it is shy."""

import numpy as np

from ttt_core.support.arrays import Array
from ttt_studies.ppo.tasks.task import Action, Task, Transition

STEPS = np.array([(-1, 0), (1, 0), (0, -1), (0, 1), (0, 0), (0, 0)])  # in rows and columns
STAY, POUNCE = 4, 5  # the prey picks evenly among the first five
PENALTY = 0.02  # for a pounce within reach that the other doesn't join
NEAR = 2  # offsets from the prey are also shown one-hot, cut to this


class Pounce(Task):
    """A state is the cells of the first predator, the second and the prey, in base `cells`."""

    name, limit, discount, agents = "pounce", 50, 0.97, 2
    actions = ("up", "down", "left", "right", "stay", "pounce")

    def __init__(self, size: int, shy: bool) -> None:
        self.options = {"size": size, "shy": shy}
        self.size, self.cells, self.shy = size, size**2, shy
        self.tuning = {"steps": 400_000, "grade_every": 20_000, "entropy": 0.03}
        self.tuning |= {"bonus_weight": 0.1, "bonus_steps": 140_000}
        self.places = np.stack(divmod(np.arange(self.cells), size), axis=1)  # [cell]: row, column
        self.moves = np.clip(self.places[:, None] + STEPS, 0, size - 1) @ (size, 1)
        self.reaches = np.abs(self.places[:, None] - self.places).sum(axis=2) <= 1  # [cell, cell]
        self.starts = np.array([self.joined(0, size - 1, self.cells - 1 - size // 2)])
        self.start_chances = np.ones(1)
        self.views = self._views()

    def _views(self) -> Array:
        """As the first predator sees each state. The second sees it with their places swapped."""
        own, mate, prey = self.places[np.array(self.parted(np.arange(self.cells**3)))]
        offsets = np.hstack([own - prey, mate - prey]).clip(-NEAR, NEAR)
        hot = (offsets[..., None] == np.arange(-NEAR, NEAR + 1)).reshape(len(own), -1)
        places = np.hstack([own, mate, prey]) * 2 / (self.size - 1) - 1
        return np.hstack([places, hot], dtype=np.float32)

    def parted(self, states: Array) -> tuple[Array, ...]:
        return np.unravel_index(states, (self.cells,) * 3)

    def joined(self, first: Array | int, second: Array | int, prey: Array | int) -> Array:
        return np.asarray((first * self.cells + second) * self.cells + prey)

    def view_of(self, states: Array) -> Array:
        first, second, prey = self.parted(states)
        return np.array([states, self.joined(second, first, prey)]).T

    def step(
        self, states: Array, action: Action, times: Array, rng: np.random.Generator
    ) -> Transition:
        *hunters, prey = self.parted(states)
        hits = (self.reaches[hunters, prey] & (action.kinds.T == POUNCE)).sum(axis=0)
        caught = hits == 2
        if self.shy:  # it sits still, until a pounce that fails sends it to the opposite cell
            is_startled = (action.kinds == POUNCE).any(axis=1) & ~caught
            prey = np.where(is_startled, self.cells - 1 - prey, prey)
        else:
            prey = self.moves[prey, np.where(caught, STAY, rng.integers(POUNCE, size=len(states)))]
        first, second = self.moves[hunters, action.kinds.T]
        return Transition(self.joined(first, second, prey), caught - PENALTY * (hits == 1), caught)
