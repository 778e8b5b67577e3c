"""What the network sees. It has a row of inputs for each row that a Q-matrix would have."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttt_core.game.squares import LINES, boards, entries, is_legal, representatives
from ttt_core.support.arrays import Flags


class NetworkInputs(NamedTuple):
    features: NDArray[np.int8]  # [row, feature]
    legal: Flags  # [row, output]: with symmetry, only the first of equivalent moves


@cache
def network_inputs(symmetry: bool) -> NetworkInputs:
    """The pair (position, move) is output `entry % 9` of row `entry // 9`, as in a Q-matrix."""
    entry = entries(symmetry)
    shown = [boards()[first] for first in representatives(symmetry)]
    cells = np.array([list(board.cells) for board in shown])
    own = cells == np.array([[board.to_move] for board in shown])
    legal = np.zeros(cells.shape, np.bool_)
    legal.flat[entry[is_legal()]] = True
    return NetworkInputs(features(own, ~own & (cells != ".")), legal)


def features(own: Flags, other: Flags) -> NDArray[np.int8]:
    """Flags for each side's marks, and for the lines in which one side alone has one or two."""
    mine, theirs = own[:, LINES].sum(axis=2), other[:, LINES].sum(axis=2)
    lines = [(a == n) & (b == 0) for a, b in ((mine, theirs), (theirs, mine)) for n in (1, 2)]
    return np.hstack([own, other, *lines]).astype(np.int8)
