"""A learned code of the view: a variational autoencoder, whose β weighs the code's cost."""

from dataclasses import replace
from math import ceil, prod

import numpy as np

from ttt_core.neural.mlp import MLP
from ttt_core.support.arrays import Array
from ttt_studies.ppo.descent import Descent, Loss, minibatches
from ttt_studies.ppo.learner import PPOLearner, untrained
from ttt_studies.ppo.settings import Settings
from ttt_studies.ppo.tasks.task import Task

CODE_PART = 10  # the code gets a tenth of a run's steps
HIDDEN, BETA = 64, 0.02
RATE, BATCH, EPOCHS = 0.003, 100, 2


class CodeLearner(PPOLearner):
    """First it plays at random, and learns a code of what it sees. PPO then gets that alone."""

    def __init__(self, task: Task, settings: Settings) -> None:
        super().__init__(task, settings)
        self._chance = untrained(task, replace(settings, code=0), self._rng)
        self._coder = Autoencoder(prod(task.shape), settings.code, self._rng)

    def learn(self, length: int) -> None:
        left = ceil((self.settings.steps // CODE_PART - self.steps) / self.settings.lanes)
        if left <= 0:
            return super().learn(length)
        rollout = self._lanes.play(self._chance, min(length, left))
        self._coder.learn(rollout.inputs.reshape(-1, rollout.inputs.shape[-1]))
        self._policy = replace(self._policy, encoder=self._coder.encoder)
        self.steps += rollout.rewards.size


class Autoencoder:
    def __init__(self, inputs: int, size: int, rng: np.random.Generator) -> None:
        self.networks = [
            MLP.random([inputs, HIDDEN, 2 * size], rng),  # each number's mean, then its ln σ
            MLP.random([size, HIDDEN, inputs], rng, zero_output=False),
        ]
        self._size, self._rng, self._descent = size, rng, Descent(self.networks, RATE)

    @property
    def encoder(self) -> MLP:
        """A copy that gives only the means."""
        whole = self.networks[0]
        layers = [np.vstack(layer) for layer in whole.layers]
        layers[-1] = layers[-1][:, : self._size]
        return MLP([*whole.sizes[:-1], self._size], np.concatenate(layers, axis=None))

    def learn(self, views: Array) -> None:
        for rows in minibatches(len(views), BATCH, EPOCHS, self._rng):
            luck = self._rng.standard_normal((len(rows), self._size), np.float32)
            self._descent.step(loss(self.networks, views[rows], luck))


def loss(networks: list[MLP], views: Array, luck: Array) -> Loss:
    """The error in rebuilding a view from a drawn code, and the code's distance from N(0, 1)."""
    (encoder, decoder), count = networks, len(views)
    encoded = encoder.forward(views)
    means, log_spreads = np.hsplit(encoded[-1], 2)
    spreads = np.exp(log_spreads)
    decoded = decoder.forward(means + spreads * luck)
    errors = decoded[-1] - views
    divergence = np.sum((means**2 + spreads**2 - 1) / 2 - log_spreads)
    of_decoder, by_code = decoder.backward_to_inputs(decoded, errors / count)
    by_means = by_code + BETA / count * means
    by_log_spreads = by_code * spreads * luck + BETA / count * (spreads**2 - 1)
    of_encoder = encoder.backward(encoded, np.hstack([by_means, by_log_spreads]))
    return float(np.vdot(errors, errors) / 2 + BETA * divergence) / count, [of_encoder, of_decoder]
