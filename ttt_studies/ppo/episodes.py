"""One episode at a time, for the environments and for people to look at."""

from typing import Any, NamedTuple

import numpy as np

from ttt_core.support.arrays import Array, Floats
from ttt_core.support.ranges import SEED
from ttt_studies.ppo.asking import ask
from ttt_studies.ppo.tasks.catalogue import checked
from ttt_studies.ppo.tasks.task import Action, Task


class Episode:
    def __init__(self, task: Task, rng: np.random.Generator) -> None:
        self.task, self._rng = task, rng
        self.states = [int(task.start(1, rng)[0])]
        self.seen = self._look()  # [agent, ...]
        self.ended = False  # by the rules

    @property
    def timed_out(self) -> bool:
        return len(self.states) > self.task.limit and not self.ended

    def step(self, kinds: Array, strengths: Array) -> float:
        """Each has a number for each agent. Returns the reward."""
        now, time = np.array(self.states[-1:]), np.array([len(self.states) - 1])
        outcome = self.task.step(now, Action(kinds[None], strengths[None]), time, self._rng)
        self.states.append(int(outcome.states[0]))
        self.seen, self.ended = self._look(), bool(outcome.ended[0])
        return float(outcome.rewards[0])

    def _look(self) -> Array:
        return np.asarray(self.task.observe(np.array(self.states[-1:]), self._rng)[0])


class EpisodeStep(NamedTuple):
    answers: Floats  # [part, agent, kind], as from `ask`
    kinds: Array
    strengths: Array
    reward: float


def play(task: Task, policy: Any, seed: int) -> tuple[Episode, list[EpisodeStep]]:
    """With one seed, all policies have the same start."""
    world, choices = np.random.default_rng(SEED.check("seed", seed)).spawn(2)
    episode, steps = Episode(checked(task), world), []
    while not (episode.ended or episode.timed_out):
        answers = ask(task, policy, episode.seen)
        kinds = np.array([choices.choice(len(row), p=row) for row in answers[0]])
        strengths = np.zeros(task.agents)
        if task.has_strength:
            strengths[:] = choices.normal(*answers[1:, range(task.agents), kinds])
        steps.append(EpisodeStep(answers, kinds, strengths, episode.step(kinds, strengths)))
    return episode, steps
