"""The judge of the bigger boards: the exact value of every position, in one table.

A position's place in the table is its squares read as a number in base 3, with 1 for X and 2 for
O. A move always leads to a higher place. So one pass upwards finds all that can be reached, and
one pass downwards values each position after all those that it leads to.
"""

from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttt_core.game.board import Board
from ttt_core.support.arrays import Floats
from ttt_core.support.compiled import compiled
from ttt_core.support.errors import InputError
from ttt_core.support.interrupts import reraising_ctrl_c
from ttt_studies.search.engine import SIDE, Integers, Rules, has_line, lowest, rules_of, size
from ttt_studies.search.position import Position, unpack

MOST_SOLVED = 16  # 3¹⁶ bytes are 43 MB, and each further square would treble that
HALF = 3**8
UNREACHED, OPEN = 2, 3  # besides the values -1, 0 and 1, which are the mover's


class SolvedTable(NamedTuple):
    values: NDArray[np.int8]
    powers: Integers  # [square]: 3 to that power
    marks: Integers  # [X or O, eight digits in base 3]: that player's squares among them


@dataclass(frozen=True, eq=False)
class Solution:
    value: int  # +1, 0 or −1 for the first player
    positions: int  # that a game can reach, the empty and the finished ones included
    _unfinished: int = field(repr=False)
    _rules: Rules = field(repr=False)
    _table: SolvedTable = field(repr=False)

    def value_of(self, position: Position | Board) -> int:
        """+1, 0 or −1 for the player to move, if both play perfectly."""
        rules, _, _ = unpack(position)
        if rules[:3] != self._rules[:3]:
            raise InputError(f"This solves the game {self._rules[:3]}, and not {rules[:3]}.")
        digits = position.cells[::-1].translate(str.maketrans(".XO", "012"))
        return int(self._table.values[int(digits, 3)])


def solve(m: int, n: int, k: int) -> Solution:
    """Solve the game of k in a row on m rows and n columns."""
    m, n = SIDE.check("m", m), SIDE.check("n", n)
    if m * n > MOST_SOLVED:
        raise InputError(
            f"Boards of up to {MOST_SOLVED} squares can be solved, and {m}×{n} has {m * n:,}. "
            "The table would treble with each further square."
        )
    return _solve(m, n, rules_of(m, n, k).k)


def exact_values(rules: Rules, batch: Integers) -> Floats:
    """[position, square]: what each move is worth to the mover; NaN if the square is taken."""
    table = solve(*rules[:3])._table
    own, other = (batch[:, side, None] >> np.arange(len(table.powers)) & 1 for side in (0, 1))
    digit = 1 + (own | other).sum(axis=1, keepdims=True) % 2  # the mover's
    places = (digit * own + (3 - digit) * other) @ table.powers
    after = np.where(own | other, 0, places[:, None] + digit * table.powers)
    return np.where(own | other, np.nan, -table.values[after].astype(float))


@lru_cache(maxsize=2)
def _solve(m: int, n: int, k: int) -> Solution:
    rules, powers = rules_of(m, n, k), 3 ** np.arange(m * n, dtype=np.int64)
    digits = np.arange(HALF)[:, None] // 3 ** np.arange(8) % 3
    marks = np.array([(digits == digit) @ (1 << np.arange(8)) for digit in (1, 2)], np.int64)
    table = SolvedTable(np.full(3 ** (m * n), UNREACHED, np.int8), powers, marks)
    table.values[0] = OPEN
    pieces = list(pairwise([*range(0, len(table.values), 2**20), len(table.values)]))
    with reraising_ctrl_c():
        positions = sum(_reach(rules, table, *piece) for piece in pieces)
        unfinished = sum(_value(rules, table, *piece) for piece in reversed(pieces))
    return Solution(int(table.values[0]), positions, unfinished, rules, table)


@compiled
def _reach(rules: Rules, table: SolvedTable, start: int, stop: int) -> int:
    """Value the finished positions, mark what the others lead to, and count both kinds."""
    values, count = table.values, 0
    for place in range(start, stop):
        if values[place] == OPEN:
            count += 1
            other, empty, digit = _read(rules, table, place)
            if has_line(rules, other):
                values[place] = -1
            elif not empty:
                values[place] = 0
            while empty and values[place] == OPEN:
                values[place + digit * table.powers[lowest(empty)]] = OPEN
                empty &= empty - 1
    return count


@compiled
def _value(rules: Rules, table: SolvedTable, start: int, stop: int) -> int:
    """Value the unfinished positions, and count them."""
    values, count = table.values, 0
    for place in range(stop - 1, start - 1, -1):
        if values[place] == OPEN:
            _, empty, digit = _read(rules, table, place)
            best = -1
            while empty:
                best = max(best, -values[place + digit * table.powers[lowest(empty)]])
                empty &= empty - 1
            values[place], count = best, count + 1
    return count


@compiled
def _read(rules: Rules, table: SolvedTable, place: int) -> tuple[int, int, int]:
    """The marks of the player who moved last, the empty squares, and the mover's digit."""
    high, low = place // HALF, place % HALF
    x = table.marks[0, high] << 8 | table.marks[0, low]
    o = table.marks[1, high] << 8 | table.marks[1, low]
    o_moves = size(x | o) % 2
    return x if o_moves else o, rules.full & ~(x | o), 1 + o_moves
