"""The search study's speed, on one core. Run by `make bench`; see docs/performance.md."""

import subprocess
import sys
from functools import partial
from importlib.metadata import version

import pyspiel
from timing import compare, duration, in_turn, rate, row, seconds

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

    times = in_turn(
        partial(seconds, ours, max(1, 200_000 // playouts)),
        partial(seconds, lambda: bot.step(game.new_initial_state()), max(1, 20_000 // playouts)),
        repeats=9 if playouts <= 10_000 else 3,
    )
    label = f"UCT simulations a second, {GAMES[name]}, {playouts:,} each"
    compare(label, *(time / playouts for time in times), rate)


def solving() -> None:
    """In a new process, so that the import counts and the peak is the solver's own."""
    runs = [subprocess.check_output([sys.executable, "-c", SOLVE]).split() for _ in range(2)]
    for name, (time, peak) in zip(("first", "second"), runs, strict=True):
        row(f"Solving 4,4,4, {name} run", duration(float(time)), f"{int(peak) / 1e6:.0f} MB")


if __name__ == "__main__":
    row(f"One core; OpenSpiel {version('open_spiel')}", "ours", "OpenSpiel", "ratio")
    solving()
    for name in GAMES:
        for playouts in (1_000, 10_000, 100_000):
            simulations(name, playouts)
