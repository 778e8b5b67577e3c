"""The MLP for a game whose inputs can be listed: the same numbers, at a fraction of the cost.

A batch of moves from a small game repeats many positions. Each different one goes through the
network once, and the slopes of its copies are added up on the way back.
"""

from collections.abc import Callable, Sequence

import numpy as np

from ttt_core.neural.mlp import MLP
from ttt_core.support.arrays import Array
from ttt_core.support.compiled import compiled


class Lookup(MLP):
    """It takes row numbers of `inputs` in place of the rows themselves."""

    def __init__(self, sizes: Sequence[int], parameters: Array, inputs: Array) -> None:
        super().__init__(sizes, parameters)
        self._inputs = inputs.astype(parameters.dtype, copy=False)

    def copy(self) -> "Lookup":
        return Lookup(self.sizes, self.parameters.copy(), self._inputs)

    def frozen(self) -> Callable[[Array], Array]:
        return _Answers(MLP(self.sizes, self.parameters.copy()), self._inputs)

    def forward(self, inputs: Array) -> list[Array]:
        """The distinct rows' activations, then each example's place among them, and its outputs."""
        distinct, places = _DistinctRows(len(self._inputs)).add(inputs)
        activations = super().forward(self._inputs.take(distinct, axis=0))
        return [*activations, places, activations[-1].take(places, axis=0)]

    def backward(self, activations: Sequence[Array], delta: Array) -> Array:
        *distinct, places, _ = activations
        summed = np.zeros(distinct[-1].shape, delta.dtype)
        _add_up(delta, places, summed)
        return super().backward(distinct, summed)


class _Answers:
    """The outputs of a network that no longer changes. Each row's are worked out only once."""

    def __init__(self, network: MLP, inputs: Array) -> None:
        self._network, self._inputs, self._asked = network, inputs, _DistinctRows(len(inputs))
        self._outputs = np.empty((len(inputs), network.sizes[-1]), inputs.dtype)  # by place

    def __call__(self, rows: Array) -> Array:
        known = self._asked.count
        new, places = self._asked.add(rows)
        if len(new):
            self._outputs[known : self._asked.count] = self._network(self._inputs.take(new, axis=0))
        return self._outputs.take(places, axis=0)


class _DistinctRows:
    """A list of row numbers, in which each stands once."""

    def __init__(self, rows: int) -> None:
        self.count = 0
        self._listed = np.empty(rows, np.intp)
        self._ranks = np.zeros(rows, np.intp)  # [row]: its place plus 1, or 0 if it is not listed

    def add(self, rows: Array) -> tuple[Array, Array]:
        """Return those that are new to the list, and every row's place in it."""
        rows, places = np.ascontiguousarray(rows, np.intp), np.empty(len(rows), np.intp)
        before = self.count
        self.count = _add_rows(rows, places, self._listed, self._ranks, before)
        return self._listed[before : self.count], places


@compiled
def _add_rows(rows: Array, places: Array, listed: Array, ranks: Array, count: int) -> int:
    for example, row in enumerate(rows):
        if ranks[row] == 0:
            listed[count] = row
            count += 1
            ranks[row] = count
        places[example] = ranks[row] - 1
    return count


@compiled
def _add_up(delta: Array, places: Array, summed: Array) -> None:
    for example in range(len(places)):
        for output in range(delta.shape[1]):
            summed[places[example], output] += delta[example, output]
