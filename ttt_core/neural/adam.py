"""The Adam optimiser: each weight's step is its mean gradient over that gradient's typical size."""

import numpy as np

from ttt_core.support.arrays import Array

MEAN_DECAY, SQUARE_DECAY, SMALLEST_SIZE = 0.9, 0.999, 1e-8  # β₁, β₂ and ε


class Adam:
    def __init__(self, parameters: Array) -> None:
        self._parameters, self.steps = parameters, 0
        self._mean, self._square = np.zeros_like(parameters), np.zeros_like(parameters)

    def step(self, gradient: Array, rate: float) -> None:
        """Move the parameters downhill, in place."""
        self.steps += 1
        self._mean += (1 - MEAN_DECAY) * (gradient - self._mean)
        self._square += (1 - SQUARE_DECAY) * (gradient * gradient - self._square)
        # Both averages start at zero, and are scaled up to make good what that takes from them.
        size = np.sqrt(self._square / (1 - SQUARE_DECAY**self.steps)) + SMALLEST_SIZE
        self._parameters -= rate / (1 - MEAN_DECAY**self.steps) * self._mean / size
        if self.steps % 100 == 0:
            # An idle unit's averages would decay to subnormal numbers, on which processors crawl.
            for average in (self._mean, self._square):
                average[np.abs(average) < 1e-20] = 0
