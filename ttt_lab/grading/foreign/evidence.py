"""What speaks against a reading. Each test counts the boards that the rules can't explain.

How well the agent would play rules nothing out.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from ttt_core.game.board import Board, UnreachableBoard
from ttt_core.game.listing import O, X
from ttt_core.game.squares import LINES, boards, is_legal, mover, unfinished
from ttt_core.support.arrays import Array, Flags, best_of
from ttt_lab.grading.foreign.habits import play_of
from ttt_lab.grading.foreign.layouts import PAIR
from ttt_lab.grading.foreign.readings import LEADS, NOWHERE, POWERS, Reading, commonest, is_complete
from ttt_lab.grading.foreign.rows import AFTERSTATES, MOVES
from ttt_lab.grading.foreign.squares import empty_squares, positions_after
from ttt_lab.support.wording import listed

STRAYS = 0.05  # the share of impossible boards that a slip in a learner's own rules may leave


def is_clearly_worse(objections: int, than: int) -> bool:
    return objections >= 4 * than + 10


def _is_worse(objections: int, than: int) -> bool:
    return objections >= 1.5 * than + 4


def impossible(reading: Reading) -> Flags:
    """[row]: it chooses a move on a board that no game reaches, or out of turn."""
    is_over = _is_over()[reading.marks @ POWERS] & (not is_as_documented(reading))
    # A table of afterstates may also value the boards before its moves.
    is_idle = is_over | (reading.layout.holds == AFTERSTATES and reading.rule == "me")
    is_excused = (is_idle & ~_miscounted(reading)) | _is_preset(reading)
    return np.asarray(reading.speaks & (reading.positions == NOWHERE) & ~is_excused)


def illegal(reading: Reading) -> Flags:
    """[row]: it plays a taken square, or has no number for a free one, or differs from another."""
    if reading.layout.holds == AFTERSTATES:
        return np.zeros(len(reading.marks), bool)
    has, free = ~np.isnan(reading.values), reading.marks == 0
    found = reading.off_board.copy()
    if reading.layout.holds == MOVES:
        found |= (has & ~free).any(axis=1)
    elif not reading.layout.is_sparse:
        found |= (has & free).any(axis=1) & (~has & free).any(axis=1)
    return np.asarray((found | (_first_rows(reading)[1])) & reading.in_play)


def faults(reading: Reading) -> int:
    return _boards(reading, impossible(reading) | illegal(reading))


def has_possible_boards(reading: Reading) -> bool:
    """A table in our own format is taken at its word, and is allowed no slips."""
    allowed = 0 if reading.layout.spelling.table.is_ours else STRAYS * reading.speaks.sum()
    return bool(impossible(reading).sum() <= allowed)


def fits(reading: Reading) -> bool:
    """Whether it can be right at all."""
    is_possible = is_complete(reading.layout) or has_possible_boards(reading)
    return bool(is_possible and reading.covered.any() and not illegal(reading).any())


def unexplained(reading: Reading) -> int:
    """Boards that it would never have looked up, even if their rows say nothing."""
    return 0 if is_complete(reading.layout) else int(_miscounted(reading).sum())


def unused(reading: Reading) -> int:
    """Boards with a learned value of their own, to which it never moves."""
    rows = reading.speaks & ~reading.in_play & ~_is_preset(reading)
    return int(rows.sum()) if reading.layout.holds == AFTERSTATES else 0


def on_taken_squares(reading: Reading) -> int:
    """Boards with a learned value on a taken square. The commonest one there is a filler."""
    if reading.layout.holds == AFTERSTATES:
        return 0
    is_touched = (reading.values != reading.values[:, :1]).any(axis=1, keepdims=True)
    values = np.where((reading.marks > 0) & is_touched, reading.values, np.nan)
    is_learned = np.isfinite(values) & (values != commonest(values))
    return _boards(reading, is_learned.any(axis=1))


def orphans(reading: Reading, *, by_choice: bool = False) -> int:
    """Boards to which no earlier move of the table leads. A learner meets boards by playing."""
    has, after = ~np.isnan(reading.given) & (reading.best | (not by_choice)), positions_after()
    moves = has | (is_legal() & ~has.any(axis=1, keepdims=True) & _is_listed(reading)[:, None])
    moved = after[moves]
    reached = np.zeros(len(after), bool)
    reached[after[moved][is_legal()[moved]]] = True
    reached[[0, *after[0]]] = True  # each seat's first turn
    if reading.layout.holds == AFTERSTATES:
        explained = np.isin(reading.positions, after[is_legal() & reached[:, None]])
    else:
        explained = reached[reading.positions]
    return int((reading.in_play & reading.speaks & ~explained).sum())


def dead_ends(reading: Reading) -> int:
    """Boards with a tried move after which the table has nothing, though the game must go on."""
    filler = np.nan if reading.layout.holds == MOVES else commonest(reading.given)
    after, tried = positions_after(), np.isfinite(reading.given) & (reading.given != filler)
    goes_on = tried.any(axis=1) | (empty_squares() <= 1) | _threats()[0].any(axis=1)
    follows = (goes_on[after] & is_legal()).any(axis=1) | ~unfinished()
    return int((reading.covered & (tried & ~follows[after]).any(axis=1)).sum())


TESTS: tuple[Callable[[Reading], int], ...] = (
    faults,
    unused,
    on_taken_squares,
    orphans,
)


def is_witness(reading: Reading, against: Reading) -> bool:
    """One that makes little of the table meets few objections, which then shows nothing."""
    own, others = (int((x.speaks & x.in_play).sum()) for x in (reading, against))
    return not is_clearly_worse(others, own)


def plays_alike(one: Reading, other: Reading) -> bool:
    """Whatever the program's habits are."""
    return one.graded == other.graded and play_of(one, {}).is_like(play_of(other, {}), one.graded)


