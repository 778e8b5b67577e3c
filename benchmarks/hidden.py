"""The poker solvers beside OpenSpiel's and LiteEFG's, on Leduc and one core. Run by `make bench`.

Both peers are written in C++.
"""

from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec

import pyspiel
from timing import compare, in_turn, rate, row, seconds

from ttt_core.support.threads import silently
from ttt_studies import hidden

OURS, THEIRS = hidden.load("leduc"), pyspiel.load_game("leduc_poker")


def race(name: str, ours: Callable[[int], object], count: int, step: Callable[[], object]) -> None:
    """Ours is whole calls. The peer is stepped on, a twentieth as often each time."""
    whole, one = in_turn(
        partial(seconds, partial(ours, count)), partial(seconds, step, count // 20), repeats=19
    )
    compare(f"{name} iterations a second", whole / count, one, rate)


def grades(name: str, ours: object, solver: object) -> None:
    theirs = pyspiel.exploitability(THEIRS, solver.average_policy())
    row(name, f"{hidden.exploitability(OURS, ours):.2e}", f"{theirs:.2e}")


def race_liteefg() -> None:
    import LiteEFG
    from LiteEFG.baselines import CFRplus

    with silently():  # it prints a banner
        solver, game = CFRplus.graph(), LiteEFG.OpenSpielEnv(THEIRS, traverse_type="Enumerate")
        game.set_graph(solver)

    def step() -> None:
        solver.update_graph(game)
        game.update_strategy(solver.current_strategy())  # which adds it to the average

    row(f"Leduc poker, one core; LiteEFG {version('liteefg')}", "ours", "LiteEFG", "ratio")
    race("CFR+", partial(hidden.cfr_plus, OURS), 1000, step)
    ours = hidden.exploitability(OURS, hidden.cfr_plus(OURS, 1000))
    by_seat = game.exploitability(solver.current_strategy(), "linear-avg-iterate")
    row("Exploitability after 1,000", f"{ours:.2e}", f"{sum(by_seat) / 2:.2e}")


if __name__ == "__main__":
    row(f"Leduc poker, one core; OpenSpiel {version('open_spiel')}", "ours", "OpenSpiel", "ratio")
    plus, sampled = pyspiel.CFRPlusSolver(THEIRS), pyspiel.ExternalSamplingMCCFRSolver(THEIRS, 0)
    race("CFR+", partial(hidden.cfr_plus, OURS), 1000, plus.evaluate_and_update_policy)
    grades("Exploitability after 1,000", hidden.cfr_plus(OURS, 1000), plus)
    race("Monte Carlo CFR", partial(hidden.mccfr, OURS), 100_000, sampled.run_iteration)
    grades("Exploitability after 100,000", hidden.mccfr(OURS, 100_000), sampled)
    if find_spec("LiteEFG"):
        race_liteefg()
    else:
        print("LiteEFG is not installed. `make bench` builds it, which needs a C++ compiler.")
