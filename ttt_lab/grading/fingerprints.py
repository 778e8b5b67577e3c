"""A short name for a way of playing, and the ways that anyone's agent may arrive at."""

import hashlib
from functools import cache

import numpy as np

from ttt_core.game.by_square_tables import boards, game, is_legal, reference_policies
from ttt_core.support.arrays import Array, Floats


def fingerprint(policy: Floats) -> str:
    """A hash of the moves that it may make on each board. Game logs rely on this recipe."""
    return f"v1-{hashlib.sha256(np.packbits(policy[_order()] > 0).tobytes()).hexdigest()[:12]}"


def common_play(policy: Floats, seats: tuple[int, ...], *, is_trained: bool) -> str:
    """What it does that the game alone would explain, if anything.

    A solver may take the first of several perfect moves. A trained agent's pick is due to its seed.
    """
    rows = np.isin(game().mover, seats) & policy.any(axis=1)
    played, legal = policy[rows] > 0, is_legal()[rows]
    if (played == legal).all():
        return "play at random on every board, as any untrained agent does"
    chosen = (played != legal).any(axis=1)  # a solver's table may leave out what it never meets
    for name in ("minimax", "safe", "best"):
        perfect = reference_policies()[name][rows] > 0
        is_among = chosen.sum() >= 30 and not (played & ~perfect)[chosen].any()
        if (played == perfect).all() or (is_among and not is_trained):
            return "play perfectly, which independent work arrives at too"
    return ""


@cache
def _order() -> Array:
    return np.argsort([board.cells for board in boards()])
