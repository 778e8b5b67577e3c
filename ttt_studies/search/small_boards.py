"""Random games on a board so small that every set of squares can have a row in a table.

Most of a short game's time goes on branches that the processor guesses wrongly. With these tables
a game needs no branch but its loop.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttt_core.support.arrays import Flags
from ttt_core.support.compiled import compiled
from ttt_core.support.streams import Stream, random
from ttt_studies.search.engine import rules_of, size

MOST_SQUARES = 12  # the tables then take 53 kB, and one random number is plenty for a game
DIGITS = 52  # the binary digits of a random fraction


class Tables(NamedTuple):
    has_line: Flags  # [set of squares]
    members: NDArray[np.uint8]  # [set of squares, i]: its i-th square


@lru_cache(maxsize=32)
def tables_of(m: int, n: int, k: int) -> Tables:
    """They have no rows if the board is too large."""
    sets = np.arange(2 ** (m * n) if m * n <= MOST_SQUARES else 0)[:, None]
    lines = rules_of(m, n, k).lines
    is_absent = sets >> np.arange(m * n) & 1 == 0
    members = np.argsort(is_absent, axis=1, kind="stable").astype(np.uint8)
    return Tables(np.asarray((sets & lines == lines).any(axis=1)), members)


@compiled
def random_game(tables: Tables, own: int, other: int, rng: Stream) -> float:
    """The score of the player who has just moved. Nobody may have won yet.

    The board is always filled, which is quicker than stopping, and the first line decides.
    """
    empty = (len(tables.has_line) - 1) & ~(own | other)
    fraction = int(random(rng) * 2**DIGITS)
    result, if_won = 0, -1  # for the player who has just moved: −1 is a loss, and 1 a win
    for left in range(size(empty), 0, -1):
        fraction *= left  # the whole part picks a square, and the rest is the next random fraction
        move = 1 << tables.members[np.uint64(empty), np.uint64(fraction >> DIGITS)]
        fraction &= 2**DIGITS - 1
        result += if_won * (tables.has_line[np.uint64(own | move)] & (result == 0))
        own, other, empty, if_won = other, own | move, empty & ~move, -if_won
    return (1 + result) / 2