def muddles_endings(reading: Reading, other: Reading, is_worse: Callable[[int, int], bool]) -> bool:
    """A move that ends the game is worth the reward wherever it is played, so such moves share a
    few values, high or low. Under a wrong reading they are other moves, and scatter."""
    rows = np.isin(mover(), _disputed(reading, other))[:, None]
    found = [x.given[rows & _threats()[0] & ~_threats()[1]] for x in (reading, other)]
    own, others = (values[np.isfinite(values) & (values != 0)] for values in found)
    size = min(len(own), len(others))
    distinct = (
        len(np.unique(x[np.linspace(0, len(x) - 1, size, dtype=int)])) for x in (own, others)
    )
    # Afterstates under a wrong reading are boards that were never met, all with one value.
    if reading.layout.holds == AFTERSTATES:
        return False
    return size >= 100 and is_witness(other, reading) and is_worse(*distinct)


def stands_against(plainest: Reading, rival: Reading) -> bool:
    """Whether the file bears out the plainest reading, and not the other."""
    seats = _disputed(plainest, rival)
    is_finisher = bool(seats) and all(takes_wins(plainest, seat) for seat in seats)
    if is_as_documented(plainest):
        return is_finisher or not all(takes_wins(rival, seat) for seat in (X, O))
    if not is_witness(rival, plainest) or not is_witness(plainest, rival):
        return is_witness(plainest, rival)
    if not seats and plainest.view and plainest.graded != rival.graded:
        return True  # they agree on the one seat that is graded
    if plainest.mark not in LEADS or muddles_endings(plainest, rival, _is_worse):
        return False
    if muddles_endings(rival, plainest, _is_worse):
        return True
    return not any(takes_wins(rival, seat) for seat in seats) and (
        is_finisher
        or any(is_clearly_worse(test(rival), test(plainest)) for test in (unexplained, dead_ends))
        or any(
            orphans(plainest, by_choice=x) == 0 < orphans(rival, by_choice=x) for x in (False, True)
        )
    )


def is_as_documented(reading: Reading) -> bool:
    choices = reading.empty, reading.rule, reading.mark, reading.origin, reading.order
    return reading.layout.spelling.table.is_ours and choices == (".", "first", "X", 0, "rows")


def takes_wins(reading: Reading, seat: int) -> bool:
    """Where either player could complete a line, it mostly completes its own.

    That shows whose turn it takes itself to have.
    """
    wins, blocks = _threats()[0], _threats()[1] & ~_threats()[0]
    has_tried = (~np.isnan(reading.given) & wins).any(axis=1) | (reading.layout.holds == MOVES)
    rows = wins.any(axis=1) & blocks.any(axis=1) & has_tried & reading.prefers
    best, wins, blocks = (x[rows & (mover() == seat)] for x in (reading.best, wins, blocks))
    takes = (best & wins).any(axis=1)
    return int((takes & ~(best & blocks).any(axis=1)).sum()) >= 3 * int((~takes).sum()) + 5


def winning_moves() -> Flags:
    """[position, move]: it completes a line."""
    return _threats()[0]


