"""A short name for a way of playing, and the ways that anyone's agent may arrive at."""

import hashlib
from functools import cache

import numpy as np

from ttt_core.game.board import tic_tac_toe
from ttt_core.game.listing import Listing
from ttt_core.game.players import policy_of
from ttt_core.game.solver import reference_policies
from ttt_core.game.squares import by_square
from ttt_core.learning.agent import Agent
from ttt_core.support.arrays import Array, Floats

# Positions with a choice. With 59 of them or with 224, different seeds often gave the same moves.
# With 742, in Nim, 300 seeds gave 300 different agents.
FEW_CHOICES = 500


def fingerprint(game: Listing, policy: Floats) -> str:
    """A hash of the moves that `policy[edge]` may make. Game logs rely on these recipes."""
    if game == tic_tac_toe():
        content = np.packbits(by_square(policy > 0)[_order()]).tobytes()
    else:
        content = game.rules_hash.encode() + np.packbits(policy > 0).tobytes()
    return f"v1-{hashlib.sha256(content).hexdigest()[:12]}"


def fingerprint_of(agent: Agent) -> str:
    return fingerprint(agent.game, policy_of(agent.game, agent))


def common_play(game: Listing, policy: Floats, seats: tuple[int, ...], *, is_trained: bool) -> str:
    """What it does that the game alone would explain, if anything.

    A solver may take the first of several perfect moves. A trained agent's pick is due to its seed.
    """
    played = policy > 0
    answered = np.isin(game.graph.mover, seats) & (game.total(played) > 0)  # [position]
    if played[answered[game.parent]].all():
        return "play at random on every board, as any untrained agent does"
    chosen = answered & (game.total(~played) > 0)  # a solver's table may leave out the rest
    for name in ("minimax", "safe", "best"):
        perfect = reference_policies(game)[name] > 0
        is_among = chosen.sum() >= 30 and not (played & ~perfect)[chosen[game.parent]].any()
        if (played == perfect)[answered[game.parent]].all() or (is_among and not is_trained):
            return "play perfectly, which independent work arrives at too"
    if (game.move_counts > 1).sum() < FEW_CHOICES:
        return "play a game so small that independent runs often end alike"
    return ""


@cache
def _order() -> Array:
    return np.argsort(np.array(tic_tac_toe().pictures))
