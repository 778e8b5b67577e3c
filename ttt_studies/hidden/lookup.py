"""The MLP for a game whose inputs can be listed: the same numbers, at a fraction of the cost.

A batch of thousands of poker decisions has only a few hundred different ones. Each goes through
the network once, and the slopes of its copies are added up on the way back.
"""

from collections.abc import Sequence

import numpy as np

from ttt_core.neural.mlp import MLP
from ttt_core.support.arrays import Array


class Lookup(MLP):
    """It takes row numbers of `inputs` in place of the rows themselves."""

    def __init__(self, sizes: Sequence[int], parameters: Array, inputs: Array) -> None:
        super().__init__(sizes, parameters)
        self._inputs = inputs

    def copy(self) -> "Lookup":
        return Lookup(self.sizes, self.parameters.copy(), self._inputs)

    def forward(self, inputs: Array) -> list[Array]:
        """The distinct rows' activations, then each example's place among them, and its outputs."""
        present = np.bincount(inputs, minlength=len(self._inputs)) > 0
        places = (present.cumsum() - 1).take(inputs)
        activations = super().forward(self._inputs.compress(present, axis=0))
        return [*activations, places, activations[-1].take(places, axis=0)]

    def backward(self, activations: Sequence[Array], slope: Array) -> Array:
        *distinct, places, _ = activations
        summed = np.array([np.bincount(places, column) for column in slope.T], slope.dtype)
        return super().backward(distinct, summed.T)
