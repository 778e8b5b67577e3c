"""What all tasks share. A state is a number, and many episodes go on side by side, in lanes."""

from collections.abc import Mapping
from pkgutil import resolve_name
from reprlib import repr as brief
from typing import Any, NamedTuple

import numpy as np

from ttt_core.support.arrays import Array, Flags, Floats
from ttt_core.support.errors import InputError


class Action(NamedTuple):
    kinds: Array  # [lane, agent]: places in `Task.actions`
    strengths: Array  # the same; a task that has them cuts them to −1…1


class Transition(NamedTuple):
    states: Array
    rewards: Floats  # a team shares one
    ended: Flags  # by the rules; the time limit is the caller's to apply


class Task:
    name: str
    options: Mapping[str, Any]  # with the name, what `load` needs to make it again
    actions: tuple[str, ...]
    limit: int  # steps in an episode
    discount: float  # that of the grade
    tuning: Mapping[str, Any]  # the learner's settings, where they differ from the usual ones
    agents = 1
    has_strength = False  # each action takes a number too
    die = False  # chance picks the kind of action
    bounds = (-1.0, 1.0)  # of each number of an observation, before its noise
    noise = 0.0  # the standard deviation of what is added to each number of an observation
    lamps = 0.0  # if not 0, each cell's last number is ± this, by the toss of a coin at every step
    centre: float | Array = 0.0  # a network is given (observation − centre) / spread
    spread = 1.0

    views: Array  # [view, ...]: every observation, without its noise and with its lamps at 0
    starts: Array  # the first states,
    start_chances: Floats  # and how likely each is

    @property
    def shape(self) -> tuple[int, ...]:
        """That of one agent's observation."""
        return self.views.shape[1:]

    def start(self, lanes: int, rng: np.random.Generator) -> Array:
        return rng.choice(self.starts, lanes, p=self.start_chances)

    def observe(self, states: Array, rng: np.random.Generator) -> Array:
        """[lane, agent, ...]"""
        seen: Array = self.views[self.view_of(states)]
        if self.lamps:
            seen[..., -1] = rng.choice([-self.lamps, self.lamps], seen.shape[:-1])
        if self.noise:
            seen = seen + self.noise * rng.standard_normal(seen.shape, np.float32)
        return seen

    def view_of(self, states: Array) -> Array:
        """[lane, agent]: places in `views`."""
        return states[:, None]

    def step(
        self, states: Array, action: Action, times: Array, rng: np.random.Generator
    ) -> Transition:
        """`times` counts the steps that each episode has had before this one."""
        raise NotImplementedError

    def freeze(self) -> "Task":
        """Everyone who loads it shares this one object."""
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False
        self._is_frozen = True
        return self

    def __setattr__(self, name: str, value: object) -> None:
        if "_is_frozen" in vars(self):
            raise InputError("A task can't be changed. Give ppo.load the options that you want.")
        super().__setattr__(name, value)

    def __deepcopy__(self, _: object) -> "Task":
        return self  # it never changes

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker makes the tables once, and isn't sent them with every job."""
        return remake, (self.name, dict(self.options))

    def __repr__(self) -> str:
        told = (f", {key}={brief(value)}" for key, value in self.options.items())
        return f"<task {self.name}{''.join(told)}>"


def remake(name: str, options: Mapping[str, Any]) -> Task:
    task: Task = resolve_name("ttt_studies.ppo:load")(name, **options)
    return task
