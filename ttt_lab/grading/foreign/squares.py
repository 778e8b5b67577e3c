"""More of tic-tac-toe in rows of nine, as other programs' tables have it."""

from functools import cache

from ttt_core.game.board import tic_tac_toe
from ttt_core.game.judge import Grade, grade_policy
from ttt_core.game.squares import by_edge, by_square
from ttt_core.support.arrays import Floats, Indices


@cache
def positions_after() -> Indices:
    """[position, square]: where the move leads; 0 if it is not legal."""
    return by_square(tic_tac_toe().graph.child)


def empty_squares() -> Indices:
    """[position]: their number; 0 if the game is over."""
    return tic_tac_toe().move_counts


def grade_table(policy: Floats, seats: tuple[int, ...]) -> Grade:
    """The grade of `policy[position, square]`."""
    return grade_policy(tic_tac_toe(), by_edge(policy), seats)
