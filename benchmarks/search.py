"""The search study's speed, on one core. Run by `make bench`; see docs/performance.md."""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import version

import pyspiel
from timing import compare, duration, in_turn, rate, row

from ttt_studies.search import Position, Tree

GAMES = {"tic_tac_toe": (3, 3, 3), "mnk(m=4,n=4,k=4)": (4, 4, 4)}
SOLVE = """
import resource, sys, time
start = time.perf_counter()
from ttt_studies.search import solve
solve(4, 4, 4)
unit = 1 if sys.platform == "darwin" else 1024
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
print(time.perf_counter() - start, peak)
"""


def processor_seconds(work: Callable[[], object], calls: int) -> float:
    """Other programs on the machine disturb this less than they do the clock on the wall."""
    start = time.process_time()
    for _ in range(calls):
        work()
    return (time.process_time() - start) / calls


def simulations(name: str, playouts: int) -> None:
    """Whole searches from the empty board. Neither side merges moves or solves endings."""
    game, empty = pyspiel.load_game(name), Position(*GAMES[name])
    # Its results run from −1 to 1, so its constant is twice ours.
    bot = pyspiel.MCTSBot(
        game, pyspiel.RandomRolloutEvaluator(1, 0), 2.0, playouts, 10**4, False, 0, False
    )
    seeds = iter(range(10**9))

    def ours() -> int:
        return Tree(empty, seed=next(seeds), symmetry=False).grow(playouts).best_move()

    def theirs() -> int:
        return int(bot.step(game.new_initial_state()))

    times = in_turn(
        partial(processor_seconds, ours, max(1, 200_000 // playouts)),
        partial(processor_seconds, theirs, max(1, 20_000 // playouts)),
        repeats=21 if name == "tic_tac_toe" else 3,
    )
    label = f"UCT simulations a second, {GAMES[name]}, {playouts:,} each"
    compare(label, *(each / playouts for each in times), rate)


def solving() -> None:
    """In a new process, so that the import counts and the peak is the solver's own."""
    runs = [subprocess.check_output([sys.executable, "-c", SOLVE]).split() for _ in range(2)]
    for name, (took, peak) in zip(("first", "second"), runs, strict=True):
        row(f"Solving 4,4,4, {name} run", duration(float(took)), f"{int(peak) / 1e6:.0f} MB")


if __name__ == "__main__":
    row(f"One core; OpenSpiel {version('open_spiel')}", "ours", "OpenSpiel", "ratio")
    solving()
    for name in GAMES:
        for playouts in (1_000, 10_000, 100_000):
            simulations(name, playouts)
