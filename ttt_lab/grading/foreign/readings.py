"""A reading is one choice for each thing that a table leaves unsaid, and how it then plays."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product

import numpy as np

from ttt_core.game.listing import START, O, X
from ttt_core.game.squares import LINES, SYMMETRIES, boards, entries, is_legal, mover, unfinished
from ttt_core.support.arrays import Array, Flags, Floats, best_of, uniform_policy
from ttt_lab.grading.foreign.layouts import LABELS, NEXT, NUMBER, PAIR, Layout
from ttt_lab.grading.foreign.rows import AFTERSTATES, MOVES, TELLING
from ttt_lab.grading.foreign.spelling import BLANKS
from ttt_lab.grading.foreign.squares import positions_after

POWERS = 3 ** np.arange(9)
NOWHERE = -1  # in place of a position
LEADS = ("X", "1")  # the usual symbols for the first player, or for "me"
ORDERS = {  # the place of each square in the order of the moves
    "rows": SYMMETRIES[0],
    "backwards": SYMMETRIES[2],
    "columns": SYMMETRIES[5],
    "columns-backwards": SYMMETRIES[7],
    "keypad": SYMMETRIES[6],
}
IDLE = 2  # boards with a choice: a seat with no more, beside a trained one, was never played
FOLDED = 150  # among so many boards, two would be images of each other unless that is on purpose


@dataclass(frozen=True, eq=False)
class Reading:
    layout: Layout
    empty: str
    rule: str  # "first": the mark is X's. "me": it is the agent's, in either seat
    mark: str
    origin: int = 0  # what moves count from
    order: str = "rows"
    lowest: str = ""  # the seats that play the lowest value
    draws: bool = False  # the values are chances
    seats: str | None = None  # the most that it is graded in; None if the table tells
    symmetry: bool | None = None  # whether a board stands for its images; None if not given

    @cached_property
    def marks(self) -> Array:
        """[row, square]: 0 for empty, 1 for `mark` and 2 for the other."""
        names = self.layout.spelling.symbols
        meaning = np.array([0 if x == self.empty else 1 if x == self.mark else 2 for x in names])
        marks: Array = meaning[self.layout.cells]
        return marks[:, ORDERS[self.order if self.layout.spelling.base else "rows"]]

    @property
    def has_hidden_order(self) -> bool:
        """Boards as numbers, with no moves: either end may hold the first square. That turns all
        its play round, which changes nothing unless it takes the first or last of tied moves."""
        return self.layout.holds == AFTERSTATES and bool(self.layout.spelling.base)

    @cached_property
    def either_way(self) -> tuple[Array, Array]:
        """[row]: its position if `mark` started, and if the other did."""
        return position_of(self.marks), position_of(-self.marks % 3)

    @cached_property
    def positions(self) -> Array:
        """[row], or NOWHERE."""
        started, followed = self.either_way
        is_even = (self.marks > 0).sum(axis=1) % 2 == 0
        is_xs_row = is_even != (self.layout.holds == AFTERSTATES)
        found = started if self.rule == "first" else np.where(is_xs_row, started, followed)
        if self.layout.holds != AFTERSTATES:
            is_marks = self.layout.movers == self.layout.spelling.symbols.index(self.mark)
            agrees = is_marks == (is_xs_row | (self.rule == "me"))
            found = np.where(agrees | (self.layout.movers < 0), found, NOWHERE)
        return np.asarray(found)

    @cached_property
    def labels(self) -> Array:
        """[square]: its label in the layout."""
        place = np.array(ORDERS["rows" if self.layout.spelling.base else self.order])
        if self.layout.naming == PAIR:
            return np.asarray(4 * (place // 3 + self.origin) + place % 3 + self.origin)
        return np.asarray(place + self.origin)

    @cached_property
    def values(self) -> Floats:
        """[row, square]; NaN if absent."""
        return self.layout.values[:, self.labels]

    @cached_property
    def off_board(self) -> Flags:
        """[row]: it names a move that is no square."""
        others = np.setdiff1d(np.arange(LABELS), self.labels)
        return np.asarray(~np.isnan(self.layout.values[:, others]).all(axis=1))

    @cached_property
    def speaks(self) -> Flags:
        """[row]: it prefers some move to another, and so is more than a placeholder."""
        if self.layout.holds == MOVES:
            return np.asarray(~np.isnan(self.layout.values).all(axis=1))
        if self.layout.holds == AFTERSTATES:
            values = self.layout.values[:, 0]
            unused = commonest(values) if is_complete(self.layout) else np.nan
            return np.asarray(~np.isnan(values) & (values != unused))
        free = np.where(self.marks == 0, self._filled(self.values), np.nan)
        return np.asarray(np.fmax.reduce(free, axis=1) > np.fmin.reduce(free, axis=1))

    @cached_property
    def in_play(self) -> Flags:
        """[row]: it is about a move that can be made."""
        is_value = self.layout.holds == AFTERSTATES
        useful = self.positions != START if is_value else unfinished()[self.positions]
        return np.asarray((self.positions != NOWHERE) & useful)

    @cached_property
    def is_folded(self) -> bool:
        """Unless that is given, this only serves to weigh readings: `doubts` then asks."""
        if self.symmetry is not None:
            return self.symmetry
        return self.lacks_images(FOLDED) and not self.layout.spelling.table.is_ours

    def lacks_images(self, least: int) -> bool:
        found = np.unique(self.positions[self.in_play])
        return len(found) >= least and len(np.unique(entries(True)[found, 0] // 9)) == len(found)

    @cached_property
    def given(self) -> Floats:
        """[position, move]: the values that the table has; NaN for the rest."""
        rows = np.flatnonzero(self.in_play)
        rows = rows[np.argsort(self.speaks[rows], kind="stable")]  # a later row overwrites
        found, values = self.positions[rows], self.values[rows]
        table = np.full(is_legal().shape, np.nan)
        for image in reversed(SYMMETRIES if self.is_folded else SYMMETRIES[:1]):
            turned = position_of(_cells()[found][:, image])
            table[turned] = values[:, :1] if self.layout.holds == AFTERSTATES else values[:, image]
        if self.layout.holds == AFTERSTATES:
            table = table[positions_after(), 0]
        return np.where(is_legal(), table, np.nan)

    def best_if(self, absent: float | None) -> Flags:
        """[position, move]: the best moves, if an absent one has this value or else comes last."""
        sign = np.where(np.isin(mover(), ["XO".index(x) for x in self.lowest]), -1, 1)[:, None]
        values = self.given * sign
        if absent is not None and self.layout.is_sparse:
            values = np.where(is_legal() & np.isnan(values), absent * sign, values)
        is_unknown = np.isnan(values).all(axis=1, keepdims=True)
        return np.where(is_unknown, is_legal(), best_of(values))

    @cached_property
    def best(self) -> Flags:
        """[position, move]. To weigh readings, what is absent counts as 0, as it mostly does."""
        return self.best_if(0.0)

    @cached_property
    def prefers(self) -> Flags:
        """[position]"""
        return np.asarray((self.best != is_legal()).any(axis=1))

    @cached_property
    def view(self) -> str:
        """The mark whose values these are, if boards have values, its wins are worth more than an
        open game, and the other's wins less. Such a table is that player's, and no one else's."""
        if self.layout.holds != AFTERSTATES or self.seats is not None:
            return ""
        lines, values = self.marks[:, LINES].prod(axis=2), self.layout.values[:, 0]
        is_board = np.any([x != NOWHERE for x in self.either_way], axis=0) & np.isfinite(values)
        wins = [(lines == mark**3).any(axis=1) for mark in (1, 2)]
        groups = [values[is_board & x] for x in (wins[0], ~wins[0] & ~wins[1], wins[1])]
        if min(map(len, groups)) < TELLING:
            return ""
        own, unfinished_games, others = (group.mean() for group in groups)
        (other,) = set(self.layout.spelling.symbols) - {self.empty, self.mark}
        gap = abs(own - others) / 20
        if not min(own, others) + gap < unfinished_games < max(own, others) - gap:
            return ""
        return self.mark if own > others else other

    @cached_property
    def covered(self) -> Flags:
        """[position]. The rows of a seat that was never trained are placeholders."""
        covered, movers = ~np.isnan(self.given).all(axis=1), mover()
        prefers = self.prefers
        if self.layout.holds != AFTERSTATES:  # a table may list only the moves that it plays
            prefers = prefers | (self.best_if(None) != is_legal()).any(axis=1)
        trained = np.bincount(movers[prefers], minlength=2)
        is_ours = self.layout.spelling.table.is_ours
        most_when_idle = IDLE if trained.max() >= TELLING and not is_ours else 0
        is_idle = trained.any() and trained.min() <= most_when_idle
        if is_idle and not self.view and (is_complete(self.layout) or not is_ours):
            covered &= movers == trained.argmax()
        seats = self.seats or "XO"
        if self.view:
            is_own = self.view == self.mark
            own_seats, other_seats = ("XO", "") if self.rule == "me" else ("X", "O")
            seats = own_seats if is_own else other_seats
        return np.asarray(covered & np.isin(movers, ["XO".index(x) for x in seats]))

    @property
    def graded(self) -> tuple[int, ...]:
        return tuple(seat for seat in (X, O) if self.covered[mover() == seat].any())

    @property
    def is_to_move(self) -> Flags:
        """[position]: a graded seat has a move to make there."""
        return np.asarray(np.isin(mover(), self.graded) & unfinished())

    @cached_property
    def policy(self) -> Floats:
        return uniform_policy(np.where(self.covered[:, None], self.best, is_legal()))

    def _filled(self, values: Floats) -> Floats:
        return np.where(np.isnan(values), 0.0, values) if self.layout.is_sparse else values


