"""The exact judge for greedy play, on many Q-matrices at once, such as a run's epochs.

It is the pass of judge.py, with a column for each matrix. The innermost loops run along the
columns and make no jumps, so that the processor works on several columns in each step.
"""

from typing import NamedTuple

import numpy as np

from ttt_core.game.listing import LOSS, START, WIN, Graph, Listing, O, X
from ttt_core.game.solver import seat_values
from ttt_core.support.arrays import Flags, Floats, Indices
from ttt_core.support.compiled import compiled

LEAST_CHANCE = 1e-300  # or a very long game could round a chance to 0, and hide a loss


class Pass(NamedTuple):
    """What a pass over the game keeps."""

    reached: Flags  # [position]: by the play of any matrix
    chance: Floats  # [position, matrix]: of getting there
    values: Floats  # [move, matrix]: in the present position
    best: Floats  # [matrix]: the largest of those
    share: Floats  # [matrix]: the chance of each move that has that value
    score: Floats  # [seat, matrix]
    worst: Floats  # [seat, matrix]: LOSS, DRAW or WIN


def grade_greedy(
    game: Listing, tables: Floats, graph: Graph, entry: Indices
) -> tuple[Floats, Flags, Flags]:
    """For each Q-matrix in a stack: greedy play's score, and whether it is sound and unbeatable.

    `graph` is the game's own or its folded one, and `entry[edge]` is an edge's place in a matrix.
    """
    positions, count = len(graph.mover), len(tables)
    kept = Pass(
        reached=np.zeros(positions, np.bool_),
        chance=np.empty((positions, count)),
        values=np.empty((game.most_moves, count)),
        best=np.empty(count),
        share=np.empty(count),
        score=np.zeros((2, count)),
        worst=np.full((2, count), float(WIN)),
    )
    q = np.ascontiguousarray(tables, float)
    for seat in (X, O):
        _pass_on(graph, q, entry, seat, kept)
    scores = kept.score.clip(kept.worst / 2, 1)  # rounding can take a sum past its bounds
    sound = kept.worst / 2 >= np.array(seat_values(game))[:, None]
    unbeatable = kept.worst > LOSS
    return scores[X] / 2 + scores[O] / 2, sound[X] & sound[O], unbeatable[X] & unbeatable[O]


@compiled
def _pass_on(game: Graph, q: Floats, entry: Indices, seat: int, kept: Pass) -> None:
    """Pass each position's chances on to the next ones. The values are `q[matrix, entry[edge]]`."""
    kept.reached[START] = True
    kept.chance[START].fill(1.0)
    for position in range(len(kept.reached)):
        if not kept.reached[position]:
            continue
        kept.reached[position] = False  # ready for the other seat's pass
        chance, start, end = kept.chance[position], game.first[position], game.first[position + 1]
        for n in range(len(chance)):
            chance[n] = max(chance[n], LEAST_CHANCE) if chance[n] > 0 else 0.0
        if start == end:
            _count_end(chance, float(game.result[seat, position]), seat, kept)
        elif game.mover[position] == seat:
            _move_greedily(game, q, entry, position, kept)
        else:
            even = 1 / (end - start)
            for edge in range(start, end):
                _reach(game.child[edge], kept)
                onward = kept.chance[game.child[edge]]
                for n in range(len(chance)):
                    onward[n] += chance[n] * even


@compiled
def _count_end(chance: Floats, result: float, seat: int, kept: Pass) -> None:
    score, worst = kept.score[seat], kept.worst[seat]
    for n in range(len(chance)):
        score[n] += chance[n] * result / 2
        worst[n] = min(worst[n], result if chance[n] > 0 else WIN)


@compiled
def _move_greedily(game: Graph, q: Floats, entry: Indices, position: int, kept: Pass) -> None:
    """Share each matrix's chance evenly among its best moves."""
    chance, best, share = kept.chance[position], kept.best, kept.share
    edges, matrices = range(game.first[position], game.first[position + 1]), range(len(chance))
    best.fill(-np.inf)
    share.fill(0.0)
    for move, edge in enumerate(edges):
        values = kept.values[move]
        for n in matrices:
            values[n] = q[n, entry[edge]]
        for n in matrices:
            best[n] = max(best[n], values[n])
    for move in range(len(edges)):
        values = kept.values[move]
        for n in matrices:
            share[n] += values[n] == best[n]  # for now, the number of ties
    for n in matrices:
        share[n] = chance[n] * (1 / share[n])
    for move, edge in enumerate(edges):
        values, players = kept.values[move], 0
        for n in matrices:
            players += (values[n] == best[n]) & (share[n] > 0)
        if players:
            _reach(game.child[edge], kept)
            onward = kept.chance[game.child[edge]]
            for n in matrices:
                onward[n] += share[n] * (values[n] == best[n])


@compiled
def _reach(position: int, kept: Pass) -> None:
    """A position's chances start at 0 when it is first reached."""
    if not kept.reached[position]:
        kept.reached[position] = True
        kept.chance[position].fill(0.0)
