"""How well the defaults and presets learn: `python benchmarks/quality.py [FIRST_SEED [SEEDS]]`."""

import sys

import ttt_core as ttt
from ttt_core.games import PAGES, TIC_TAC_TOE


def main(first: int = 40_000, count: int = 100) -> None:
    print(f"Seeds {first} to {first + count - 1}")
    print(f"{'':<16}{'games':>10}{'sound':>8}{'mean score':>12}{'ceiling':>10}{'reach it':>10}")
    names = ["textbook", "optimal", "self-play", *(name for name in PAGES if name != TIC_TAC_TOE)]
    setups = {
        "default": ttt.Settings(),
        "network": ttt.NetworkSettings(),
        "learner.py": ttt.Settings(learner="learner.py:QLearner"),
        **{name: ttt.Settings.preset(name) for name in names},
    }
    for name, settings in setups.items():
        ceiling = ttt.load_game(settings.game).ceiling.expected_score
        last = ttt.sweep(settings, seeds=range(first, first + count)).groupby("seed").last()
        best = last.sound & ((last.expected_score - ceiling).abs() < 1e-9)
        print(
            f"{name:<16}{settings.games:>10,}{last.sound.sum():>8}"
            f"{last.expected_score.mean():>12.6f}{ceiling:>10.6f}{best.sum():>10}"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