def candidates(layout: Layout) -> Iterator[Reading]:
    """The plainest first."""
    symbols, has_chances = layout.spelling.symbols, layout.spelling.table.has_chances
    empties = ["."] if symbols == (".", "X", "O") else sorted(symbols, key=_blankness)
    used = np.flatnonzero(~np.isnan(layout.values).all(axis=0))
    counted = {NUMBER: used, PAIR: np.append(used // 4, used % 4)}.get(layout.naming, [0])
    origins = [0] if 0 in counted else [0, 1]
    orders = ["rows"] if layout.holds == AFTERSTATES or layout.naming == NEXT else list(ORDERS)
    for empty, origin, order in product(empties, origins, orders):
        lead, other = sorted((x for x in symbols if x != empty), key=lambda x: x not in LEADS)
        for rule, mark in (("first", lead), ("me", lead), ("me", other), ("first", other)):
            yield Reading(layout, empty, rule, mark, origin, order, draws=has_chances)


def is_complete(layout: Layout) -> bool:
    """Many programs keep a row for every way to fill the squares, and never use most of them."""
    return len(layout.cells) >= 3**9


def position_of(marks: Array) -> Array:
    return np.asarray(_positions()[marks @ POWERS])


def commonest(values: Floats) -> float:
    kinds, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    return float(kinds[counts.argmax()]) if len(kinds) else np.nan


@cache
def _cells() -> Array:
    return np.array([[".XO".index(cell) for cell in board.cells] for board in boards()])


@cache
def _positions() -> Array:
    found = np.full(3**9, NOWHERE)
    found[_cells() @ POWERS] = np.arange(len(boards()))
    return found


def _blankness(symbol: str) -> int:
    return BLANKS.index(symbol) if symbol in BLANKS else len(BLANKS)
