"""How well PPO learns, with each task's defaults: `python benchmarks/ppo_quality.py [PART ...]`.

The parts are plain, deir, dungeons, macde and ledges. All take about twenty minutes on two cores.
"""

import sys
from typing import Any

import numpy as np

from ttt_core.support.parallel import in_parallel
from ttt_lab.support.estimates import mean
from ttt_studies import ppo

FIRST = 70_000


def histories(task: Any, count: int, **settings: Any) -> list[Any]:
    seeds = range(FIRST, FIRST + count)
    return in_parallel(lambda x: ppo.train(task, x, **settings).history, seeds, "runs", "processes")


def finals(task: Any, count: int, **settings: Any) -> Any:
    runs = histories(task, count, grade_every=10**9, **settings)
    return np.array([run.share_of_optimum.iloc[-1] for run in runs])


def plain() -> None:
    ends = finals(ppo.load("doorkey-5x5"), 40)
    print(f"DoorKey-5x5: {sum(ends >= 0.995)} of 40 reach 99.5%; the worst {ends.min():.2%}")


def deir() -> None:
    task = ppo.load("doorkey-8x8", view=3, noise=0.1)
    for bonus, steps, every in (("deir", 300_000, 8000), (None, 1_500_000, 40_000)):
        runs = histories(task, 20, bonus=bonus, steps=steps, grade_every=every)
        took = np.array([min(x.steps[x.share_of_optimum >= 0.9], default=np.inf) for x in runs])
        print(
            f"DoorKey-8x8, bonus {bonus}: {sum(took <= 300_000)} of 20 reach 90% in 300,000 steps, "
            f"and {sum(took <= steps)} in {steps:,}; the median is {np.median(took):,.0f}"
        )


def dungeons() -> None:
    def scores(job: tuple[int, int]) -> tuple[float, float]:
        task = ppo.load("dungeons", seeds=range(job[0] * 10_000, job[0] * 10_000 + job[1]))
        policy = ppo.train(task, job[0], grade_every=10**9).policy
        tests = ppo.load("dungeons", seeds=range(1000)).without(task)
        return ppo.grade(task, policy), ppo.grade(tests, policy)

    for count in (10, 2560):
        jobs = [(seed, count) for seed in range(FIRST, FIRST + 20)]
        training, test = np.array(in_parallel(scores, jobs, "runs", "processes")).T
        for name, values in (("test score", test), ("gap", training - test)):
            spread = f"{values.min():.3f} to {values.max():.3f}"
            print(f"{count:,} dungeons: the {name} is {values.mean():.3f} ({spread} on 20 seeds)")


def macde() -> None:
    for bonus in ("macde", "icm", "noise", None):
        ends = finals(ppo.load("pounce"), 40, bonus=bonus)
        off = ends[ends >= 0.5]
        how = f"; {sum(off >= 0.98)} reach 98%, median {np.median(off):.1%}" if len(off) else ""
        print(f"Pounce, bonus {bonus}: {len(off)} of 40 take off{how}")


def ledges() -> None:
    for die in (True, False):
        one, two = (
            finals(ppo.load("ledges", die=die), 40, advantage=x) for x in ("h-ppo", "ha-ppo")
        )
        gain = mean(two - one).formatted("{:+.3f}".format)
        print(f"Ledges, die {die}: H-PPO {one.mean():.3f}, HA-PPO {two.mean():.3f}, gain {gain}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (plain, deir, dungeons, macde, ledges)}
    for name in sys.argv[1:] or parts:
        parts[name]()
