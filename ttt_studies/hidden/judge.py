"""The exact judge: what a policy earns, and what the best reply to it would.

A *plan* gives each slot the chance that its owner takes all the actions that lead to it. With
the opponent's plan fixed, one sweep back through a player's sets finds its best response.
Geister's own policies go to that game's judges, which list nothing.
"""

import numpy as np

from ttt_core.support.arrays import Floats, uniform_policy
from ttt_core.support.compiled import compiled
from ttt_core.support.threads import one_blas_thread
from ttt_studies.hidden.games import HiddenGame
from ttt_studies.hidden.geister.bounds import best_wins_between
from ttt_studies.hidden.geister.judge import expected_payoff, machine_of
from ttt_studies.hidden.geister.sweep import best_wins
from ttt_studies.hidden.policies import Policy, Rule, TabularPolicy, as_policy
from ttt_studies.hidden.tree import Sequences


def value(game: HiddenGame, policy: Policy | Rule, opponent: Policy | Rule | None = None) -> float:
    """The first player's expected payoff. The second plays `opponent`, or else the same policy."""
    one, other = (machine_of(game, x) for x in (policy, policy if opponent is None else opponent))
    if one and other:
        return expected_payoff(one, other)
    first = plan_of(game, policy)
    second = first if opponent is None else plan_of(game, opponent)
    ends, worth = game.tree.sequences.ends, game.tree.sequences.worth
    return float((worth * first[ends[:, 0]] * second[ends[:, 1]]).sum())


def exploitability(game: HiddenGame, policy: Policy | Rule) -> float:
    """What a best response wins from the policy, averaged over both seats. It is 0 at best."""
    machine = machine_of(game, policy)
    wins = best_wins(machine) if machine else best_values(game, policy)[:2]
    return max(0.0, float(np.mean(wins)))


def exploitability_bounds(game: HiddenGame, policy: Policy | Rule) -> tuple[float, float]:
    """A floor and a ceiling, for Geister of any length. In other games, they are equal."""
    if machine := machine_of(game, policy):
        floor, ceiling = np.mean(best_wins_between(machine), axis=0).clip(0).tolist()
        return min(floor, ceiling), ceiling  # where they meet, rounding could cross them
    return (exact := exploitability(game, policy)), exact


def best_response(game: HiddenGame, policy: Policy | Rule) -> Policy:
    """The policy that wins most from this one, in either seat. Exact ties are shared."""
    values, legal = best_values(game, policy), game.tree.legal
    table = np.full(legal.shape, -np.inf)
    table[legal] = values[2:]
    return TabularPolicy(game, uniform_policy(table == table.max(axis=1, keepdims=True)))


def slot_chances(game: HiddenGame, policy: Policy | Rule) -> Floats:
    with one_blas_thread():
        chances = as_policy(game, policy).chances(game.every_set()).astype(float)
    return game.tree.to_slots(chances / chances.sum(axis=1, keepdims=True))


def plan_of(game: HiddenGame, policy: Policy | Rule) -> Floats:
    slots = slot_chances(game, policy)
    plan = np.ones_like(slots)
    for player in (0, 1):
        make_plan(game.tree.sequences, player, slots, plan)
    return plan


def best_values(game: HiddenGame, policy: Policy | Rule) -> Floats:
    """[slot]: its owner's winnings with the best play from there on; [:2] is the whole game's."""
    plan = plan_of(game, policy)
    values = np.zeros_like(plan)
    for player in (0, 1):
        collect_payoffs(game.tree.sequences, player, plan, values)
    _take_best(game.tree.sequences, values)
    return values


@compiled
def make_plan(game: Sequences, player: int, policy: Floats, plan: Floats) -> None:
    for s in range(len(game.owner)):
        if game.owner[s] == player:
            reach = plan[game.parent[s]]
            for slot in range(game.first_slot[s], game.first_slot[s + 1]):
                plan[slot] = reach * policy[slot]


@compiled
def collect_payoffs(game: Sequences, player: int, plan: Floats, values: Floats) -> None:
    """Add each payoff to the player's last slot, times the chance that the others allow it."""
    sign = 1 - 2 * player
    for end in range(len(game.worth)):
        values[game.ends[end, player]] += sign * game.worth[end] * plan[game.ends[end, 1 - player]]


@compiled
def _take_best(game: Sequences, values: Floats) -> None:
    for s in range(len(game.owner) - 1, -1, -1):
        best = -np.inf
        for slot in range(game.first_slot[s], game.first_slot[s + 1]):
            best = max(best, values[slot])
        values[game.parent[s]] += best
