"""A training run. The judge grades copies of the policy, and the learner never hears of it."""

from typing import Any, Self

import numpy as np
import pandas as pd

from ttt_core.support.errors import InputError
from ttt_core.support.parallel import progress
from ttt_core.support.rules import whole
from ttt_core.support.threads import one_blas_thread
from ttt_lab.support.interrupts import finishing_first
from ttt_studies.ppo.autoencoder import CodeLearner
from ttt_studies.ppo.judge import grade, optimum
from ttt_studies.ppo.learner import PPOLearner
from ttt_studies.ppo.policy import PPOPolicy
from ttt_studies.ppo.settings import STEPS, Settings
from ttt_studies.ppo.tasks.catalogue import checked
from ttt_studies.ppo.tasks.task import Task

MOST_GRADES = 100_000
ROLLOUT = whole(2, 100_000)  # a single advantage would be scaled to 0


def train(task: Task, seed: int = 0, steps: int | None = None, **settings: Any) -> "Training":
    """Learn a policy by PPO. The same task, seed and settings always give the same run."""
    run = Training(task, seed, steps, **settings)
    try:
        return run.run()
    except KeyboardInterrupt as stop:
        vars(stop)["run"] = run
        stop.add_note("The run so far is this exception's .run; in a notebook, sys.last_value.run.")
        raise


class Training:
    """A run that Ctrl-C only pauses: `policy` and `history` have all so far, and `run` goes on."""

    def __init__(self, task: Task, seed: int = 0, steps: int | None = None, **settings: Any):
        given = settings | {"seed": seed} | ({} if steps is None else {"steps": steps})
        self.task = checked(task)
        self.settings = Settings(**{**task.tuning, **given})
        _check(task, self.settings)
        self._learner = (CodeLearner if self.settings.code else PPOLearner)(task, self.settings)
        self._rows: list[dict[str, float]] = []
        self._note()

    @property
    def policy(self) -> PPOPolicy:
        return self._learner.policy

    @property
    def history(self) -> pd.DataFrame:
        """A row before training, one each `grade_every` steps, and one at the end."""
        return pd.DataFrame(self._rows)

    def run(self, until: int | None = None) -> Self:
        """Train on, to the end or to the first rollout that brings it to `until` steps."""
        learner, settings = self._learner, self.settings
        lanes, every = settings.lanes, settings.grade_every
        total = settings.steps - settings.steps % lanes
        until = total if until is None else min(total, STEPS.check("until", until))
        with progress(total, "steps") as advance, one_blas_thread(), np.errstate(all="ignore"):
            advance(learner.steps)
            while (before := learner.steps) < until:
                with finishing_first():
                    learner.learn(min(settings.rollout, (total - before) // lanes))
                    if not np.isfinite(learner.policy.network.parameters).all():
                        raise InputError(
                            f"The network's weights overflowed by step {learner.steps:,}. "
                            "Lower learning_rate."
                        )
                    if learner.steps == total or learner.steps // every > before // every:
                        self._note()
                advance(learner.steps - before)
        return self

    def _note(self) -> None:
        task, steps = self.task, self._learner.steps
        found = grade(task, self.policy if steps else None)  # untrained, it plays at random
        row = {"steps": steps, "expected_return": found, "share_of_optimum": found / optimum(task)}
        if self.task.has_strength:
            row["variance_explained"] = self._learner.explained
        self._rows.append(row)

    def __repr__(self) -> str:
        return f"<run of PPO on {self.task.name}, after {self._learner.steps:,} steps>"


def _check(task: Task, settings: Settings) -> None:
    if settings.advantage == "ha-ppo" and not task.has_strength:
        raise InputError(f"HA-PPO is for actions with a strength, and {task.name} has none.")
    if 0 < settings.steps < settings.lanes:
        raise InputError(f"{settings.steps} steps are fewer than the {settings.lanes} lanes.")
    rollout = ROLLOUT.check("lanes × rollout", settings.lanes * settings.rollout)
    if settings.steps // max(settings.grade_every, rollout) > MOST_GRADES:
        raise InputError(f"This run would be graded over {MOST_GRADES:,} times. Raise grade_every.")
