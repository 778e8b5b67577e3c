"""How well the defaults and presets learn: `python benchmarks/quality.py [FIRST_SEED [SEEDS]]`."""

import sys

import ttt_core as ttt


def main(first: int = 40_000, count: int = 100) -> None:
    ceiling = ttt.load_game().ceiling.expected_score
    print(f"Seeds {first} to {first + count - 1}")
    print(f"{'':<12}{'games':>10}{'unbeatable':>12}{'mean score':>12}{'at the ceiling':>16}")
    network = ttt.NetworkSettings()
    presets = {name: ttt.Settings.preset(name) for name in ("textbook", "optimal", "self-play")}
    others = {"network": network, "learner.py": ttt.Settings(learner="learner.py:QLearner")}
    for name, settings in {"default": ttt.Settings(), **presets, **others}.items():
        last = ttt.sweep(settings, seeds=range(first, first + count)).groupby("seed").last()
        best = last.unbeatable & ((last.expected_score - ceiling).abs() < 1e-9)
        print(
            f"{name:<12}{settings.games:>10,}{last.unbeatable.sum():>12}"
            f"{last.expected_score.mean():>12.6f}{best.sum():>16}"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
