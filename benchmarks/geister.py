"""Geister's sweep and bounds beside the judge of listed games, on one core. Run by `make bench`."""

from functools import partial

from timing import compare, in_turn, row, seconds

from ttt_studies import hidden
from ttt_studies.hidden.policies import TabularPolicy
from ttt_studies.hidden.tree import build

GAME = hidden.load("geister 8")


def listing() -> None:
    build.cache_clear()
    build(GAME.rules)


if __name__ == "__main__":
    policy = hidden.belief_cfr(GAME, visits_per_ply=500_000)
    table = TabularPolicy(GAME, policy.chances(GAME.every_set()))
    sweep, listed, lists = in_turn(
        partial(seconds, partial(hidden.exploitability, GAME, policy)),
        partial(seconds, partial(hidden.exploitability, GAME, table)),
        partial(seconds, listing),
        repeats=3,
    )
    row("Geister, one core", "ours", "peer", "ratio")
    compare("8 plies: the sweep, and the listed judge", sweep, lists + listed)
    compare("the same, with the tree listed beforehand", sweep, listed)
    game = hidden.load("geister 12")
    policy = hidden.belief_cfr(game, visits_per_ply=500_000)
    judges = hidden.exploitability_bounds, hidden.exploitability
    timers = (partial(seconds, partial(judge, game, policy)) for judge in judges)
    compare("12 plies: the bounds, and the sweep", *in_turn(*timers, repeats=3))
