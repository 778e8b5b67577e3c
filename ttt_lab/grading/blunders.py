"""Why a player scores less than the ceiling: the moves to blame, each with its exact cost."""

from dataclasses import dataclass

import numpy as np

from ttt_core.game import by_square_tables as solver
from ttt_core.game.by_square_tables import (
    best_safe_scores,
    boards,
    entries,
    move_results,
    scores_against_random,
)
from ttt_core.support.arrays import Floats

RESULTS = {0.0: "loss", 0.5: "draw", 1.0: "win"}


@dataclass(frozen=True)
class Blunder:
    board: str
    move: int
    better: tuple[int, ...]  # what the best unbeatable player does
    before: str  # the result under perfect play, without this move and with it
    after: str
    copies: int  # how many turned and mirrored forms of it are played; the next two add them up
    chance: float  # of being played in a game against a random opponent
    cost: float  # in expected score; below 0 for a gamble that pays


def blunders(policy: Floats, chances: Floats) -> list[Blunder]:
    """Every move that costs score or worsens the result under perfect play, the costliest first.

    `chances[position]` is how often the player has to move there. A move's cost is how much less
    it is worth than the best safe move, if both are followed by the best safe play, times how often
    it is played. Summed over a game these differences telescope, so all the costs add up to the
    gap between the ceiling and the player's score.
    """
    results, best_result = move_results(), np.fmax.reduce(move_results(), axis=1)
    played = chances[:, None] * policy
    shortfall = best_safe_scores()[:, None] - scores_against_random(safe=True)
    is_worse = (shortfall > solver.TIE) | (results < best_result[:, None])
    forms: dict[int, list[tuple[int, int]]] = {}
    for position, move in np.argwhere((played > 0) & is_worse).tolist():
        forms.setdefault(int(entries(True)[position, move]), []).append((position, move))
    found, model = [], solver.reference_policies()["safe"]
    for pairs in forms.values():
        position, move = max(pairs, key=lambda pair: played[pair])
        chance = float(sum(played[pair] for pair in pairs))
        blunder = Blunder(
            board=boards()[position].text,
            move=move,
            better=tuple(np.flatnonzero(model[position]).tolist()),
            before=RESULTS[best_result[position]],
            after=RESULTS[results[position, move]],
            copies=len(pairs),
            chance=chance,
            cost=chance * float(shortfall[position, move]),
        )
        found.append(blunder)
    return sorted(found, key=lambda blunder: -round(blunder.cost, 12))
