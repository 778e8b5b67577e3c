"""An agent as a CSV table that any program can write. docs/grading.md describes it."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ttt_core.game.board import Board, UnreachableBoard
from ttt_core.game.positions import O, X, boards, game, index, is_legal
from ttt_core.learning.agent import Agent
from ttt_core.support.arrays import Flags, Floats, evenly
from ttt_core.support.errors import InputError
from ttt_core.support.wording import count, listed
from ttt_lab.grading.cells import decimal_mark, number
from ttt_lab.grading.conventions import doubts
from ttt_lab.tables import Table, read_table

VALUES = tuple(f"q{square}" for square in range(9))
ADVICE = "Write a CSV table with the columns board and move, or board and q0 to q8."
MOST_LINES = 100_000  # there are 19,683 ways to fill nine squares
MOST_NAMED = 10  # faulty lines in one message
UNREACHABLE = "with a board that no game reaches"
SUSPECT = "with a choice of move on a board that no game reaches"


@dataclass(frozen=True, eq=False)
class PolicyTable:
    _policy_table: Floats  # [position, move]: random where the table has nothing
    covered: Flags  # [position]
    notes: list[str]

    def probabilities(self, board: Board) -> Floats:
        return np.array(self._policy_table[index()[board.cells]])

    @property
    def seats(self) -> tuple[int, ...]:
        return tuple(seat for seat in (X, O) if self.covered[game().mover == seat].any())


def to_csv(agent: Agent) -> str:
    """Every digit is written, so that moves that tie, and only those, still tie."""
    lines = [",".join(("board", *VALUES))]
    for board in (board for board in boards() if not board.is_over):
        values = ("" if math.isnan(q) else repr(q) for q in agent.q_values(board).tolist())
        lines.append(",".join((board.text, *values)))
    return "\n".join(lines) + "\n"


def read_policy(path: Path) -> PolicyTable:
    """Read a table, or refuse it whole with its faulty lines: half a table would mislead."""
    table = read_table(
        path, ("board", "move"), ("board", *VALUES), advice=ADVICE, most_lines=MOST_LINES
    )
    if table is None or not table.rows:
        raise InputError(f"{path.name} has no rows of boards.")
    reader = _Reader(table)
    if reader.counts_from_one():
        raise InputError(f"{path.name} seems to number the squares 1 to 9. Number them 0 to 8.")
    if faults := reader.faults():
        lines = [f"{path.name}, line {line}: {faults[line]}" for line in sorted(faults)]
        more = [f"{count(len(lines) - MOST_NAMED, 'more line')} with faults."]
        raise InputError("\n".join(lines[:MOST_NAMED] + more * (len(lines) > MOST_NAMED)))
    if not reader.chosen:
        raise InputError(f"{path.name} gives no move on any board that is still being played.")
    allowed, covered = is_legal(), np.zeros(len(boards()), np.bool_)
    for position, (_, moves) in reader.chosen.items():
        allowed[position], covered[position] = np.isin(range(9), moves), True
    policy, notes = evenly(allowed), reader.notes()
    # A whole matrix has rows for both seats, even if it was trained in one.
    untouched = [seat for seat in (X, O) if (allowed == is_legal())[game().mover == seat].all()]
    if reader.is_complete and len(untouched) == 1:
        covered &= game().mover != untouched[0]
        notes.append(f"On every board with {'XO'[untouched[0]]} to move, all the moves tie.")
    return PolicyTable(
        policy, covered, notes + doubts(policy, covered, has_values=not reader.has_moves)
    )


class _Reader:
    """Goes through the rows, and keeps each position's moves with the line that gave them."""

    def __init__(self, table: Table) -> None:
        self.chosen: dict[int, tuple[int, tuple[int, ...]]] = {}
        self._table, self.has_moves = table, "move" in table.columns
        self._columns = ("move",) if self.has_moves else VALUES
        cells = (row.get(name, "") for row in table.rows.values() for name in self._columns)
        self._mark = decimal_mark(cells) or ("," if table.separator == ";" else None)
        self._passed_over: dict[str, list[int]] = defaultdict(list)
        # Many programs keep a row for every way to fill the squares, and never use most of them.
        self.is_complete = len({row.get("board") for row in table.rows.values()}) >= 3**9

    def counts_from_one(self) -> bool:
        if not self.has_moves:
            return "q9" in self._table.columns
        moves = {row.get("move") for row in self._table.rows.values()}
        return len(moves) > 5 and "9" in moves and "0" not in moves

    def faults(self) -> dict[int, str]:
        found = {}
        for line, row in self._table.rows.items():
            try:
                self._read(line, row)
            except InputError as error:
                found[line] = str(error)
        return found

    def notes(self) -> list[str]:
        both = self.has_moves and set(VALUES) & set(self._table.columns)
        notes = ["The move column is used, and the q columns are not."] * bool(both)
        for why, lines in self._passed_over.items():
            notes.append(f"Passed over: {count(len(lines), 'row')} {why}, from line {lines[0]}.")
        warning = (
            "If O may start in its games, or X stands for the mover, this grade is not its own."
        )
        return notes + [warning] * (SUSPECT in self._passed_over)

    def _read(self, line: int, row: Mapping[str, str]) -> None:
        if line in self._table.too_long:
            raise InputError(
                "It has more cells than the heading. Leave out row names, and quote any comma."
            )
        try:
            board = Board.parse(row.get("board", "").removeprefix("'")[:60])
        except UnreachableBoard:
            # Real values on such a board may mean that O starts, or that X stands for the mover.
            says_nothing = len({row.get(name) for name in self._columns} - {"", None}) <= (
                0 if self.has_moves else 1
            )
            if not (self.is_complete or says_nothing):
                raise
            self._passed_over[UNREACHABLE if says_nothing else SUSPECT].append(line)
            return
        if board.is_over:
            self._passed_over["with a finished game"].append(line)
        elif not (moves := self._move(board, row) if self.has_moves else self._best(board, row)):
            self._passed_over["with a board and nothing else"].append(line)
        elif (first := self.chosen.setdefault(index()[board.cells], (line, moves)))[1] != moves:
            here, there = (listed(list(map(str, x)), "or") for x in (moves, first[1]))
            raise InputError(
                f"It plays {here} on {board.text}, but line {first[0]} plays {there}. "
                "Give each board one row."
            )

    def _move(self, board: Board, row: Mapping[str, str]) -> tuple[int, ...]:
        if math.isnan(move := self._number(row, "move")):
            return ()
        if move not in range(9):
            raise InputError(f"move is {row['move'][:30]!r}, not a square from 0 to 8.")
        board.play(int(move))
        return (int(move),)

    def _best(self, board: Board, row: Mapping[str, str]) -> tuple[int, ...]:
        values = {square: self._number(row, VALUES[square]) for square in board.legal_moves}
        blank = [square for square, value in values.items() if math.isnan(value)]
        if len(blank) == len(values):
            return ()
        if blank:  # which might stand for 0, or for "never"
            raise InputError(
                f"q{blank[0]} has no number, but that square of {board.text} is free. "
                "Write -inf for a move that is never played."
            )
        best = max(values.values())
        return tuple(square for square, value in values.items() if value == best)

    def _number(self, row: Mapping[str, str], name: str) -> float:
        try:
            return number(row.get(name, ""), self._mark)
        except InputError as error:
            raise InputError(f"{name} {error}.") from None
