"""The least that a pure policy gives away: one that leaves nothing to chance."""

from collections import defaultdict

import numpy as np

from ttt_core.support.errors import InputError
from ttt_studies.hidden.catalogue import load
from ttt_studies.hidden.games import HiddenGame, checked_game
from ttt_studies.hidden.judge import best_values
from ttt_studies.hidden.policies import TabularPolicy

MOST_PLANS = 10_000  # for each seat
Plan = tuple[int, ...]  # the slots that it takes; see tree.py


def least_pure_exploitability(game: HiddenGame | None = None) -> float:
    """Try every pure policy of a tiny game, which is Kuhn poker if none is given."""
    game = load("kuhn") if game is None else checked_game(game)
    least = [min(_loss(game, seat, plan) for plan in _plans(game, seat)) for seat in (0, 1)]
    return max(0.0, float(np.mean(least)))


def _plans(game: HiddenGame, seat: int) -> list[Plan]:
    """A plan makes no choice in the sets that its own earlier choices rule out."""
    sequences, sets_after = game.tree.sequences, defaultdict(list)
    for number, parent in enumerate(sequences.parent):
        sets_after[parent].append(number)

    def plans_from(slot: int) -> list[Plan]:
        plans: list[Plan] = [(slot,)]
        for number in sets_after[slot]:
            choices = range(sequences.first_slot[number], sequences.first_slot[number + 1])
            ways_on = [plan for choice in choices for plan in plans_from(choice)]
            if len(plans) * len(ways_on) > MOST_PLANS:
                raise InputError(
                    f"The game {game.name!r} has too many pure policies to try: "
                    f"the limit is {MOST_PLANS:,} for each seat."
                )
            plans = [plan + way for plan in plans for way in ways_on]
        return plans

    return plans_from(seat)


def _loss(game: HiddenGame, seat: int, plan: Plan) -> float:
    """What the other seat's best response wins from it."""
    taken = np.zeros(game.tree.sequences.first_slot[-1])
    taken[list(plan)] = 1
    policy = TabularPolicy(game, game.tree.to_chances(taken))
    return float(best_values(game, policy)[1 - seat])
