"""Names for the kinds of array, and choosing among the entries of each row."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.uint16]


def best_of(values: Floats, tolerance: float = 0.0) -> Flags:
    """Flag the largest values in each row, passing over NaN."""
    return np.asarray(values >= np.fmax.reduce(values, axis=-1, keepdims=True) - tolerance)


def evenly(moves: Flags) -> Floats:
    """The policy that picks evenly among the flagged moves."""
    return np.asarray(moves / np.maximum(moves.sum(axis=-1, keepdims=True), 1))
