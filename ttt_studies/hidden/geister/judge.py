"""What the study's judges need of a policy: that its memory is a machine's."""

import numpy as np

from ttt_core.support.errors import InputError
from ttt_core.support.parallel import progress
from ttt_studies.hidden.games import HiddenGame
from ttt_studies.hidden.geister.beliefs import Machine, turned
from ttt_studies.hidden.geister.game import Geister
from ttt_studies.hidden.geister.policy import BeliefPolicy, random_play
from ttt_studies.hidden.policies import Policy, Rule, Uniform, as_policy

MOST_LEVELS, ANY_LEVELS_UP_TO = 49, 12  # two policies' levels multiplied, for 2 GB; and plies


def machine_of(game: HiddenGame, policy: Policy | Rule) -> Machine | None:
    """None for any other game or kind of policy, which only the listed tree can judge."""
    if not isinstance(game, Geister) or not isinstance(policy, BeliefPolicy | Uniform):
        return None
    as_policy(game, policy)
    return (policy if isinstance(policy, BeliefPolicy) else random_play(game)).machine


def expected_payoff(first: Machine, second: Machine) -> float:
    """Ply by ply, with the games that lead to the same two states added up."""
    levels = first.states.levels, second.states.levels
    in_step = np.array_equal(first.onward, second.onward)  # as a policy is with itself
    if first.plies > ANY_LEVELS_UP_TO and levels[0] * levels[1] > MOST_LEVELS and not in_step:
        raise InputError(
            f"Policies with {levels[0]} and {levels[1]} levels can be in too many pairs of states. "
            f"Beyond {ANY_LEVELS_UP_TO} plies, their levels may multiply to {MOST_LEVELS} at most."
        )
    machines, size, total = (first, second), len(second.states.moves), 0.0
    states, weights = np.array([[each.states.start] for each in machines]), np.full((1, 4), 0.25)
    turns = np.array([[turned(deal, flips) for deal in range(4)] for flips in range(4)])
    with progress(first.plies, "plies") as advance:
        for ply in range(first.plies + 1):
            result = first.states.result[states[0]].repeat(2, axis=1)  # [row, deal]
            total += (-1) ** ply * float((weights * result).sum())
            if ply == first.plies:
                break
            seat = ply % 2
            chances = machines[seat].chances[states[seat]].repeat(2, axis=1)  # [row, deal, move]
            flows = chances * (weights * (result == 0))[:, :, None]
            rows, moves = np.nonzero(flows.any(axis=1))
            one, two = (x.onward[at[rows], moves] for x, at in zip(machines, states, strict=True))
            pairs, places = np.unique((one >> 2) * np.int64(size) + (two >> 2), return_inverse=True)
            cells = 4 * places[:, None] + turns[one & 3]
            summed = np.bincount(cells.ravel(), flows[rows, :, moves].ravel(), 4 * len(pairs))
            states, weights = np.array(np.divmod(pairs, size)), summed.reshape(-1, 4)
            advance(1)
    return total
