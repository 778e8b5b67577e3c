"""How well blackjack is learned: `python benchmarks/blackjack_quality.py [FIRST_SEED [SEEDS]]`."""

import sys

import numpy as np

from ttt_core.support.parallel import in_parallel
from ttt_studies.blackjack import Settings, grade, solve, train


def main(first: int = 50_000, count: int = 100) -> None:
    seeds = range(first, first + count)
    runs = in_parallel(lambda seed: grade(train(Settings(seed=seed)).policy), seeds, "runs")
    gaps = grade(solve()).expected_return - np.array([run.expected_return for run in runs])
    print(
        f"Seeds {first} to {first + count - 1}: {(gaps <= 0.0005).sum()} within 0.0005 of the best"
    )
    print(f"The mean gap is {gaps.mean():.5f}, and the largest {gaps.max():.5f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
