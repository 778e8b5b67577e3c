"""Why a player scores less than the ceiling: the moves to blame, each with its exact cost."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from ttt_core.game import solver
from ttt_core.game.board import Board, Game
from ttt_core.game.judge import turn_chances
from ttt_core.game.mistakes import RESULT_NAMES
from ttt_core.game.rules import Move
from ttt_core.support.arrays import Flags, Floats

MOST_BLUNDERS = 5


@dataclass(frozen=True)
class Blunder:
    board: Board
    move: Move
    better: tuple[Move, ...]  # what the best sound player does
    before: str  # the result under perfect play, without this move and with it
    after: str
    copies: int  # how many symmetric forms of it are played; the next two add them up
    chance: float  # of being played in a game against a random opponent
    cost: float  # in expected score; below 0 for a gamble that pays

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"board": self.board.text, "to_move": self.board.to_move}


@dataclass(frozen=True)
class Blunders:
    costliest: list[Blunder]  # the costliest first
    count: int  # of all of them
    gambles: bool  # the moves that make it unsound raise its score, on the whole


def blunders(
    game: Game, policy: Floats, seats: tuple[int, ...], most: int = MOST_BLUNDERS
) -> Blunders:
    """The moves that cost score, or that give away the value of the player's seat.

    A move's cost is how much less it is worth than the best safe move, if both are followed by the
    best safe play, times how often it is played. Summed over a game these differences telescope,
    so all the costs add up to the gap between the ceiling and the player's score.
    """
    shortfall, is_unsafe = _faults(game)
    played = turn_chances(game, policy, seats)[game.parent] * policy
    edges = np.flatnonzero((played > 0) & ((shortfall > solver.TIE) | is_unsafe))
    # Symmetric moves are forms of one blunder.
    _, firsts, blunder_of = np.unique(
        game.entries(True)[edges], return_index=True, return_inverse=True
    )
    chances = np.bincount(blunder_of, played[edges])
    costs = chances * shortfall[edges[firsts]]

    costliest = []
    for number in np.lexsort((firsts, -costs.round(12)))[:most]:
        forms = edges[blunder_of == number]
        edge = forms[played[forms].argmax()]
        board, results = game.boards[int(game.parent[edge])], solver.move_results(game)
        model = solver.reference_policies(game)["safe"][board.edges]
        blunder = Blunder(
            board=board,
            move=game.moves[game.label[edge]],
            better=tuple(board.legal_moves[at] for at in np.flatnonzero(model)),
            before=RESULT_NAMES[results[board.edges].max()],
            after=RESULT_NAMES[results[edge]],
            copies=len(forms),
            chance=float(chances[number]),
            cost=float(costs[number]),
        )
        costliest.append(blunder)
    gambles = costs[is_unsafe[edges[firsts]]].sum() < -solver.TIE
    return Blunders(costliest, len(costs), bool(gambles))


@lru_cache(maxsize=8)
def _faults(game: Game) -> tuple[Floats, Flags]:
    """[edge]: how much less than the best safe move it is worth, and whether it is not safe."""
    best = solver.best_safe_scores(game)[game.parent]
    return best - solver.scores_against_random(game, safe=True), ~solver.safe_moves(game)
