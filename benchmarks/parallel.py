"""Proofs, TDS and the split, beside one worker: `python benchmarks/parallel.py [PART ...]`.

The parts are proofs, threads, ranks, clusters and split. Threads and ranks need two idle cores.
"""

import statistics
import sys
from functools import partial
from importlib.util import find_spec
from itertools import count

import numpy as np
from timing import duration, in_turn, row, seconds

from ttt_core.support.parallel import in_parallel
from ttt_lab.support.estimates import Estimate, mean
from ttt_studies import search
from ttt_studies.search.notebook import simulated_proof, split_match

FIRST, HARD, BOARD = 70_000, 10_000, search.Position(8, 8, 5)


def proof_time(position: search.Position, threads: int = 1) -> float:
    return seconds(lambda: search.prove(position, prune=True, threads=threads))


def proofs() -> None:
    row("Pruned df-pn on one thread", "value", "nodes", "time")
    proof_time(search.Position(3, 3, 3))  # which compiles
    for game in ((5, 5, 4), (5, 6, 4), (4, 7, 4), (4, 8, 4), (4, 9, 4)):
        proof = search.prove(position := search.Position(*game), prune=True)
        took = statistics.median(proof_time(position) for _ in range(3))
        row(",".join(map(str, game)), str(proof.value), f"{proof.nodes:,}", duration(took))


def threads() -> None:
    """On 4,7,4 with two random marks: the first 20 positions, and the first 20 hard ones."""
    every, hard, seeds = [], [], count(FIRST)
    while len(hard) < 20:
        seed = next(seeds)
        position = search.Position(4, 7, 4, np.random.default_rng(seed).choice(28, 2, False))
        one, two = in_turn(*(partial(proof_time, position, n) for n in (1, 2)), repeats=5)
        alone, team = (simulated_proof(position, n, seed=seed) for n in (1, 8))
        assert alone.value == team.value
        every.append((one / two, alone.steps / team.steps, team.nodes / alone.nodes))
        hard += every[-1:] if alone.nodes >= HARD else []
    row("Against one thread: geometric means", "2 real", "8 simulated", "their nodes")
    for name, ratios in ((f"of {HARD:,} nodes or more", hard), ("as they come", every[:20])):
        means = map(statistics.geometric_mean, zip(*ratios, strict=True))
        row(f"20 positions, {name}", *(f"{each:.2f}x" for each in means))


def ranks() -> None:
    """A playout is set to take a millisecond, or is as many random games as take about that."""
    if not find_spec("mpi4py"):
        print('To time real ranks: python -m pip install -e ".[mpi]"')
        return

    def speed(workers: int, **playout: float) -> float:
        done = search.distributed_uct(BOARD, 1, workers=workers, seed=FIRST, **playout)
        return done.playouts / done.seconds

    games = round(statistics.mean(speed(1, games=1000) for _ in range(5)))
    row("TDS on two ranks against one", "real", "simulated", "difference")
    for name, playout in (("set", {"playout": 1e-3}), (f"{games:,} games", {"games": games})):
        one, two = np.mean([[speed(n, **playout) for n in (1, 2)] for _ in range(12)], axis=0)
        done = search.simulated_uct(BOARD, 1, workers=2, seed=FIRST, **{"playout": 1e-3} | playout)
        real, simulated = two / one, done.playouts * 1e-3 / done.seconds
        figures = f"{real:.2f}x", f"{simulated:.2f}x", f"{simulated / real - 1:+.0%}"
        row(f"playouts of {duration(1 / one)}: {name}", *figures)


def clusters() -> None:
    """For the time that 2,000 playouts take; the mean of four seeds."""

    def speed_up(workers: int, cost: float, depth_first: bool, seed: int) -> float:
        done = search.simulated_uct(
            BOARD, 2000 * cost, workers=workers, playout=cost, depth_first=depth_first, seed=seed
        )
        return done.playouts * cost / done.seconds

    row("TDS, simulated, against one worker", "plain", "depth-first")
    workers, cost = 1200, 1e-3  # the volume has the smaller clusters
    forms = [partial(speed_up, workers, cost, form) for form in (False, True)]
    runs = [in_parallel(form, range(FIRST, FIRST + 4), "runs", "threads") for form in forms]
    row(f"{workers:,} workers, {duration(cost)}", *(f"{np.mean(x):.0f}x" for x in runs))


def split() -> None:
    """The volume compares all the methods. These two are so close that they need more games."""

    def scores(groups: int) -> Estimate:
        match = partial(split_match, search.Position(7, 7, 5), 200, groups=groups)
        return mean(np.array([match(seed=seed) for seed in range(FIRST, FIRST + 20)]))

    row("8 workers against 1: 4,000 games of 7,7,5", "score")
    split, vote = scores(1), scores(8)
    for name, found in (("split", split), ("vote", vote), ("the split's lead", split.minus(vote))):
        row(name, found.formatted("{:.1%}".format))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (proofs, threads, ranks, clusters, split)}
    for name in sys.argv[1:] or parts:
        parts[name]()
