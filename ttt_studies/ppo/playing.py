"""Episodes side by side, played a rollout at a time. One that ends is followed by a new one."""

from typing import NamedTuple

import numpy as np

from ttt_core.support.arrays import Array
from ttt_core.support.compiled import compiled
from ttt_studies.ppo.policy import Heads, PPOPolicy
from ttt_studies.ppo.tasks.task import Action, Task


class Rollout(NamedTuple):
    """[step, lane, agent, ...]. The first two have one step more: where the lanes now stand."""

    inputs: Array
    outputs: Array  # the network's
    kinds: Array
    strengths: Array  # as drawn, before the task cuts them; 0 if it has none
    rewards: Array  # [step, lane]
    ended: Array  # [step, lane]: by the rules or the time limit. The next inputs begin an episode.


class Lanes:
    def __init__(self, task: Task, count: int, rng: np.random.Generator) -> None:
        self._task, self._rng = task, rng
        self._states, self._times = task.start(count, rng), np.zeros(count, int)
        self._seen = task.observe(self._states, rng)

    def play(self, policy: PPOPolicy, steps: int) -> Rollout:
        task, rng, shape = self._task, self._rng, (len(self._states), self._task.agents)
        inputs, outputs = (
            np.empty((steps + 1, shape[0] * shape[1], policy.network.sizes[n]), np.float32)
            for n in (0, -1)
        )
        kinds, strengths = np.empty((steps, *shape), int), np.zeros((steps, *shape), np.float32)
        rewards, ended = np.empty((steps, shape[0])), np.empty((steps, shape[0]), bool)
        luck, fresh = rng.random((steps, inputs.shape[1])), task.start(ended.size, rng)
        for t in range(steps + 1):
            inputs[t] = policy.inputs(self._seen)
            outputs[t] = policy.network(inputs[t])
            if t == steps:
                break
            chosen = kinds[t].ravel()
            draw(outputs[t], luck[t], np.empty(policy.kinds), chosen)
            if task.has_strength:
                heads, rows = Heads.of(outputs[t], policy.kinds), np.arange(len(chosen))
                strengths[t].flat = rng.normal(heads.means, heads.spreads)[rows, chosen]
            after, rewards[t], over = task.step(
                self._states, Action(kinds[t], strengths[t]), self._times, rng
            )
            self._times += 1
            ended[t] = over | (self._times == task.limit)
            self._times[ended[t]] = 0
            self._states = np.where(ended[t], fresh[t::steps], after)
            self._seen = task.observe(self._states, rng)
        given, found = (each.reshape(steps + 1, *shape, -1) for each in (inputs, outputs))
        return Rollout(given, found, kinds, strengths, rewards, ended)


@compiled
def draw(outputs: Array, luck: Array, chances: Array, chosen: Array) -> None:
    """Choose from the softmax of each row's first outputs, by a number in [0, 1)."""
    for n in range(len(outputs)):
        fill_softmax(outputs[n], chances)
        k, left = 0, luck[n] - chances[0]
        while left >= 0 and k < len(chances) - 1:
            k += 1
            left -= chances[k]
        chosen[n] = k


@compiled
def fill_softmax(logits: Array, chances: Array) -> float:
    """Returns ln Σ exp(logit), so that a choice's ln π is its logit less this."""
    top, total = logits[0], 0.0
    for k in range(len(chances)):
        top = max(top, logits[k])
    for k in range(len(chances)):
        chances[k] = np.exp(logits[k] - top)
        total += chances[k]
    for k in range(len(chances)):
        chances[k] *= 1 / total
    return float(top + np.log(total))
