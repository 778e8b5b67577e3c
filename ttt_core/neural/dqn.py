"""Deep Q-learning's update: one gradient step on a batch, towards a target network's values."""

from collections.abc import Callable

import numpy as np

from ttt_core.neural.adam import Adam
from ttt_core.neural.mlp import MLP
from ttt_core.neural.replay import Steps
from ttt_core.support.arrays import Array

Weigh = Callable[[Array], Array]  # from the played moves' values to their weights in the loss


class DQN:
    def __init__(
        self,
        network: MLP,
        *,
        discount: float,
        target_every: int,
        double: bool,
        weigh: Weigh = np.ones_like,
    ) -> None:
        self.online, self.target = network, network.copy()
        self._discount, self._target_every, self._double = discount, target_every, double
        self._adam, self._weigh = Adam(network.parameters), weigh

    def update(self, batch: Steps, rate: float) -> float:
        """Learn from a batch, and return its loss from before the step."""
        loss, gradient = loss_and_gradient(self.online, batch, self.targets(batch), self._weigh)
        self._adam.step(gradient, rate)
        if self._adam.steps % self._target_every == 0:
            self.target.parameters[:] = self.online.parameters
        return loss

    def targets(self, batch: Steps) -> Array:
        """r + γ·Q′(s′, a′), where Q′ is the target network; just r if the game is over."""
        going = np.flatnonzero(batch.next_legal.any(axis=1))
        next_state, legal = batch.next_state[going], batch.next_legal[going]
        values = self.target(next_state)
        # In Double DQN, one network picks the move and the other says what it is worth.
        ranking = self.online(next_state) if self._double else values
        best = np.where(legal, ranking, -np.inf).argmax(axis=1)
        targets = batch.reward.astype(values.dtype)
        targets[going] += self._discount * values[np.arange(len(going)), best]
        return targets


def loss_and_gradient(
    network: MLP, batch: Steps, targets: Array, weigh: Weigh = np.ones_like
) -> tuple[float, Array]:
    """The weighted mean squared error of the played moves, with targets and weights held fixed.

    Huber's loss would discount large errors, and so make light of a rare, heavy penalty.
    """
    activations = network.forward(batch.state)
    played = np.arange(len(targets)), batch.action
    values = activations[-1][played]
    errors, weights = values - targets, weigh(values)
    shares = weights / weights.sum()
    slope = np.zeros_like(activations[-1])
    slope[played] = 2 * shares * errors
    return float(shares @ errors**2), network.backward(activations, slope)


def favouring_good_moves(best_return: float, focus: float) -> Weigh:
    """Less weight for moves that already look bad, whose noisy targets would blur close choices.

    A weight depends on the move's present value and not on how this game went, so each value still
    aims at the mean of its targets.
    """
    return lambda values: 1 / (1 + focus * np.maximum(best_return - values, 0)) ** 2
