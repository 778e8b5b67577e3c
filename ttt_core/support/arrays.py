"""Type aliases for arrays, and the two steps that turn rows of values into a greedy policy."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.uint32]


def best_of(values: Floats, tolerance: float = 0.0) -> Flags:
    """A mask of the largest values in each row. NaN is ignored."""
    return np.asarray(values >= np.fmax.reduce(values, axis=-1, keepdims=True) - tolerance)


def uniform_policy(moves: Flags) -> Floats:
    """The policy that gives equal probability to each move in the mask."""
    return np.asarray(moves / np.maximum(moves.sum(axis=-1, keepdims=True), 1))
