"""PPO, from top to bottom: play a rollout, work out its advantages, and learn from it."""

from dataclasses import replace
from math import prod

import numpy as np

from ttt_core.neural.mlp import MLP
from ttt_core.support.arrays import Array
from ttt_studies.ppo.bonuses.catalogue import bonus_for
from ttt_studies.ppo.descent import Descent, Loss, minibatches
from ttt_studies.ppo.losses import Batch, choice_loss, gae, strength_loss, value_loss
from ttt_studies.ppo.playing import Lanes, Rollout
from ttt_studies.ppo.policy import Heads, PPOPolicy, softmax
from ttt_studies.ppo.settings import Settings
from ttt_studies.ppo.tasks.task import Task


class PPOLearner:
    """One network gives the policy and its values. A team's agents all use it."""

    def __init__(self, task: Task, settings: Settings) -> None:
        self.task, self.settings, self.steps = task, settings, 0
        playing, self._rng, exploring = np.random.default_rng(settings.seed).spawn(3)
        self._lanes = Lanes(task, settings.lanes, playing)
        self._policy = untrained(task, settings, self._rng)
        self._descent = Descent([self._policy.network], settings.learning_rate)
        self._bonus = bonus_for(task, settings, self._policy.network.sizes[0], exploring)
        self.explained = np.nan  # the share of the latest advantages' variance due to the kind

    @property
    def policy(self) -> PPOPolicy:
        """As it stands now. Further learning leaves this copy alone."""
        return replace(self._policy, steps=self.steps, network=self._policy.network.copy())

    def learn(self, length: int) -> None:
        """From so many more steps in each lane."""
        settings, done = self.settings, self.steps
        rollout = self._lanes.play(self._policy, length)
        rewards = rollout.rewards
        if self._bonus and done < settings.bonus_steps:
            weight = settings.bonus_weight * fading(done, min(settings.bonus_steps, settings.steps))
            rewards = rewards + weight * self._bonus.pay(rollout)
        batch = self._batch(rollout, rewards)
        for rows in minibatches(len(batch.kinds), settings.batch_size, settings.epochs, self._rng):
            some = Batch(*(part.take(rows, axis=0) for part in batch))
            found = loss(self._policy.network, some, self.task, settings)
            self._descent.step(found, pace=fading(done, settings.steps))
        self.steps += rewards.size

    def _batch(self, rollout: Rollout, rewards: Array) -> Batch:
        settings, count = self.settings, len(self.task.actions)
        advantages = np.empty(rollout.kinds.shape, np.float32)
        values = rollout.outputs[..., count]
        gae(rewards, values, rollout.ended, settings.discount, settings.gae, advantages)

        kinds, strengths = rollout.kinds.ravel(), rollout.strengths.ravel()
        chosen = np.arange(len(kinds)), kinds
        old = Heads.of(rollout.outputs[:-1].reshape(len(kinds), -1), count)
        of_kind = of_strength = whole = advantages.ravel()
        returns, log_densities = whole + old.values, np.zeros_like(strengths)
        if self.task.has_strength:
            means, spreads, q = old.means[chosen], old.spreads[chosen], old.kind_values[chosen]
            log_densities = -(((strengths - means) / spreads) ** 2) / 2 - np.log(spreads)
            self.explained = 1 - np.var(returns - q) / (np.var(whole) + 1e-12)
            if settings.advantage == "ha-ppo":
                of_kind, of_strength = q - old.values, returns - q
        scale = whole.std() + np.float32(1e-8)  # one for both, so that neither is blown up
        return Batch(
            inputs=rollout.inputs[:-1].reshape(len(kinds), -1),
            kinds=kinds,
            log_chances=np.log(softmax(old.logits)[chosen]),
            advantages=(of_kind - of_kind.mean()) / scale,
            returns=returns,
            strengths=strengths,
            log_densities=log_densities,
            strength_advantages=(of_strength - of_strength.mean()) / scale,
        )


def loss(network: MLP, batch: Batch, task: Task, settings: Settings) -> Loss:
    activations, kinds = network.forward(batch.inputs), len(task.actions)
    outputs, slope = activations[-1], np.zeros_like(activations[-1])
    heads, slopes = Heads.of(outputs, kinds), Heads.of(slope, kinds)
    total = value_loss(heads, batch, slopes)
    if not task.die:  # or else the logits stay at 0, and the kind is drawn evenly
        total += choice_loss(outputs, kinds, batch, settings.clip, settings.entropy, slope)
    if task.has_strength:
        total += strength_loss(heads, batch, settings.clip, slopes)
    gradient = network.backward(activations, slope)
    if settings.l2:
        total += settings.l2 / 2 * float(network.parameters @ network.parameters)
        gradient += settings.l2 * network.parameters
    return total, [gradient]


def fading(done: int, steps: int) -> float:
    """1 for the first half, and then evenly down to 0, so that nothing upsets the last steps."""
    return min(1, 2 * (1 - done / steps))


def untrained(task: Task, settings: Settings, rng: np.random.Generator) -> PPOPolicy:
    """It plays at random."""
    size, kinds = prod(task.shape), len(task.actions)
    sizes = [settings.code or size, *settings.hidden, Heads.width(kinds, task.has_strength)]
    encoder = MLP.random([size, settings.code], rng) if settings.code else None
    centre, spread = (np.full(size, each, np.float32) for each in (task.centre, task.spread))
    return PPOPolicy(
        task.name, 0, task.shape, kinds, centre, spread, encoder, MLP.random(sizes, rng)
    )
