"""What happens at each history when both players follow a policy: for drawings, not for grades."""

import numpy as np

from ttt_core.support.arrays import Array, Floats
from ttt_studies.hidden.games import HiddenGame
from ttt_studies.hidden.judge import slot_chances
from ttt_studies.hidden.policies import Policy


def set_chances(game: HiddenGame, policy: Policy) -> Floats:
    """[set]: the chance that a game comes to it."""
    parents, chances = _edges(game, policy)
    reach = [1.0]
    for parent, chance in zip(parents.tolist(), chances.tolist(), strict=True):
        reach.append(reach[parent] * chance)
    return np.asarray(np.bincount(game.tree.histories.set + 1, reach)[1:], float)


def history_values(game: HiddenGame, policy: Policy) -> list[float]:
    """[history]: the first player's expected payoff from there."""
    parents, chances = _edges(game, policy)
    values: list[float] = game.tree.histories.payoff.tolist()
    for child in range(len(parents), 0, -1):
        values[parents[child - 1]] += float(chances[child - 1]) * values[child]
    return values


def _edges(game: HiddenGame, policy: Policy) -> tuple[Array, Floats]:
    """For each history but the first: its parent, and the chance of coming from there."""
    histories, first_slot = game.tree.histories, game.tree.sequences.first_slot
    parents = np.repeat(np.arange(game.tree.size), np.diff(histories.first_child))
    sets = histories.set[parents]
    order = np.arange(1, game.tree.size) - histories.first_child[parents]
    chosen = slot_chances(game, policy)[np.where(sets < 0, 0, first_slot[sets] + order)]
    return parents, histories.chance[1:] * chosen
