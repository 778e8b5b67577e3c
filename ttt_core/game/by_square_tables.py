"""The judge and the solver on tables of nine columns, for code that has not moved to edges yet."""

from typing import Any, NamedTuple

import numpy as np

from ttt_core.game import judge, players, solver
from ttt_core.game.board import tic_tac_toe
from ttt_core.game.judge import Grade as Grade
from ttt_core.game.listing import DRAW as DRAW
from ttt_core.game.listing import LOSS as LOSS
from ttt_core.game.listing import START as START
from ttt_core.game.listing import WIN as WIN
from ttt_core.game.listing import O as O
from ttt_core.game.listing import X as X
from ttt_core.game.players import Player as Player
from ttt_core.game.players import grade as grade
from ttt_core.game.players import seats_of as seats_of
from ttt_core.game.solver import TIE as TIE
from ttt_core.game.squares import boards as boards
from ttt_core.game.squares import by_edge, by_square
from ttt_core.game.squares import entries as entries
from ttt_core.game.squares import index as index
from ttt_core.game.squares import is_legal as is_legal
from ttt_core.game.squares import representatives as representatives
from ttt_core.game.squares import unfinished as unfinished


class Choices(NamedTuple):
    squares: Any
    size: Any


class Tables(NamedTuple):
    legal: Choices
    after: Any
    mover: Any
    result: Any


def choices(allowed: Any) -> Choices:
    return Choices(np.argsort(~allowed, axis=1, kind="stable"), allowed.sum(axis=1))


def game() -> Tables:
    _, child, mover, result = tic_tac_toe().graph
    return Tables(choices(is_legal()), by_square(child), mover, result)


def policy_of(player: Any, seats: Any = (X, O)) -> Any:
    return by_square(players.policy_of(tic_tac_toe(), player, seats))


def grade_policy(policy: Any, seats: Any = (X, O)) -> Grade:
    return judge.grade_policy(tic_tac_toe(), by_edge(policy), seats)


def references() -> Any:
    return judge.references(tic_tac_toe())


def result_chances(policy: Any, opponent: Any, seat: int) -> Any:
    return judge.result_chances(tic_tac_toe(), by_edge(policy), by_edge(opponent), seat)


def turn_chances(policy: Any, seats: Any = (X, O)) -> Any:
    return judge.turn_chances(tic_tac_toe(), by_edge(policy), seats)


def move_results() -> Any:
    return by_square(solver.move_results(tic_tac_toe()), np.nan)


def optimal_moves() -> Any:
    return by_square(solver.optimal_moves(tic_tac_toe()))


def scores_against_random(*, safe: bool) -> Any:
    return by_square(solver.scores_against_random(tic_tac_toe(), safe=safe), np.nan)


def best_safe_scores() -> Any:
    return solver.best_safe_scores(tic_tac_toe())


def exact_q(rewards: Any, discount: float) -> Any:
    return by_square(solver.exact_q(tic_tac_toe(), rewards, discount), np.nan)


def reference_policies() -> Any:
    return {k: by_square(v) for k, v in solver.reference_policies(tic_tac_toe()).items()}


def losing_turn(moves: Any) -> int:
    from ttt_core.game.mistakes import mistake_in

    return mistake_in(tic_tac_toe(), moves).turn
