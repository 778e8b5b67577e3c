"""What no file says of its program: how it treats ties, absent moves and missing boards.

These habits are never guessed. Unless `--read` gives them, they are left open.
"""

from collections.abc import Iterator, Mapping
from itertools import product

import numpy as np

from ttt_core.game.board import tic_tac_toe
from ttt_core.game.squares import by_edge, is_legal
from ttt_core.support.arrays import Flags, Floats, best_of, uniform_policy
from ttt_lab.grading.foreign.readings import Reading
from ttt_lab.grading.foreign.rows import AFTERSTATES
from ttt_lab.grading.foreign.squares import empty_squares
from ttt_lab.grading.play import Play

Habits = Mapping[str, str]
USUAL = {
    "absent": ("0", "never", "0.5", "1"),
    "ties": ("first", "last", "shared"),
    "missing": ("tied", "random"),
}
PLAINEST = {"absent": "0", "ties": "shared", "missing": "random"}


def known_habits(reading: Reading, given: Habits) -> dict[str, str]:
    """Those that were given, and those that follow from the kind of table."""
    known = {}
    if reading.layout.spelling.table.is_ours and not reading.layout.is_sparse:
        known = {"ties": "shared", "missing": "random"}  # as the manual says
    if reading.layout.holds == AFTERSTATES and "absent" in given:
        known = {"missing": "tied"}  # such a program never looks up the board in play
    return known | {name: given[name] for name in USUAL if name in given}


def play_of(reading: Reading, given: Habits) -> Play:
    habits = known_habits(reading, given)
    is_missing = _missing(reading)
    if reading.draws:
        policy, alternatives = _drawn(reading), np.zeros(is_legal().shape, bool)
    elif reading.layout.is_sparse and "absent" not in habits:
        # An absent move could have any value, and so could be the one that is played.
        policy, alternatives = _among_tied(reading.best_if(None), reading, habits)
        alternatives = alternatives | (is_legal() & np.isnan(reading.given))
    else:
        absent = habits.get("absent", "never") if reading.layout.is_sparse else "never"
        best = reading.best_if(None if absent == "never" else float(absent))
        policy, alternatives = _among_tied(best, reading, habits)

    if habits.get("missing") == "tied":
        lost_policy, lost_alternatives = _among_tied(is_legal(), reading, habits)
    else:
        lost_policy, lost_alternatives = (
            uniform_policy(is_legal()),
            is_legal() & ("missing" not in habits),
        )
    policy = np.where(is_missing[:, None], lost_policy, policy)
    alternatives = np.where(is_missing[:, None], lost_alternatives, alternatives)

    policy = np.where(reading.is_to_move[:, None], policy, uniform_policy(is_legal()))
    return Play(
        tic_tac_toe(), by_edge(policy), by_edge(alternatives & _has_choice(reading)[:, None])
    )


def open_habits(reading: Reading, given: Habits) -> list[str]:
    """Those that are not known, and that the table gives its program a use for."""
    has_choice = _has_choice(reading)
    has_row = has_choice & ~_missing(reading)
    lacks_moves = not reading.draws and (is_legal() & np.isnan(reading.given))[has_row].any()
    lacks_boards = (has_choice & _missing(reading)).any()
    has_ties = not reading.draws and (reading.best_if(None)[has_row].sum(axis=1) > 1).any()
    is_used = {
        "absent": reading.layout.is_sparse and lacks_moves,
        "ties": has_ties or lacks_boards or (reading.layout.is_sparse and lacks_moves),
        "missing": lacks_boards,
    }
    known = known_habits(reading, given)
    if reading.layout.holds == AFTERSTATES:
        is_used["absent"], is_used["missing"] = lacks_moves or lacks_boards, False
    return [name for name in USUAL if is_used[name] and name not in known]


def usual_habits(names: list[str]) -> Iterator[dict[str, str]]:
    """Each usual way to settle these."""
    for values in product(*(USUAL[name] for name in names)):
        habits = dict(zip(names, values, strict=True))
        # Sharing a tie between all the moves is playing at random.
        if (habits.get("ties"), habits.get("missing")) != ("shared", "tied"):
            yield habits


def _has_choice(reading: Reading) -> Flags:
    return np.asarray(reading.is_to_move & (empty_squares() > 1))


def _missing(reading: Reading) -> Flags:
    """[position]: the table says nothing of it."""
    if reading.draws:
        return np.asarray(~reading.covered | ~_drawn(reading).any(axis=1))
    return np.asarray(~reading.covered)


def _drawn(reading: Reading) -> Floats:
    weights = np.nan_to_num(reading.given)
    totals = weights.sum(axis=1, keepdims=True)
    return np.asarray(weights / np.where(totals > 0, totals, 1))


def _among_tied(tied: Flags, reading: Reading, habits: Habits) -> tuple[Floats, Flags]:
    """A policy and its alternatives. First and last go by the table's own order of the moves."""
    rule = habits.get("ties")
    if rule in ("first", "last"):
        precedence = -reading.labels if rule == "first" else reading.labels
        tied = best_of(np.where(tied, precedence, np.nan))
    is_open = tied.sum(axis=1, keepdims=True) > 1 if rule is None else False
    return uniform_policy(tied), tied & is_open
