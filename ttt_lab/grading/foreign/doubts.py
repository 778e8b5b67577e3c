"""Meanings that the rules of the game can't rule out, and that a table hints at.

A doubt never picks a reading. The table is refused, with a flag for each side of the doubt.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ttt_core.game.board import tic_tac_toe
from ttt_core.game.squares import is_legal, mover
from ttt_core.support.arrays import Floats, best_of, uniform_policy
from ttt_lab.grading.foreign import evidence
from ttt_lab.grading.foreign.choices import Choices
from ttt_lab.grading.foreign.habits import PLAINEST, play_of
from ttt_lab.grading.foreign.readings import Reading
from ttt_lab.grading.foreign.rows import MOVES, TELLING, VALUES
from ttt_lab.grading.foreign.squares import empty_squares, grade_table, positions_after
from ttt_lab.support.wording import listed

ROUNDING = 0.05  # nine chances with two decimals each may add up to 1, give or take so much


class Doubt(NamedTuple):
    why: str
    options: dict[str, str]  # each flag, and when to give it


def doubts_about(reading: Reading, wanted: Choices) -> list[Doubt]:
    """Those that `--read` has not settled."""
    found = []
    if "holds" not in wanted and _has_rows_of_chances(reading):
        options = {
            "holds=chances": "it draws its move from the row",
            "holds=values": "it plays the best move of the row",
        }
        found.append(Doubt("Its rows look like chances.", options))
    elif "lowest" not in wanted and (seats := _upside_down(reading)):
        found.append(_doubt_about_signs(reading, seats))
    if "symmetry" not in wanted and _may_stand_for_images(reading):
        options = {
            "symmetry=yes": "a board stands for its turned and mirrored copies",
            "symmetry=no": "a board stands for itself alone",
        }
        found.append(Doubt("None of its boards is a turned or mirrored copy of another.", options))
    if needs_order(reading, wanted):
        options = {
            "order=rows": "its first square is the lowest digit of a board's number",
            "order=backwards": "its first square is the highest digit",
        }
        found.append(Doubt("Nothing shows which of its squares is the first.", options))
    return found


def needs_order(reading: Reading, wanted: Choices) -> bool:
    is_by_order = wanted.get("ties") in ("first", "last")
    return reading.has_hidden_order and is_by_order and "order" not in wanted


def doubt_about_other_seat(reading: Reading, wanted: Choices) -> Doubt | None:
    """Values of boards from one player's view serve the other too, who would pick the lowest."""
    if not reading.view or len(reading.graded) > 1 or "lowest" in wanted:
        return None
    (seat,) = reading.graded
    own, other = "XO"[seat], "OX"[seat]
    goes_on = is_legal() & (empty_squares()[positions_after()] > 0)
    values = reading.given[goes_on & (mover() != seat)[:, None]]
    if len(np.unique(values[np.isfinite(values)])) <= 1:  # it learned nothing of that seat's moves
        return None
    options = {
        f"seats={own}": f"it only ever plays as {own}",
        f"lowest={other}": f"it plays as {other} too, by the lowest value",
    }
    return Doubt(f"It values both players' moves from the view of {own}.", options)


def _has_rows_of_chances(reading: Reading) -> bool:
    if reading.layout.holds != VALUES or reading.draws:
        return False
    rows = np.nan_to_num(reading.values[reading.in_play & reading.speaks], neginf=-1, posinf=-1)
    is_free = reading.marks[reading.in_play & reading.speaks] == 0
    if not len(rows) or (rows[is_free] < 0).any():
        return False
    free = rows[is_free]
    is_long = len(rows) >= TELLING and not reading.layout.spelling.table.is_ours
    # Chances may be shared among all nine squares, with those of the taken ones then set to 0.
    is_masked = is_long and free.min() > 0 and ((rows * is_free).sum(axis=1) <= 1).mean() >= 0.9
    are_beads = is_long and not (free % 1).any() and len(np.unique(free)) > 10  # as in MENACE
    adds_up = any(
        _are_near_one(totals / whole)
        for totals in (rows.sum(axis=1), (rows * is_free).sum(axis=1))
        for whole in (1, 100)
    )
    if not (adds_up or is_masked or are_beads):
        return False
    return not _is_same_play(reading, replace(reading, draws=True))


def _are_near_one(totals: Floats) -> bool:
    """With one decimal, a single row can be far off."""
    errors = totals - 1
    return bool(abs(np.median(errors)) <= ROUNDING and (abs(errors) <= 0.25).mean() >= 0.9)


def _upside_down(reading: Reading) -> str:
    """The seats in which the values look like costs, or like the opponent's."""
    if reading.layout.holds == MOVES or reading.draws:
        return ""
    turned = replace(reading, lowest="XO")
    seats = [
        seat
        for seat in reading.graded
        if _scores_far_better(turned, reading, seat) or _ranks_wins_last(reading, seat)
    ]
    return "".join("XO"[seat] for seat in seats)


def _scores_far_better(one: Reading, other: Reading, seat: int) -> bool:
    floor = (tic_tac_toe().floor.as_x, tic_tac_toe().floor.as_o)[seat] or 0.0
    for absent in (0.0, None):
        own, others = (
            grade_table(uniform_policy(each.best_if(absent)), (seat,)).expected_score
            for each in (one, other)
        )
        if own > max(others + 0.1, floor + 0.05):
            return True
    return False


def _ranks_wins_last(reading: Reading, seat: int) -> bool:
    """A table that has seen few games scores little either way, but knows the winning moves."""
    wins = evidence.winning_moves() & ~np.isnan(reading.given) & (mover() == seat)[:, None]
    values = np.where(is_legal(), np.nan_to_num(reading.given), np.nan)
    highest, lowest = best_of(values), best_of(-values)
    is_first, is_last = (
        (wins & highest & ~lowest).any(axis=1),
        (wins & lowest & ~highest).any(axis=1),
    )
    return evidence.is_clearly_worse(int(is_last.sum()), int(is_first.sum()))


def _doubt_about_signs(reading: Reading, seats: str) -> Doubt:
    where = listed(list(seats))
    options = {f"lowest={seats}": f"as {where} it plays the lowest value"}
    if len(reading.graded) > len(seats):
        other = "XO".replace(seats, "")
        options[f"seats={other}"] = f"it only ever plays as {other}"
    options["lowest=none"] = "it always plays the highest value"
    return Doubt(f"As {where}, its values look like costs, or like the opponent's.", options)


def _may_stand_for_images(reading: Reading) -> bool:
    folded, unfolded = replace(reading, symmetry=True), replace(reading, symmetry=False)
    return reading.lacks_images(TELLING) and not _is_same_play(unfolded, folded)


def _is_same_play(one: Reading, other: Reading) -> bool:
    return play_of(one, PLAINEST).is_like(play_of(other, PLAINEST), one.graded)
