"""How well poker and the duel are learned: `python benchmarks/hidden_quality.py [long]`.

Each run has a core to itself. "long" is the recipe for a close solution of Leduc poker.
"""

import sys
import time

import numpy as np

from ttt_core.support.parallel import in_parallel
from ttt_studies import hidden

FIRST_SEED = 60_000
LONG = {
    "games": 31_000_000,
    "hidden": (256,),
    "average_learning_rate": 0.01,
    "batch_size": 4096,
    "games_at_once": 4000,
    "moves_per_update": 6000,
    "replay_size": 250_000,
    "reservoir_size": 10_000_000,
    "target_every": 2,
}


def graded(name: str, method: str, seed: int, settings: dict) -> tuple[float, float]:
    """The exploitability, or for the standard deck the score against the rules; and the seconds."""
    game = hidden.load(name)
    hidden.Training(game, method, games=1000).run()  # to leave out the compiling
    start = time.process_time()
    policy = hidden.Training(game, method, seed=seed, **settings).run().policy
    took = time.process_time() - start
    if name == "standard":
        return hidden.match(game, policy, hidden.rule_based(game), 2000, seed).value, took
    return hidden.exploitability(game, policy), took


def report(name: str, method: str, count: int, **settings: object) -> None:
    seeds = range(FIRST_SEED, FIRST_SEED + count)
    runs = in_parallel(lambda s: graded(name, method, s, settings), seeds, "runs", "processes")
    grades, times = np.array(runs).T
    print(
        f"{method} on {name}, {count} seeds: {grades.mean():.4f} ({grades.min():.4f} to "
        f"{grades.max():.4f}), in {np.median(times):.1f} s (at most {times.max():.1f})",
        flush=True,
    )


if __name__ == "__main__":
    if sys.argv[1:] == ["long"]:
        report("leduc", "nfsp", 4, **LONG)
    else:
        report("kuhn", "nfsp", 20)
        report("leduc", "nfsp", 10)
        report("standard", "dqn", 10)
        report("standard", "nfsp", 10)
        report("pocket", "nfsp", 10)
        duel = hidden.load("standard")
        score = hidden.match(duel, hidden.rule_based(duel), hidden.uniform(duel), 2000, FIRST_SEED)
        print(f"The rule-based agent against random play: {score.value:.4f}")
