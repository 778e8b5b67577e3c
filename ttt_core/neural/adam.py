"""The Adam optimiser: each weight's step is its mean gradient over that gradient's typical size."""

import numpy as np

from ttt_core.support.arrays import Array
from ttt_core.support.compiled import compiled

BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8  # as Kingma and Ba recommend
NEGLIGIBLE = 1e-20  # an idle unit's averages would decay to subnormal numbers, which are very slow


class Adam:
    def __init__(self, parameters: Array) -> None:
        """The parameters are one vector."""
        self._parameters, self.steps = parameters, 0
        self._mean, self._mean_square = np.zeros_like(parameters), np.zeros_like(parameters)

    def step(self, gradient: Array, rate: float) -> None:
        """Move the parameters downhill, in place."""
        self.steps += 1
        _step(self._parameters, gradient, self._mean, self._mean_square, float(rate), self.steps)


@compiled
def _step(
    parameters: Array, gradient: Array, mean: Array, mean_square: Array, rate: float, steps: int
) -> None:
    # Both averages start at zero. Dividing by 1 − β**steps corrects that bias.
    mean_scale, square_scale = 1 / (1 - BETA_1**steps), 1 / (1 - BETA_2**steps)
    for i in range(len(parameters)):
        average = BETA_1 * mean[i] + (1 - BETA_1) * gradient[i]
        square = BETA_2 * mean_square[i] + (1 - BETA_2) * gradient[i] * gradient[i]
        parameters[i] -= rate * mean_scale * average / (np.sqrt(square_scale * square) + EPSILON)
        mean[i] = 0.0 if abs(average) < NEGLIGIBLE else average
        mean_square[i] = 0.0 if square < NEGLIGIBLE else square
