"""Alpha-beta search, as negamax: every value is that of the player to move.

The recursion is written out on a stack of frames. A search can then pause for Ctrl-C, and Numba
can keep it on disk, which it can't do safely with a function that calls itself.
"""

from typing import NamedTuple

import numpy as np

from ttt_core.support.arrays import Floats
from ttt_core.support.compiled import compiled
from ttt_studies.search.engine import Integers, Records, Rules, has_line, winning_squares
from ttt_studies.search.evaluation import Evaluation, evaluate
from ttt_studies.search.transpositions import NO_TABLE, look_up, store

WIN = 1e15  # beyond any evaluation
PLY, OPENED, STORED, SEEN = range(4)  # a node is opened to try its moves; a leaf is only seen
LEAF = np.dtype([("own", "i8"), ("other", "i8"), ("sign", "i8")])  # sign 0: the game is decided
FRAME = np.dtype(
    [
        *[(name, "i8") for name in ("own", "other", "depth", "untried", "next", "trying")],
        *[(name, "f8") for name in ("alpha", "beta", "best")],
    ]
)


class AlphaBeta(NamedTuple):
    rules: Rules
    evaluation: Evaluation
    stack: Records
    leaves: Records  # [ply]: where the best line so far ends, which is what gave it its value
    counts: Integers  # [PLY, OPENED, STORED or SEEN]
    every_move: bool  # find the true value of each first move, and not just that of the best
    table: Records  # of lower and upper bounds; with one, the leaves are not known
    move_values: Floats  # [square]
    move_leaves: Records  # [square]


def new_search(rules: Rules, evaluation: Evaluation, *, every_move: bool) -> AlphaBeta:
    squares = rules.m * rules.n
    stack, leaves = np.zeros(squares + 1, FRAME), np.zeros(squares + 1, LEAF)
    results = np.zeros(squares), np.zeros(squares, LEAF)
    counts = np.zeros(4, np.int64)
    return AlphaBeta(rules, evaluation, stack, leaves, counts, every_move, NO_TABLE, *results)


@compiled
def start(search: AlphaBeta, own: int, other: int, depth: int) -> None:
    search.counts.fill(0)
    search.move_values.fill(np.nan)
    _enter(search, 0, own, other, depth, -WIN, WIN)


@compiled
def advance(search: AlphaBeta, steps: int) -> bool:
    """Go down or up the tree this many times at most. Return whether the search is over."""
    stack, order = search.stack, search.rules.order
    for _ in range(steps):
        ply = search.counts[PLY]
        node, thorough = stack[ply], search.every_move and ply == 0
        if node["untried"] and (node["best"] < node["beta"] or thorough):
            while not node["untried"] >> order[node["next"]] & 1:
                node["next"] += 1
            node["trying"] = order[node["next"]]
            move = 1 << node["trying"]
            alpha = -WIN if thorough else max(node["alpha"], node["best"])
            node["untried"] &= ~move
            own, other, depth = node["other"], node["own"] | move, node["depth"] - 1
            _enter(search, ply + 1, own, other, depth, -node["beta"], -alpha)
        elif ply > 0:
            _leave(search, ply)
        else:
            return True
    return False


@compiled
def rate_each(
    search: AlphaBeta, batch: Integers, depth: int, values: Floats, leaves: Records, seen: Integers
) -> None:
    for i in range(len(batch)):
        start(search, batch[i, 0], batch[i, 1], depth)
        advance(search, 2**62)
        seen[i] = search.counts[SEEN]
        for square in range(values.shape[1]):
            values[i, square] = search.move_values[square]
            leaves[i, square] = search.move_leaves[square]


@compiled
def _enter(
    search: AlphaBeta, ply: int, own: int, other: int, depth: int, alpha: float, beta: float
) -> None:
    """Fill in a frame. If its value is known at once, it has no untried moves."""
    rules, node, leaf = search.rules, search.stack[ply], search.leaves[ply]
    empty = rules.full & ~(own | other)
    search.counts[PLY] = ply
    search.counts[SEEN] += 1
    node["own"], node["other"], node["depth"], node["untried"] = own, other, depth, 0
    node["alpha"], node["beta"], node["next"], node["trying"] = alpha, beta, 0, -1
    leaf["own"], leaf["other"], leaf["sign"] = own, other, 0
    if has_line(rules, other):
        node["best"] = -WIN
    elif not empty:
        node["best"] = 0.0
    elif depth == 0:
        node["best"], leaf["sign"] = evaluate(rules, search.evaluation, own, other), (-1) ** ply
    elif winning_squares(rules, own, other) and not (search.every_move and ply == 0):
        node["best"] = WIN
    else:
        low, high = -WIN, WIN
        if len(search.table):
            low, high = look_up(search.table, own, empty, (low, high))
        if low >= beta or low == high:
            node["best"] = low
        elif high <= alpha:
            node["best"] = high
        else:
            node["best"], node["untried"] = -np.inf, empty
            search.counts[OPENED] += 1


@compiled
def _leave(search: AlphaBeta, ply: int) -> None:
    """Hand a frame's value to its parent. Outside the window, it is only a bound."""
    node, parent = search.stack[ply], search.stack[ply - 1]
    own, best = node["own"], node["best"]
    if len(search.table) and node["trying"] >= 0:
        empty = search.rules.full & ~(own | node["other"])
        low, high = look_up(search.table, own, empty, (-WIN, WIN))
        low, high = best if best > node["alpha"] else low, best if best < node["beta"] else high
        search.counts[STORED] += store(search.table, own, empty, low, high)
    if ply == 1:
        search.move_values[parent["trying"]] = -best
        search.move_leaves[parent["trying"]] = search.leaves[ply]
    if -best > parent["best"]:
        parent["best"], search.leaves[ply - 1] = -best, search.leaves[ply]
    search.counts[PLY] = ply - 1