def fault_of(reading: Reading, row: int) -> str:
    """A sentence on a row that is impossible or illegal."""
    cells = "".join(".XO"[mark] for mark in reading.marks[row])
    if reading.positions[row] == NOWHERE:
        try:
            return f"It is not that player's turn on {Board(cells).text}."
        except UnreachableBoard as error:
            return str(error)
    board, values = boards()[reading.positions[row]], reading.values[row]
    if reading.off_board[row]:
        span = "a row and a column" if reading.layout.naming == PAIR else "a square"
        last = reading.origin + (2 if reading.layout.naming == PAIR else 8)
        return f"Its move is not {span} from {reading.origin} to {last}."
    first, differs = _first_rows(reading)
    taken = [n for n in np.flatnonzero(~np.isnan(values)) if n not in board.legal_moves]
    if reading.layout.holds == MOVES and taken:
        return f"Can't play {taken[0]} on {board.text}: that square is taken."
    if differs[row] and reading.draws:
        earlier = reading.layout.places[first[row]]
        return f"It has other chances on {board.text} than {earlier}. Give each board one row."
    if differs[row]:
        here, there = (
            listed([str(n) for n in np.flatnonzero(_choices(reading)[each])], "or")
            for each in (row, first[row])
        )
        return (
            f"It plays {here} on {board.text}, but {reading.layout.places[first[row]]} plays "
            f"{there}. Give each board one row."
        )
    square = next(n for n in board.legal_moves if np.isnan(values[n]))
    column, never = (f"p{square}", "0") if reading.draws else (f"q{square}", "-inf")
    if why := reading.layout.unread.get((row, square)):
        return f"{column} {why}."
    return (
        f"{column} has no number, but that square of {board.text} is free. "
        f"Write {never} for a move that is never played."
    )


def _disputed(one: Reading, other: Reading) -> list[int]:
    return [x for x in one.graded if (one.policy != other.policy)[mover() == x].any()]


def _boards(reading: Reading, rows: Array) -> int:
    return len(np.unique(reading.marks[rows] @ POWERS))


def _is_preset(reading: Reading) -> Flags:
    """[row]: a table of all boards may give each finished one its reward, possible or not."""
    if not is_complete(reading.layout):
        return np.zeros(len(reading.marks), bool)
    _, which, counts = np.unique(reading.layout.values[:, 0], False, True, True)
    is_shared = (counts[which] > 626) | (reading.layout.holds != AFTERSTATES)  # X has 626 wins
    is_full = reading.marks.all(axis=1)
    return np.asarray(_is_over()[reading.marks @ POWERS] & (is_shared | is_full))


def _miscounted(reading: Reading) -> Flags:
    """[row]: the players can't have taken turns."""
    lead = ((reading.marks + 1) % 3 - 1) @ np.ones(9, int)
    return np.asarray((lead > 1) | (lead < -(reading.rule == "me")))


def _choices(reading: Reading) -> Flags:
    values = np.where(reading.marks == 0, reading.values, np.nan)
    return np.asarray(values > 0) if reading.draws else best_of(values)


def _first_rows(reading: Reading) -> tuple[Array, Flags]:
    """[row]: the first row with a move for its position, and whether that plays otherwise."""
    choices = _choices(reading)
    has_choice = choices.any(axis=1)
    positions = np.where(has_choice, reading.positions, NOWHERE)
    _, firsts, which = np.unique(positions, return_index=True, return_inverse=True)
    first = firsts[which]
    play = np.where(choices, reading.values, 0) if reading.draws else choices
    return first, np.asarray((play != play[first]).any(axis=1) & (positions != NOWHERE))


def _is_listed(reading: Reading) -> Flags:
    """[position]: the table has a row for it, or for a board that it can move to."""
    listed = np.asarray(~np.isnan(reading.given).all(axis=1))
    if reading.layout.holds != AFTERSTATES:
        listed[reading.positions[reading.in_play]] = True
    return np.asarray(listed)


@cache
def _is_over() -> Flags:
    """For each way to fill the squares, by its number."""
    marks = np.arange(3**9)[:, None] // POWERS % 3
    has_line = np.isin(marks[:, LINES].prod(axis=2), (1**3, 2**3)).any(axis=1)
    return np.asarray(has_line | marks.all(axis=1))


@cache
def _threats() -> tuple[Flags, Flags]:
    """[position, move]: it completes a line of the mover's; it completes one of the opponent's."""
    cells = np.array([list(board.cells) for board in boards()])
    own = cells == np.where(mover() == X, "X", "O")[:, None]
    found = np.zeros((2, *cells.shape), bool)
    for side, marks in enumerate((own, (cells != ".") & ~own)):
        for line in map(list, LINES):
            found[side][:, line] |= (marks[:, line].sum(axis=1) == 2)[:, None]
    return found[0] & is_legal(), found[1] & is_legal()
