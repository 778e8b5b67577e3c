"""`grade`, and the policy of anything that plays: an agent, a function or a scripted player."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any, Protocol

import numpy as np

from ttt_core.game.board import Board, Game, tic_tac_toe
from ttt_core.game.functions import random_seats, tabulate
from ttt_core.game.judge import Grade, grade_policy
from ttt_core.game.listing import LOSS, WIN, Listing, O, X
from ttt_core.game.loading import load_game
from ttt_core.game.solver import optimal_moves
from ttt_core.support.arrays import Floats
from ttt_core.support.errors import InputError, expect


class Player(Protocol):
    def probabilities(self, board: Board) -> Any: ...


def grade(player: Player | Callable[[Board], Any], seats: str = "XO", game: Any = None) -> Grade:
    """Grade an agent, or a function from a board to a move or to the probabilities of moves.

    An agent knows its game. A function plays tic-tac-toe, unless `game` names another.
    """
    graded, game = seats_of(seats), game_played_by(player, game)
    policy = policy_of(game, player, graded)
    notes = () if hasattr(player, "_policy") else random_seats(game, policy, graded)
    return replace(grade_policy(game, policy, graded), notes=notes)


def game_played_by(player: Any, game: Any = None) -> Game:
    """The game that is named, or else the player's own, or else tic-tac-toe."""
    if game is not None:
        return load_game(game)
    own = getattr(player, "game", None)
    return own if isinstance(own, Game) else tic_tac_toe()


def seats_of(seats: str) -> tuple[int, ...]:
    if not isinstance(seats, str) or seats.upper() not in ("X", "O", "XO", "OX"):
        raise InputError(f"seats must be 'X', 'O' or 'XO', not {seats!r}.")
    return tuple(seat for seat in (X, O) if "XO"[seat] in seats.upper())


def policy_of(game: Game, player: Any, seats: tuple[int, ...] = (X, O)) -> Floats:
    """A player's chance for each edge, in at least the positions that it can reach."""
    if isinstance(own := getattr(player, "game", None), Game):
        check_same_game(own, game)
    policy: Floats | None = getattr(player, "_policy", None)  # an Agent has it ready
    if policy is not None:
        return policy
    ask: Any = getattr(player, "probabilities", player)
    expect(ask, Callable, "A player is an agent, such as run.agent, or a function")
    return tabulate(game, ask, seats)


def check_same_game(agents: Listing, wanted: Listing) -> None:
    if agents == wanted:
        return
    if agents.title != wanted.title:
        raise InputError(f"This agent plays {agents.title}, not {wanted.title}.")
    raise InputError(
        f"This agent plays {agents.title} by other rules: {agents.name} with the hash "
        f"{agents.rules_hash}, not {wanted.name} with the hash {wanted.rules_hash}."
    )


def win_or_block(game: Listing) -> Floats:
    """Win at once if possible, or else leave the opponent the fewest ways to win at once."""
    _, child, mover, result = game.graph
    seat, ends = mover[game.parent], ~game.unfinished[child]
    wins, loses = (ends & (result[seat, child] == each) for each in (WIN, LOSS))
    threats = np.where(mover[child] == seat, 0, game.total(wins)[child])
    return game.even_policy(game.best_moves(np.select([wins, loses], [1, -np.inf], -threats)))


SCRIPTED: dict[str, Callable[[Listing], Floats]] = {
    "random": Listing.even_policy,
    "win or block": win_or_block,
    "minimax": lambda game: game.even_policy(optimal_moves(game)),
}


@lru_cache(maxsize=8)
def scripted(game: Listing, name: str) -> Floats:
    """The policy of one of SCRIPTED."""
    return SCRIPTED[name](game)
