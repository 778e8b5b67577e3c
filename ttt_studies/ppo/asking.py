"""What a policy would do: ours, or anyone's function of an observation."""

from typing import Any

import numpy as np

from ttt_core.support.arrays import Array, Floats
from ttt_core.support.errors import InputError
from ttt_studies.ppo.policy import SPREAD, PPOPolicy
from ttt_studies.ppo.tasks.task import Task

TOLERANCE = 1e-4  # of a sum of chances, which may come from float32
RECHECKED = 32  # observations


def ask(task: Task, policy: Any, observations: Array) -> Floats:
    """[part, observation, kind]: chances; and for strengths, their means and spreads."""
    shape = (3 if task.has_strength else 1, len(observations), len(task.actions))
    if policy is None:
        answers = np.full(shape, np.array([1 / shape[2], 0, SPREAD])[: shape[0], None, None])
    elif isinstance(policy, PPOPolicy):
        if (policy.shape, policy.kinds) != (task.shape, shape[2]):
            raise InputError(
                f"This policy learned on {policy.task}, with observations of shape {policy.shape} "
                f"and {policy.kinds} actions. This task has {task.shape} and {shape[2]}."
            )
        strengths = policy.strengths(observations) if task.has_strength else ()
        answers = np.array([policy.probabilities(observations), *strengths])
    elif callable(policy) or hasattr(policy, "probabilities"):
        answers, again = (
            np.stack([_answer(task, _call(task, policy, each)) for each in some], axis=1)
            for some in (observations, observations[:RECHECKED])
        )
        if not np.allclose(answers[:, :RECHECKED], again, atol=TOLERANCE):
            raise InputError(
                "The policy answered differently when asked twice about one observation. It must "
                "return its chances, not a draw from them, and may have no memory."
            )
    else:
        raise InputError(
            "Give a policy, such as run.policy, or a function from an observation to the chance "
            f"of each action, not {type(policy).__name__}."
        )
    if task.die:
        answers[0] = 1 / shape[2]
    return answers


def _call(task: Task, policy: Any, observation: Array) -> Any:
    given = getattr(policy, "probabilities", policy)(observation.copy())
    if task.has_strength and hasattr(policy, "strengths"):
        return given, *policy.strengths(observation.copy())
    return given


def _answer(task: Task, given: Any) -> Floats:
    """[part, kind]"""
    kinds, parts = len(task.actions), 3 if task.has_strength else 1
    try:
        answer = np.array(given, float).reshape(parts, -1)
    except (TypeError, ValueError):
        answer = np.empty((0, 0))
    if answer.shape != (parts, kinds) or not np.isfinite(answer).all():
        wanted = f"{kinds} chances, one for each of: {', '.join(task.actions)}"
        if parts > 1:
            wanted += ", and then as many means and standard deviations of the strength"
        raise InputError(f"A policy must return {wanted}. It gave {given!r:.80}.")
    if (answer[::2] < 0).any() or abs(answer[0].sum() - 1) > TOLERANCE:
        raise InputError(
            "A policy's chances must add up to 1, and no chance or standard deviation can be "
            f"negative. It gave {given!r:.120}. Pass logits through a softmax first."
        )
    answer[0] /= answer[0].sum()
    return answer
