"""ICM, and our reading of MACDE: the bonus is the error in predicting what comes next."""

import numpy as np

from ttt_core.neural.mlp import MLP
from ttt_core.support.arrays import Array
from ttt_studies.ppo.bonuses.bonus import Bonus
from ttt_studies.ppo.descent import Descent, Loss, minibatches
from ttt_studies.ppo.playing import Rollout
from ttt_studies.ppo.policy import softmax

FEATURES, HIDDEN = 16, 32
FORWARD = 0.2  # the prediction's share of the loss; the rest is for guessing the action
RATE, BATCH = 0.003, 500


class Curiosity(Bonus):
    """The prediction is told the actions of so many `agents`: the agent's own, then its mates'."""

    def __init__(self, inputs: int, kinds: int, agents: int, rng: np.random.Generator) -> None:
        super().__init__()
        self._kinds, self._agents, self._rng = kinds, agents, rng
        self.networks = [
            MLP.random([inputs, HIDDEN, FEATURES], rng, zero_output=False),  # φ
            MLP.random([2 * FEATURES, HIDDEN, kinds], rng),  # which action lay between two φ
            MLP.random([FEATURES + agents * kinds, HIDDEN, FEATURES], rng),  # f: the next φ
        ]
        self._descent = Descent(self.networks, RATE)

    def novelty(self, rollout: Rollout) -> Array:
        encoder, _, predictor = self.networks
        features = encoder(_rows(rollout.inputs)).reshape(*rollout.inputs.shape[:-1], -1)
        guesses = predictor(_rows(np.concatenate([features[:-1], self._told(rollout)], axis=-1)))
        errors = (guesses - _rows(features[1:])).reshape(*rollout.ended.shape, -1)
        return np.asarray(np.einsum("tlf,tlf->tl", errors, errors))  # summed over the team

    def learn(self, rollout: Rollout, is_novel: Array) -> None:
        parts = rollout.inputs[:-1], rollout.inputs[1:], self._told(rollout)
        before, after, told = (_rows(part[~rollout.ended]) for part in parts)
        for rows in minibatches(len(told), BATCH, 1, self._rng):
            self._descent.step(loss(self.networks, before[rows], after[rows], told[rows]))

    def _told(self, rollout: Rollout) -> Array:
        """[step, lane, agent]: the actions that its prediction is given, one-hot."""
        hot = np.eye(self._kinds, dtype=np.float32)[rollout.kinds]
        return np.concatenate([np.roll(hot, -n, axis=2) for n in range(self._agents)], axis=-1)


def loss(networks: list[MLP], before: Array, after: Array, told: Array) -> Loss:
    """Guessing the action keeps in φ what the agent can change. Or φ would shrink to 0."""
    (encoder, guesser, predictor), count = networks, len(told)
    encoded = encoder.forward(np.vstack([before, after]))
    now, then = encoded[-1][:count], encoded[-1][count:]

    guessed = guesser.forward(np.hstack([now, then]))
    chances = softmax(guessed[-1])
    taken = told[:, : chances.shape[1]]
    surprise = -np.log(np.einsum("nk,nk->n", chances, taken) + 1e-30).mean()
    of_guesser, by_pair = guesser.backward_to_inputs(
        guessed, (1 - FORWARD) / count * (chances - taken)
    )

    predicted = predictor.forward(np.hstack([now, told]))
    errors = predicted[-1] - then
    pull = FORWARD / count * errors
    of_predictor, by_given = predictor.backward_to_inputs(predicted, pull)

    slope = np.vstack(
        [by_pair[:, :FEATURES] + by_given[:, :FEATURES], by_pair[:, FEATURES:] - pull]
    )
    total = (1 - FORWARD) * surprise + np.vdot(pull, errors) / 2
    return float(total), [encoder.backward(encoded, slope), of_guesser, of_predictor]


def _rows(values: Array) -> Array:
    return values.reshape(-1, values.shape[-1])
