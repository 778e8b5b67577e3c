"""Belief states, and a policy over them in arrays.

A *belief* is the chance that a player's secret is 1, for someone who has seen only the moves. It is
kept as one of a few *levels*: level k of n is the Beta distribution with the counts k + ½ and
n − k − ½, whose mean is the middle of the k-th of n equal parts. A *state* is a position and both
players' levels. A *deal* is 2 × the mover's secret + the other's.
"""

from typing import NamedTuple

import numpy as np

from ttt_core.support.arrays import Array
from ttt_core.support.compiled import compiled
from ttt_studies.hidden.geister.graph import WIDEST, graph, start_of
from ttt_studies.hidden.geister.rules import Squares


class States(NamedTuple):
    """The graph's columns, repeated for each pair of levels."""

    moves: Array
    result: Array
    seat: Array
    start: int
    levels: int


class Machine(NamedTuple):
    """A policy with its way of updating beliefs, which is all the memory that it has."""

    plies: int
    states: States
    chances: Array  # [state, the mover's secret, move]
    onward: Array  # [state, move]: 4 × the next state + the move's flips


def all_states(levels: int, squares: Squares) -> States:
    board, pairs = graph(), levels * levels
    columns = (each.repeat(pairs, axis=0) for each in (board.moves, board.result, board.seat))
    return States._make([*columns, start_of(squares) * pairs + pairs // 2, levels])


@compiled
def turned(deal: int, link: int) -> int:
    """A deal as the next mover sees it."""
    return (deal >> 1 | deal << 1 & 2) ^ (link & 3)


def unmoved(states: States) -> Array:
    """[state, move]: the mover's level, as if no move told anything.

    Only the rules do: if one secret would have escaped, whoever still moves has the other.
    """
    levels = np.arange(len(states.moves)) // states.levels % states.levels
    levels[states.result[:, 0] > 0], levels[states.result[:, 1] > 0] = states.levels - 1, 0
    return levels.astype(np.int8)[:, None].repeat(WIDEST, axis=1)


def legal(states: States) -> Array:
    """[state, 1, move]"""
    return np.arange(WIDEST) < states.moves[:, None, None]


def links(states: States, updated: Array) -> Array:
    """A machine's `onward`, from the mover's level after each move."""
    onward = np.empty(updated.shape, np.intc)
    _link(graph().after, graph().flips, states.levels, updated, onward)
    return onward


@compiled
def _link(after: Array, flips: Array, levels: int, updated: Array, onward: Array) -> None:
    for state in range(len(onward)):
        position, kept = state // levels**2, state % levels
        for move in range(WIDEST):
            flip, level = flips[position, move], updated[state, move]
            own = levels - 1 - kept if flip & 2 else kept  # the sides change places
            other = levels - 1 - level if flip & 1 else level
            onward[state, move] = (
                4 * ((after[position, move] * levels + own) * levels + other) + flip
            )


@compiled
def fit_beliefs(states: States, counts: Array, prior: float, updated: Array) -> None:
    """Bayes's rule, by counting: `counts[state, secret, move]` are added to those of the level.

    The sum is again a Beta distribution, and gives way to the level with the nearest mean. So a
    move that the policy never makes leaves the belief as it was.
    """
    levels = states.levels
    for state in range(len(counts)):
        met = np.float32(0)
        for move in range(WIDEST):
            met += counts[state, 0, move] + counts[state, 1, move]
        if not met or states.result[state, 0] or states.result[state, 1]:
            continue
        mean = (state // levels % levels + 0.5) / levels
        for move in range(WIDEST):
            ones = prior * mean + counts[state, 1, move]
            zeros = prior * (1 - mean) + counts[state, 0, move]
            updated[state, move] = min(int(levels * ones / (ones + zeros)), levels - 1)
