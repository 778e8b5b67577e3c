"""A multilayer perceptron: dense layers with ReLU between them, and its backpropagation."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ttt_core.support.arrays import Array


class MLP:
    """All the weights and biases lie in one vector, which is copied or stepped in one go."""

    def __init__(self, sizes: Sequence[int], parameters: Array) -> None:
        self.sizes, self.parameters = tuple(sizes), parameters
        self.layers = self._as_layers(parameters)

    @classmethod
    def random(
        cls,
        sizes: Sequence[int],
        rng: np.random.Generator,
        dtype: DTypeLike = np.float32,
        zero_output: bool = True,
    ) -> "MLP":
        """He's initialisation. With `zero_output`, the last layer starts at zero."""
        network = cls(sizes, np.zeros(parameter_count(sizes), dtype))
        for weights, _ in network.layers[: -1 if zero_output else None]:
            weights[:] = rng.normal(0, np.sqrt(2 / len(weights)), weights.shape)
        return network

    def copy(self) -> "MLP":
        return MLP(self.sizes, self.parameters.copy())

    def frozen(self) -> Callable[[Array], Array]:
        """What it answers now, whatever it goes on to learn."""
        return self.copy()

    def __setstate__(self, state: dict[str, Any]) -> None:
        """After unpickling, make the layers views of the parameters again."""
        vars(self).update(state)
        self.layers = self._as_layers(self.parameters)

    def __call__(self, inputs: Array) -> Array:
        """[example, output]"""
        return self.forward(inputs)[-1]

    def forward(self, inputs: Array) -> list[Array]:
        """The inputs, then each layer's activations, with a row per example."""
        activations = [inputs.astype(self.parameters.dtype, copy=False)]
        for number, (weights, biases) in enumerate(self.layers, 1):
            sums = activations[-1] @ weights
            sums += biases
            if number < len(self.layers):
                sums.clip(0, np.inf, out=sums)  # ReLU
            activations.append(sums)
        return activations

    def backward(self, activations: Sequence[Array], delta: Array) -> Array:
        """The loss's gradient, laid out like `parameters`. `delta` is ∂loss/∂output."""
        return self._backpropagate(activations, delta)[0]

    def backward_to_inputs(self, activations: Sequence[Array], delta: Array) -> tuple[Array, Array]:
        """The same gradient, and also ∂loss/∂input, for a network that feeds this one."""
        gradient, delta = self._backpropagate(activations, delta)
        return gradient, delta @ self.layers[0][0].T

    def _backpropagate(self, activations: Sequence[Array], delta: Array) -> tuple[Array, Array]:
        gradient = np.empty_like(self.parameters)
        for n, (weight_gradient, bias_gradient) in reversed(
            list(enumerate(self._as_layers(gradient)))
        ):
            np.matmul(activations[n].T, delta, out=weight_gradient)
            delta.sum(axis=0, out=bias_gradient)
            if n > 0:
                delta = delta @ self.layers[n][0].T
                delta *= activations[n] > 0
        return gradient, delta

    def _as_layers(self, vector: Array) -> list[tuple[Array, Array]]:
        """Views of a vector as each layer's weights, [input, output], and biases."""
        layers, start = [], 0
        for inputs, outputs in pairwise(self.sizes):
            end = start + (inputs + 1) * outputs
            block = vector[start:end].reshape(inputs + 1, outputs)
            layers.append((block[:-1], block[-1]))
            start = end
        return layers


def parameter_count(sizes: Sequence[int]) -> int:
    return sum((inputs + 1) * outputs for inputs, outputs in pairwise(sizes))
