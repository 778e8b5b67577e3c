"""A step of a gated recurrent unit, and its backpropagation.

Its weights are two dense layers, one from the input and one from the memory. Each gives three sums
for each number of the memory, and the step mixes those.
"""

from typing import NamedTuple

import numpy as np

from ttt_core.support.arrays import Array


class GRUStep(NamedTuple):
    memory: Array  # the new one
    old: Array
    reset: Array  # how much of the old memory the candidate hears
    keep: Array  # how much of it stays
    heard: Array
    candidate: Array


def step(from_input: Array, from_memory: Array, old: Array) -> GRUStep:
    size = old.shape[1]
    gates = 0.5 + 0.5 * np.tanh(0.5 * (from_input + from_memory))  # the logistic function
    reset, keep = gates[:, :size].copy(), gates[:, size : 2 * size].copy()
    heard = from_memory[:, 2 * size :].copy()
    candidate = np.tanh(from_input[:, 2 * size :] + reset * heard)
    return GRUStep(candidate + keep * (old - candidate), old, reset, keep, heard, candidate)


def back(done: GRUStep, slope: Array) -> tuple[Array, Array, Array]:
    """From a loss's slope at the new memory, its slopes at the three arguments of `step`."""
    passed = slope * (1 - done.keep)
    at_candidate = passed * (1 - done.candidate * done.candidate)
    at_heard = at_candidate * done.reset
    at_gates = [
        at_heard * done.heard * (1 - done.reset),
        passed * done.keep * (done.old - done.candidate),
    ]
    return np.hstack([*at_gates, at_candidate]), np.hstack([*at_gates, at_heard]), slope - passed
