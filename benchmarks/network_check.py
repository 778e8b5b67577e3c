"""How often `ttt.check` errs on the networks of tests/network_designs.py, over many seeds."""

import sys
import time
import warnings
from collections import Counter
from dataclasses import replace
from pathlib import Path

import ttt_core as ttt
from ttt_lab.check.network import check_network

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from network_designs import MISTAKES, RIGHT

SEEDS = range(100, 105)
USUAL = ttt.NetworkSettings(hidden=[64], learning_rate=0.01, reward_loss=-1)


def outcome(network: type, game: str, seed: int) -> str:
    settings = replace(USUAL, learner=network, game=game, seed=seed, **RIGHT.get(network, {}))
    result = check_network(settings)  # `ttt.check` always takes seed 0
    if network in RIGHT:
        if not result.ok:
            return "false alarm"
        return "right, passed with a note" if result.remarks else "right, passed"
    if result.ok:
        return "slip, missed"
    return "slip, found" if MISTAKES[network] in str(result) else "slip, found in other words"


if __name__ == "__main__":
    warnings.simplefilter("ignore", RuntimeWarning)  # some of the slips overflow
    total = Counter[str]()
    for network in (*RIGHT, *MISTAKES):
        for game in ("tic-tac-toe", "nim"):
            start = time.process_time()
            found = Counter(outcome(network, game, seed) for seed in SEEDS)
            seconds = (time.process_time() - start) / len(SEEDS)
            print(f"{network.__name__}, {game}: {dict(found)}, {seconds:.1f} s each", flush=True)
            total += found
    print(dict(total))
