"""Where a game was thrown away. This is what to tell a person about a grade's `losing_line`."""

from collections.abc import Sequence
from typing import NamedTuple

from ttt_core.game.board import Board, Game
from ttt_core.game.listing import O, X
from ttt_core.game.rules import Move
from ttt_core.game.solver import move_results, seat_values
from ttt_core.support.errors import InputError

RESULT_NAMES = {0.0: "loss", 0.5: "draw", 1.0: "win"}  # by score


class Mistake(NamedTuple):
    player: str  # "X" or "O": who ended below the value of that seat
    turn: int  # the index of that player's last move at which the value could still be had
    board: Board  # before that move
    move: Move
    value: str  # the seat's: "win" or "draw"
    after: str  # the best that the player could force after the move
    result: str  # how the game ended for the player


def mistake_in(game: Game, moves: Sequence[Move]) -> Mistake:
    boards, values = game.line(moves), seat_values(game)
    for_x = float(game.graph.result[X, boards[-1].position]) / 2
    if not boards[-1].is_over or for_x == values[X]:
        raise InputError(f"Nobody has done worse than perfect play after the moves {moves}.")
    seat, result = (X, for_x) if for_x < values[X] else (O, 1 - for_x)
    turn = max(
        number
        for number, board in enumerate(boards[:-1])
        if board.to_move == "XO"[seat] and move_results(game)[board.edges].max() >= values[seat]
    )
    after = float(move_results(game)[boards[turn].edge(moves[turn])])
    names = (RESULT_NAMES[score] for score in (values[seat], after, result))
    return Mistake("XO"[seat], turn, boards[turn], moves[turn], *names)
