"""Whether the network is trained as the report says: a short run, held against the equations."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ttt_core.game.board import Board, tic_tac_toe
from ttt_core.game.squares import LINES, boards, entries, move_entries
from ttt_core.learning.features import network_inputs
from ttt_core.learning.network_settings import NetworkSettings
from ttt_core.learning.opponents import scripted_opponent
from ttt_core.learning.q_network import NetworkLearner, train_network
from ttt_core.neural.mlp import MLP
from ttt_core.neural.replay import Transitions
from ttt_core.support.arrays import Array
from ttt_core.support.streams import streams
from ttt_core.support.threads import one_blas_thread
from ttt_lab.method.replay import Step, scheduled, steps_of_a_game

SHORT = NetworkSettings(
    hidden=(32, 32),
    epochs=3,
    episodes_per_epoch=60,
    games_per_update=10,
    batch_size=64,
    target_every=4,
    epsilon=0.6,
    epsilon_step=0.3,
    epsilon_every=1,
)
PLAIN = replace(SHORT, double=False, focus=0, symmetry=False, reward_draw=0.5, discount=0.8)


def network_is_as_described() -> bool:
    inputs = [_inputs(board) for board in boards()[::17]]
    if not np.array_equal(network_inputs(False).features[::17], inputs):
        return False
    with one_blas_thread():
        return _replays(SHORT) and _replays(PLAIN)


def _replays(settings: NetworkSettings) -> bool:
    learner = NetworkLearner(settings, streams(settings.seed)[0])
    referee = _Referee(settings, learner)
    learner.dqn.update = referee.update  # type: ignore[method-assign]
    rng, entry = streams(settings.seed)[0], move_entries(settings.symmetry)
    random_play = scripted_opponent(tic_tac_toe(), "random")
    starts_at_zero = not learner.q.any()

    for epoch, epsilon in enumerate(scheduled(settings)):
        network = MLP(settings.layers, learner.dqn.online.parameters)
        values = network(network_inputs(settings.symmetry).features).astype(float).ravel()
        first = epoch * settings.episodes_per_epoch
        for number in range(first, first + settings.episodes_per_epoch):
            for step in steps_of_a_game(
                settings, (values, entry), random_play, number, epsilon, rng
            ):
                referee.expect(step)
        learner.run_epoch(epsilon, lambda _games: None)

    real = train_network(settings).agent._weights
    is_the_real_run = real is not None and np.array_equal(real, learner.dqn.online.parameters)
    return starts_at_zero and is_the_real_run and referee.agreed == settings.updates


class _Referee:
    """Passes each update on to the real code, and counts those that the equations agree with."""

    def __init__(self, settings: NetworkSettings, learner: NetworkLearner) -> None:
        self._settings, self._real_update = settings, learner.dqn.update
        self._weights = learner.dqn.online.parameters  # the real code changes them in place
        self._target = self._weights.astype(float)
        self._mean, self._square = np.zeros_like(self._target), np.zeros_like(self._target)
        self._played = set[tuple[float, ...]]()
        self._updates = self.agreed = 0

    def expect(self, step: Step) -> None:
        """This move goes into the replay memory."""
        symmetry = self._settings.symmetry
        legal = network_inputs(symmetry).legal
        row, output = divmod(move_entries(symmetry)[step.action], 9)
        after = entries(symmetry)[step.next_state, 0] // 9
        self._played.add(tuple(np.hstack([row, output, step.reward, after, legal[after]])))

    def update(self, batch: Transitions, rate: float) -> float:
        before = self._weights.astype(float)
        loss, gradient = self._loss_and_gradient(before, batch)
        step = self._adam_step(gradient)
        real_loss = self._real_update(batch, rate)

        self.agreed += bool(
            len(batch.action) == self._settings.batch_size
            and all(tuple(row) in self._played for row in np.column_stack(batch))
            and np.isclose(real_loss, loss, rtol=1e-3)
            and np.linalg.norm(self._weights - before - step) < 0.01 * np.linalg.norm(step)
        )
        if self._updates % self._settings.target_every == 0:
            self._target = self._weights.astype(float)
        return real_loss

    def _loss_and_gradient(self, weights: Array, batch: Transitions) -> tuple[float, Array]:
        settings, rows = self._settings, np.arange(len(batch.action))
        ahead = self._activations(self._target, batch.next_state)[-1]
        ranking = self._activations(weights, batch.next_state)[-1] if settings.double else ahead
        best = np.where(batch.next_legal, ranking, -np.inf).argmax(axis=1)
        targets = batch.reward + settings.discount * ahead[rows, best] * batch.next_legal.any(
            axis=1
        )

        *inputs, outputs = self._activations(weights, batch.state)
        values = outputs[rows, batch.action]
        gaps = np.maximum(max(0, *settings.rewards) - values, 0)
        shares = 1 / (1 + settings.focus * gaps) ** 2
        shares /= shares.sum()

        slope = np.zeros_like(outputs)
        slope[rows, batch.action] = 2 * shares * (values - targets)
        gradients: list[Array] = []
        for layer, below in zip(self._layers(weights)[::-1], inputs[::-1], strict=True):
            gradients.insert(0, np.vstack([below.T @ slope, slope.sum(axis=0)]).ravel())
            slope = slope @ layer[:-1].T * (below > 0)
        return float(shares @ (values - targets) ** 2), np.concatenate(gradients)

    def _adam_step(self, gradient: Array) -> Array:
        rate = self._settings.learning_rate * (1 - self._updates / self._settings.updates)
        self._updates += 1
        self._mean = 0.9 * self._mean + 0.1 * gradient
        self._square = 0.999 * self._square + 0.001 * gradient**2
        size = np.sqrt(self._square / (1 - 0.999**self._updates)) + 1e-8
        return np.asarray(-rate * self._mean / (1 - 0.9**self._updates) / size)

    def _activations(self, weights: Array, rows: Array) -> list[Array]:
        *hidden, last = self._layers(weights)
        found = [network_inputs(self._settings.symmetry).features[rows].astype(float)]
        for layer in hidden:
            found.append(np.maximum(found[-1] @ layer[:-1] + layer[-1], 0))
        return [*found, found[-1] @ last[:-1] + last[-1]]

    def _layers(self, weights: Array) -> list[Array]:
        """Each layer's weights, [input, output], with the biases as a last row."""
        shapes = [(below + 1, above) for below, above in pairwise(self._settings.layers)]
        pieces = np.split(weights, np.cumsum([rows * columns for rows, columns in shapes]))
        return [piece.reshape(shape) for piece, shape in zip(pieces, shapes, strict=False)]


def _inputs(board: Board) -> list[bool]:
    """Each side's marks, and the lines in which one side alone has one mark, or two."""
    marks = "XO" if board.to_move == "X" else "OX"
    lines = ["".join(board.cells[square] for square in line).replace(".", "") for line in LINES]
    squares = [cell == mark for mark in marks for cell in board.cells]
    return squares + [line == mark * n for mark in marks for n in (1, 2) for line in lines]
