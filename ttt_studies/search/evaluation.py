"""A guess at a position's worth to the mover: a weighted count of the lines that are still open.

A line is open to a player if the other has no mark on it. The features count the mover's open
lines with 1, 2, ..., k − 1 marks, and then the opponent's.
"""

import math
from typing import NamedTuple

import numpy as np

from ttt_core.support.arrays import Floats
from ttt_core.support.compiled import compiled
from ttt_studies.search.engine import Integers, Rules, digest, size


class Evaluation(NamedTuple):
    weights: Floats
    # Errors that are added on purpose: their standard deviations, and the seeds that fix them.
    shared_noise: float = 0.0
    shared_seed: int = 0
    own_noise: float = 0.0
    own_seed: int = 0


def plain_weights(k: int) -> Floats:
    """1, 3, 9, ... for the mover's lines, and minus those for the opponent's."""
    return np.asarray(np.outer([1, -1], 3.0 ** np.arange(k - 1)).ravel())


def feature_names(k: int) -> list[str]:
    return [f"{side} {marks}s" for side in ("own", "opposing") for marks in range(1, k)]


def features(rules: Rules, batch: Integers) -> Floats:
    """[position, feature]"""
    own, other = (
        np.bitwise_count((side[:, None] & rules.lines).view(np.uint64)) for side in batch.T
    )
    counts = [
        ((mine == marks) & (theirs == 0)).sum(axis=1)
        for mine, theirs in ((own, other), (other, own))
        for marks in range(1, rules.k)
    ]
    return np.array(counts, float).reshape(len(counts), len(batch)).T


@compiled
def evaluate(rules: Rules, evaluation: Evaluation, own: int, other: int) -> float:
    """The weights times the features, without ever listing those."""
    weights, value = evaluation.weights, 0.0
    for line in rules.lines:
        mine, theirs = size(own & line), size(other & line)
        if mine and not theirs:
            value += weights[mine - 1]
        elif theirs and not mine:
            value += weights[rules.k - 1 + theirs - 1]
    if evaluation.shared_noise or evaluation.own_noise:
        value += evaluation.shared_noise * _noise(own, other, evaluation.shared_seed)
        value += evaluation.own_noise * _noise(own, other, evaluation.own_seed)
    return value


@compiled
def _noise(own: int, other: int, seed: int) -> float:
    """Nearly standard normal, as a sum of four uniform numbers, and fixed for each position."""
    bits, total = np.int64(digest(own, other, seed)), 0.0
    for shift in range(0, 64, 16):
        total += (bits >> shift & 0xFFFF) / 0xFFFF - 0.5
    return total * math.sqrt(3)
