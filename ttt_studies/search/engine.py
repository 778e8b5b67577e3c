"""The rules of any m,n,k game: m rows, n columns, and k in a row wins.

A set of squares is one 64-bit integer, with a bit for each square, row by row. A position is two
such sets: `own`, the marks of the player to move, and `other`. The integers are signed, because
Numba turns a mix of signed and unsigned ones into floats. Square 63 is thus the sign.
"""

from collections.abc import Iterable
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttt_core.support.compiled import compiled
from ttt_core.support.errors import InputError
from ttt_core.support.rules import whole
from ttt_core.support.streams import scramble

Integers = NDArray[np.int64]
Records = NDArray[np.void]

MOST_SQUARES = 64
SIDE, LINE = whole(1, 10**9), whole(1, MOST_SQUARES)


class Rules(NamedTuple):
    m: int
    n: int
    k: int
    full: int  # all the squares
    lines: Integers  # every k in a row
    through: Integers  # [square, i]: the lines through a square, padded with -1, which nobody owns
    order: Integers  # the squares, those on the most lines first
    images: Integers  # [symmetry, byte, its bits]: where those squares go; the identity is first


def rules_of(m: int, n: int, k: int) -> Rules:
    m, n = SIDE.check("m", m), SIDE.check("n", n)
    if m * n > MOST_SQUARES:
        raise InputError(f"A board may have up to {MOST_SQUARES} squares, and {m}×{n} has {m * n}.")
    return _rules(m, n, LINE.check("k", k))


def bits_of(squares: Iterable[int]) -> int:
    return as_int64(sum(1 << int(square) for square in squares))


def as_int64(number: int) -> int:
    """The last 64 bits of a number, in the form that compiled code takes."""
    return (number + 2**63) % 2**64 - 2**63


@compiled
def size(bits: int) -> int:
    """How many squares a set has. The compiler makes one instruction of this loop."""
    count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count


@compiled
def lowest(bits: int) -> int:
    """The first square of a set."""
    return size((bits & -bits) - 1)


@compiled
def completes_line(rules: Rules, marks: int, square: int) -> bool:
    """Whether a player with these marks wins by taking the square."""
    marks |= 1 << square
    won = False
    for i in range(rules.through.shape[1]):
        won |= marks & rules.through[square, i] == rules.through[square, i]
    return won


@compiled
def has_line(rules: Rules, marks: int) -> bool:
    won = False
    for line in rules.lines:
        won |= marks & line == line
    return won


@compiled
def winning_squares(rules: Rules, own: int, other: int) -> int:
    """The moves that win at once."""
    found = 0
    for line in rules.lines:
        missing = line & ~own
        found |= missing if missing & (missing - 1) == 0 else 0
    return found & ~other


@compiled
def image(rules: Rules, symmetry: int, bits: int) -> int:
    """A set of squares, turned or mirrored."""
    result = 0
    for byte in range(rules.images.shape[1]):
        result |= rules.images[symmetry, byte, bits >> 8 * byte & 255]
    return result


@compiled
def twins(rules: Rules, own: int, other: int, square: int) -> int:
    """The moves that lead to an image of the position that this one leads to, itself included."""
    found = 0
    for symmetry in range(len(rules.images)):
        if image(rules, symmetry, other) == other:
            turned = image(rules, symmetry, own | 1 << square)
            found |= turned & ~own if turned & own == own else 0
    return found


@compiled
def normal_form(rules: Rules, own: int, other: int) -> tuple[int, int, int]:
    """The one image that stands for all of a position's images, and the symmetry that gives it."""
    least, chosen = (own | other, own), 0
    for symmetry in range(1, len(rules.images)):
        turned = (image(rules, symmetry, own | other), image(rules, symmetry, own))
        if turned < least:
            least, chosen = turned, symmetry
    return image(rules, chosen, own), image(rules, chosen, other), chosen


@compiled
def digest(own: int, other: int, seed: int) -> np.uint64:
    """64 bits that look random, but are always the same for a position and a seed."""
    start = scramble(np.uint64(seed) + np.uint64(0x9E3779B97F4A7C15))
    return scramble(scramble(start ^ np.uint64(own)) ^ np.uint64(other))


@lru_cache(maxsize=32)
def _rules(m: int, n: int, k: int) -> Rules:
    lines = set()
    for row, column, (down, right) in product(
        range(m), range(n), [(0, 1), (1, 0), (1, 1), (1, -1)]
    ):
        if row + down * (k - 1) < m and 0 <= column + right * (k - 1) < n:
            lines.add(bits_of((row + down * i) * n + column + right * i for i in range(k)))
    crossing = [[line for line in sorted(lines) if line >> square & 1] for square in range(m * n)]
    most = max(map(len, crossing))
    through = np.array([each + [-1] * (most - len(each)) for each in crossing], np.int64)
    order = np.argsort([-len(each) for each in crossing], kind="stable").astype(np.int64)
    all_lines = np.array(sorted(lines), np.int64)
    return Rules(m, n, k, bits_of(range(m * n)), all_lines, through, order, _images(m, n))


def _images(m: int, n: int) -> Integers:
    grid = np.arange(m * n).reshape(m, n)
    turned = [np.rot90(start, turns) for start in (grid, grid[::-1]) for turns in range(4)]
    places = np.array([each.ravel() for each in turned if each.shape == grid.shape], np.int64)
    bits = np.pad(1 << places, ((0, 0), (0, -m * n % 8))).reshape(len(places), -1, 8)
    return np.ascontiguousarray(bits @ (np.arange(256) >> np.arange(8)[:, None] & 1))
