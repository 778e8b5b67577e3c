"""The game as a graph of public positions, in arrays. It has loops, and knows no limit of plies.

All is seen from the side of the player to move. A player's *secret* is 1 if the later of its two
ghosts, in the order of the squares, is the good one. A position stands for its mirror image too, so
a move can *flip* either secret: when one ghost passes the other, or when the board is mirrored.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from ttt_core.support.arrays import Array
from ttt_core.support.errors import InputError
from ttt_studies.hidden.geister.rules import COLUMNS, HOMES, STEPS, Pair, Squares

WIDEST = 8  # moves in a position
TAKEN = (0, 1)  # [seat]: its position after any capture, in which its earlier ghost was taken


class GeisterPosition(NamedTuple):
    seat: int
    own: Pair
    other: Pair


class Edge(NamedTuple):
    step: Pair
    position: GeisterPosition | None  # None after a capture
    flips: int  # 1 for the secret of the player who moves, plus 2 for the other's
    mirrors: bool


class Graph(NamedTuple):
    moves: Array  # [position]: how many
    after: Array  # [position, move]
    flips: Array  # [position, move]
    result: Array  # [position, the mover's secret]: 1 if it has won, −1 if it has lost, or else 0
    seat: Array  # [position]: of the mover


START = GeisterPosition(0, *HOMES)


def mirrored(square: int) -> int:
    return square + COLUMNS - 1 - 2 * (square % COLUMNS)


@cache
def edges(position: GeisterPosition) -> tuple[Edge, ...]:
    steps = (step for step in STEPS if step[0] in position.own and step[1] not in position.own)
    return tuple(_edge(position, step) for step in steps)


def _edge(position: GeisterPosition, step: Pair) -> Edge:
    seat, own, other = position
    if step[1] in other:
        return Edge(step, None, 2 * other.index(step[1]), False)
    squares = [*other, *(step[1] if square == step[0] else square for square in own)]
    images = []
    for mirrors in (False, True):
        a, b, c, d = map(mirrored, squares) if mirrors else squares
        image = GeisterPosition(1 - seat, (min(a, b), max(a, b)), (min(c, d), max(c, d)))
        images.append(Edge(step, image, (c > d) + 2 * (a > b), mirrors))
    return min(images, key=lambda edge: edge.position or START)


@cache
def numbers() -> dict[GeisterPosition, int]:
    """The positions in their sorted order, on which saved policies rely."""
    found, waiting = {START}, [START]
    while waiting:
        fresh = {edge.position for edge in edges(waiting.pop()) if edge.position} - found
        found |= fresh
        waiting += fresh
    return {position: n for n, position in enumerate(sorted(found), len(TAKEN))}


@cache
def graph() -> Graph:
    size = len(TAKEN) + len(numbers())
    moves, seat = np.zeros((2, size), np.intc)
    after, flips = np.zeros((2, size, WIDEST), np.intc)
    result = np.zeros((size, 2), np.float32)
    result[list(TAKEN)], seat[list(TAKEN)] = (-1, 1), TAKEN
    for position, n in numbers().items():
        moves[n], seat[n] = len(edges(position)), position.seat
        result[n] = [square in HOMES[1 - position.seat] for square in position.own]
        for move, edge in enumerate(edges(position)):
            after[n, move] = numbers()[edge.position] if edge.position else TAKEN[1 - position.seat]
            flips[n, move] = edge.flips
    return Graph(moves, after, flips, result, seat)


def opening(squares: Squares) -> tuple[GeisterPosition, bool]:
    """The position in which a game begins, and whether the graph has it as its mirror image."""
    a, b, c, d = (mirrored(square) for pair in squares for square in pair)
    image = GeisterPosition(0, (min(a, b), max(a, b)), (min(c, d), max(c, d)))
    real = GeisterPosition(0, *squares)
    return min(real, image), image < real


def start_of(squares: Squares) -> int:
    if (position := opening(squares)[0]) not in numbers():
        raise InputError(
            "No game of Geister reaches that position with the first player to move. "
            "Both players have to have made the same number of moves."
        )
    return numbers()[position]


class Size(NamedTuple):
    positions: int  # of the graph, that play can reach
    public: int  # nodes of the public tree: sequences of moves
    histories: int
    sets: int


def size(plies: int, start: int) -> Size:
    """Counted level by level, with the ways to each position added up, and never listed."""
    board, both = graph(), frozenset((0, 1))
    ways = {(start, both, both): 1}  # with the secrets that each side may still have
    positions, public, histories, sets = set(), 0, 1, 0
    for left in range(plies, -1, -1):
        level, ways = ways, {}
        for (position, own, other), count in level.items():
            public, histories = public + count, histories + count * len(own) * len(other)
            going = [secret for secret in own if left and not board.result[position, secret]]
            sets += count * len(going)
            positions.add(position)
            for move in range(board.moves[position] if going else 0):
                flip_other, flip_own = divmod(int(board.flips[position, move]), 2)
                secrets = {s ^ flip_other for s in other}, {s ^ flip_own for s in going}
                key = int(board.after[position, move]), *map(frozenset, secrets)
                ways[key] = ways.get(key, 0) + count  # type: ignore[index, arg-type]
    return Size(len(positions - {*TAKEN}), public, histories, sets)
