"""Monte Carlo tree search by UCT: select, expand, play out, back up.

A node's wins are those of the player who moved into it, with ½ for a draw. So every level simply
picks its best child, and each player seeks its own gain.

A node's best child changes only when a playout passes through the node. So it is worked out while
backing up, and selecting just follows those choices. That is the same work as choosing on the way
down, but no level has to wait for another, and the processor can do several at once.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from ttt_core.support.arrays import Floats
from ttt_core.support.compiled import compiled
from ttt_core.support.streams import Stream, random
from ttt_studies.search import engine, small_boards
from ttt_studies.search.engine import Integers, Records, Rules
from ttt_studies.search.small_boards import Tables

ROOT, NOBODY = 0, 2**32 - 1
NODE = np.dtype(
    [
        ("mean", "f8"),  # wins / visits
        ("doubt", "f8"),  # 1 / √visits; both are kept, as they are read more often than changed
        ("sibling", "u4"),
        ("child", "u4"),  # the newest; the others are its chain of siblings
        ("chosen", "u4"),  # the child for the next playout, once every move has been tried
        ("parent", "u4"),
        ("visits", "u4"),
        ("half_wins", "u4"),  # twice the wins: a whole number, so that a node fits in 64 bytes
        ("untried", "i8"),  # the moves that have no child yet; none if the game is over
        ("own", "i8"),
        ("other", "i8"),
    ],
    align=True,
)


class Search(NamedTuple):
    rules: Rules
    nodes: Records  # each playout adds one at most
    used: Integers  # one number: how many of them
    exploration: float  # c
    symmetry: bool
    rng: Stream
    squares: Integers  # room for a playout to list the empty squares
    root_logs: Floats  # [N]: √(ln N); working it out would take a quarter of the time
    tables: Tables  # empty unless the board is small


def new_search(rules: Rules, room: int, exploration: float, symmetry: bool) -> Search:
    used, rng, squares = np.zeros(1, np.int64), np.zeros(1, np.uint64), np.zeros(64, np.int64)
    nodes, tables = np.empty(room, NODE), small_boards.tables_of(rules.m, rules.n, rules.k)
    return Search(rules, nodes, used, exploration, symmetry, rng, squares, _root_logs(), tables)


@cache
def _root_logs() -> Floats:
    return np.sqrt([0.0, *map(math.log, range(1, 2**17))])


@compiled
def grow(search: Search, playouts: int) -> None:
    for _ in range(playouts):
        node = select(search)
        if search.nodes[node]["untried"]:
            node = expand(search, node)
            score = play_out(search, node)
        else:  # the game is over, and ends as on every earlier visit
            score = search.nodes[node]["mean"]
        back_up(search, node, score)


@compiled
def select(search: Search) -> int:
    """Go down by the best children, to an untried move or the end of the game."""
    nodes, node = search.nodes, np.uint32(ROOT)  # Numba checks a signed index for being negative
    while nodes[node]["chosen"] != NOBODY:
        node = nodes[node]["chosen"]
    return int(node)


@compiled
def best_child(search: Search, parent: np.uint32) -> int:
    """The one with the largest W/n + c √(ln N / n); NOBODY at the end of the game."""
    nodes, known = search.nodes, search.root_logs
    visits = nodes[parent]["visits"]
    root_log = known[visits] if visits < len(known) else math.sqrt(math.log(visits))
    bonus = search.exploration * root_log
    child = nodes[parent]["child"]
    best, highest = child, -1.0
    while child != NOBODY:
        bound = nodes[child]["mean"] + bonus * nodes[child]["doubt"]
        best = child if bound > highest else best
        highest = bound if bound > highest else highest
        child = nodes[child]["sibling"]
    return int(best)


@compiled
def expand(search: Search, parent: int) -> int:
    """Add a child for one of the untried moves, picked at random."""
    rules, node = search.rules, search.nodes[parent]
    own, other, square = node["own"], node["other"], _any_of(search, node["untried"])
    node["untried"] &= ~(
        engine.twins(rules, own, other, square) if search.symmetry else 1 << square
    )
    child = _add(search, other, own | 1 << square, parent)
    if _wins(search, own, square):
        search.nodes[child]["untried"], search.nodes[child]["mean"] = 0, 1.0
    search.nodes[child]["sibling"], node["child"] = node["child"], child
    return child


@compiled
def play_out(search: Search, start: int) -> float:
    """Finish the game at random. Return the score of the player who moved into the node."""
    node = search.nodes[start]
    if not node["untried"]:  # that move has ended it
        return float(node["mean"])
    if len(search.tables.has_line):
        return small_boards.random_game(search.tables, node["own"], node["other"], search.rng)
    return random_game(search.rules, node["own"], node["other"], search.rng, search.squares)


@compiled
def random_game(rules: Rules, own: int, other: int, rng: Stream, squares: Integers) -> float:
    """The score of the player who has just moved. Nobody may have won yet."""
    empty, count = rules.full & ~(own | other), 0
    while empty:
        squares[count], empty, count = engine.lowest(empty), empty & (empty - 1), count + 1
    score = 0.0  # if the player to move wins
    for left in range(count, 0, -1):
        i = int(random(rng) * left)
        square, squares[i] = squares[i], squares[left - 1]
        if engine.completes_line(rules, own, square):
            return score
        own, other, score = other, own | 1 << square, 1 - score
    return 0.5


@compiled
def back_up(search: Search, leaf: int, score: float) -> None:
    """Count the game in each node up to the root. One player's win is the other's loss."""
    node = np.uint32(leaf)
    while node != NOBODY:
        record = search.nodes[node]
        record["visits"] += 1
        record["half_wins"] += int(2 * score)
        record["mean"] = record["half_wins"] / 2 / record["visits"]
        record["doubt"] = 1 / math.sqrt(record["visits"])
        if not record["untried"]:
            record["chosen"] = best_child(search, node)
        node, score = record["parent"], 1 - score


@compiled
def plant(search: Search, own: int, other: int, seed: int) -> None:
    """Start a tree. Each position has a random stream of its own, so no search affects another."""
    search.used[0], search.rng[0] = 0, engine.digest(own, other, seed)
    _add(search, own, other, NOBODY)


@compiled
def merit(nodes: Records, child: int) -> float:
    """What the final choice goes by: the visits, and among equals the mean score."""
    return float(nodes[child]["visits"] + nodes[child]["mean"] / 2)


def mean_score(merits: Floats) -> Floats:
    """The mean score that is part of each merit."""
    return 2 * (merits % 1)


@compiled
def rate_each(search: Search, batch: Integers, playouts: int, seed: int, merits: Floats) -> None:
    """Search each position afresh, and give every move the merit of the child that it leads to."""
    nodes, rules = search.nodes, search.rules
    for i in range(len(batch)):
        own, other = batch[i, 0], batch[i, 1]
        plant(search, own, other, seed)
        grow(search, playouts)
        child = nodes[ROOT]["child"]
        while child != NOBODY:
            square = engine.lowest(nodes[child]["other"] & ~own)
            moves = engine.twins(rules, own, other, square) if search.symmetry else 1 << square
            while moves:
                merits[i, engine.lowest(moves)], moves = merit(nodes, child), moves & (moves - 1)
            child = nodes[child]["sibling"]


@compiled
def _any_of(search: Search, squares: int) -> int:
    """A random square of a set."""
    place = int(random(search.rng) * engine.size(squares))
    if len(search.tables.members):
        return int(search.tables.members[np.uint64(squares), np.uint64(place)])
    for _ in range(place):
        squares &= squares - 1
    return engine.lowest(squares)


@compiled
def _wins(search: Search, marks: int, square: int) -> bool:
    if len(search.tables.has_line):
        return bool(search.tables.has_line[np.uint64(marks | 1 << square)])
    return engine.completes_line(search.rules, marks, square)


@compiled
def _add(search: Search, own: int, other: int, parent: int) -> int:
    index = search.used[0]
    search.used[0] += 1
    node = search.nodes[index]
    node["own"], node["other"], node["untried"] = own, other, search.rules.full & ~(own | other)
    node["parent"], node["child"], node["sibling"] = parent, NOBODY, NOBODY
    node["chosen"] = NOBODY
    node["visits"], node["half_wins"], node["doubt"] = 0, 0, 1.0
    node["mean"] = 0.5  # until it is visited: what a game is worth that nobody wins
    return int(index)
