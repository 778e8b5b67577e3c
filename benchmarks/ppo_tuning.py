"""How the PPO chapters' settings were chosen: `python benchmarks/ppo_tuning.py [PART ...]`.

The parts are lamps, shy and dungeons. In each, every method gets equally many values of one
setting, on the same seeds, which the chapters don't use. All take about five minutes on two cores.
"""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ttt_core.support.parallel import in_parallel
from ttt_studies import ppo

FIRST = 1_000_000
AT_THE_END = 10**9  # steps between two grades


def tune(label: str, score: Callable[[Any, int], float], values: Sequence[Any], seeds: int) -> None:
    """Print the mean of `score(value, seed)` for each value, and the best value."""
    jobs = [(value, seed) for value in values for seed in range(FIRST, FIRST + seeds)]
    scores = in_parallel(lambda job: score(*job), jobs, "runs", "processes")
    means = np.reshape(scores, (len(values), seeds)).mean(axis=1)
    found = ", ".join(f"{value}: {mean:.3f}" for value, mean in zip(values, means, strict=True))
    print(f"{label}: the best is {values[means.argmax()]} ({found})", flush=True)


def final_share(task: Any, bonus: str, weight: float, seed: int) -> float:
    run = ppo.train(task, seed, 200_000, bonus=bonus, bonus_weight=weight, grade_every=AT_THE_END)
    return float(run.history.share_of_optimum.iloc[-1])


def softened_score(setting: str, value: Any, seed: int) -> float:
    """In unseen dungeons that are not the chapter's test, at the best temperature."""
    task = ppo.load("dungeons", seeds=range(seed * 100, seed * 100 + 40))
    policy = ppo.train(task, seed, 150_000, grade_every=AT_THE_END, **{setting: value}).policy
    unseen = ppo.load("dungeons", seeds=range(10_000, 10_500)).without(task)
    return max(ppo.grade(unseen, policy.softened(t)) for t in (1, 2, 4, 8, 16))


def lamps() -> None:
    task = ppo.load("doorkey-6x6", view=3, lamps=4)
    for bonus in ("deir", "deir-no-denominator", "deir-untrained", "icm", "noise"):
        tune(f"Lamps, {bonus}", partial(final_share, task, bonus), (0.001, 0.003, 0.01, 0.03), 6)


def shy() -> None:
    task = ppo.load("pounce", shy=True)
    for bonus in ("macde", "icm", "noise"):
        tune(f"Shy prey, {bonus}", partial(final_share, task, bonus), (0.01, 0.03, 0.1, 0.3, 1), 8)


def dungeons() -> None:
    grids: dict[str, Sequence[Any]] = {
        "l2": (0.001, 0.003, 0.01, 0.03),
        "entropy": (0.03, 0.1, 0.3, 1),
        "hidden": ((4, 4), (8, 8), (16, 16), (32, 32)),
        "code": (4, 8, 16, 32),
    }
    for setting, values in grids.items():
        tune(f"Dungeons, {setting}", partial(softened_score, setting), values, 4)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (lamps, shy, dungeons)}
    for name in sys.argv[1:] or parts:
        parts[name]()
