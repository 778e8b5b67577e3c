"""Deep Q-learning's update: one gradient step on a batch, towards a target network's values."""

from collections.abc import Callable

import numpy as np

from ttt_core.neural.adam import Adam
from ttt_core.neural.mlp import MLP
from ttt_core.neural.replay import Transitions
from ttt_core.support.arrays import Array, Flags
from ttt_core.support.compiled import compiled

LossWeights = Callable[[Array], Array]  # from the played moves' values to their weights in the loss


class DQN:
    def __init__(
        self,
        network: MLP,
        *,
        discount: float,
        target_every: int,
        double: bool,
        loss_weights: LossWeights = np.ones_like,
    ) -> None:
        self.online, self.target = network, network.frozen()
        self._discount, self._target_every, self._double = float(discount), target_every, double
        self._adam, self._loss_weights = Adam(network.parameters), loss_weights

    def update(self, batch: Transitions, rate: float) -> float:
        """Learn from a batch, and return its loss from before the step."""
        loss, gradient = loss_and_gradient(
            self.online, batch, self.targets(batch), self._loss_weights
        )
        self._adam.step(gradient, rate)
        if self._adam.steps % self._target_every == 0:
            self.target = self.online.frozen()
        return loss

    def targets(self, batch: Transitions) -> Array:
        """r + γ·Q′(s′, a′), where Q′ is the target network; just r if the game is over."""
        ongoing = np.empty(len(batch.reward), np.intp)
        ongoing = ongoing[: _find_ongoing(batch.next_legal, ongoing)]
        next_state = batch.next_state.take(ongoing, axis=0)
        values = self.target(next_state)
        # In Double DQN, one network picks the move and the other says what it is worth.
        ranking = self.online(next_state) if self._double else values
        targets = batch.reward.astype(values.dtype)
        _add_next_values(targets, ongoing, batch.next_legal, ranking, values, self._discount)
        return targets


@compiled
def _find_ongoing(legal: Flags, ongoing: Array) -> int:
    """List the steps that are followed by a legal move, and return their number."""
    count = 0
    for step in range(len(legal)):
        moves = 0
        for move in range(legal.shape[1]):
            moves += legal[step, move]
        ongoing[count] = step
        count += moves > 0
    return count


@compiled
def _add_next_values(
    targets: Array, ongoing: Array, legal: Flags, ranking: Array, values: Array, discount: float
) -> None:
    """Add the discounted value of the legal move that ranks highest."""
    for row, step in enumerate(ongoing):
        best, highest = 0, -np.inf
        for move in range(legal.shape[1]):
            rank = ranking[row, move] if legal[step, move] else -np.inf
            best, highest = move if rank > highest else best, max(rank, highest)
        targets[step] += discount * values[row, best]


def loss_and_gradient(
    network: MLP, batch: Transitions, targets: Array, loss_weights: LossWeights = np.ones_like
) -> tuple[float, Array]:
    """The weighted mean squared error of the played moves, with targets and weights held fixed.

    Huber's loss would discount large errors, and so underestimate a rare, heavy penalty.
    """
    activations = network.forward(batch.state)
    played = np.arange(len(targets)), batch.action
    values = activations[-1][played]
    errors, weights = values - targets, loss_weights(values)
    shares = weights / weights.sum()
    delta = np.zeros_like(activations[-1])
    delta[played] = 2 * shares * errors
    return float(shares @ errors**2), network.backward(activations, delta)


def good_move_weights(best_return: float, focus: float) -> LossWeights:
    """Less weight for moves that already look bad, whose noisy targets would blur close choices.

    A weight depends on the move's present value and not on how this game went, so each value still
    aims at the mean of its targets.
    """
    return lambda values: 1 / (1 + focus * np.maximum(best_return - values, 0)) ** 2
