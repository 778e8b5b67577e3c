"""The Adam optimiser: each weight's step is its mean gradient over that gradient's typical size."""

import numpy as np

from ttt_core.support.arrays import Array

BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8  # as Kingma and Ba recommend


class Adam:
    def __init__(self, parameters: Array) -> None:
        self._parameters, self.steps = parameters, 0
        self._mean, self._mean_square = np.zeros_like(parameters), np.zeros_like(parameters)

    def step(self, gradient: Array, rate: float) -> None:
        """Move the parameters downhill, in place."""
        self.steps += 1
        self._mean += (1 - BETA_1) * (gradient - self._mean)
        self._mean_square += (1 - BETA_2) * (gradient * gradient - self._mean_square)
        # Both averages start at zero. Dividing by 1 − β**steps corrects that bias.
        root_mean_square = np.sqrt(self._mean_square / (1 - BETA_2**self.steps)) + EPSILON
        self._parameters -= rate / (1 - BETA_1**self.steps) * self._mean / root_mean_square
        if self.steps % 100 == 0:
            # An idle unit's averages would decay to subnormal numbers, which are very slow.
            for average in (self._mean, self._mean_square):
                average[np.abs(average) < 1e-20] = 0
