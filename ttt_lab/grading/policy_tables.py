"""An agent as a table: any program's, read by the rules of the game, or ours, written as CSV."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ttt_core.game.board import Board
from ttt_core.game.positions import O, X, boards, game, index
from ttt_core.learning.agent import Agent
from ttt_core.support.arrays import Flags, Floats
from ttt_core.support.errors import InputError
from ttt_lab.grading.foreign.choices import Choices, described
from ttt_lab.grading.foreign.containers import tables_in
from ttt_lab.grading.foreign.decide import ALSO, Ambiguous, decide, notes_on
from ttt_lab.grading.foreign.headings import OURS
from ttt_lab.grading.foreign.layouts import Layout, layouts
from ttt_lab.grading.foreign.rows import FLAG, Faulty, NoAgent
from ttt_lab.grading.foreign.spelling import Spelling, spellings

ADVICE = "Write a CSV table with the columns board and move, or board and q0 to q8."


@dataclass(frozen=True, eq=False)
class PolicyTable:
    _policy_table: Floats  # [position, move]: random where the table has nothing
    covered: Flags  # [position]
    notes: list[str]
    reading: str

    def probabilities(self, board: Board) -> Floats:
        return np.array(self._policy_table[index()[board.cells]])

    @property
    def seats(self) -> tuple[int, ...]:
        return tuple(seat for seat in (X, O) if self.covered[game().mover == seat].any())


def to_csv(agent: Agent) -> str:
    """Every digit is written, so that moves that tie, and only those, still tie."""
    lines = [",".join(("board", *OURS))]
    for board in (board for board in boards() if not board.is_over):
        values = ("" if math.isnan(q) else repr(q) for q in agent.q_values(board).tolist())
        lines.append(",".join((board.text, *values)))
    return "\n".join(lines) + "\n"


def read_policy(data: bytes, wanted: Choices) -> PolicyTable:
    """The one agent in a file: its only table, or its table for each seat."""
    container, tables = tables_in(data, knows_default="absent" in wanted)
    named: dict[str, list[Spelling]] = defaultdict(list)
    for table in tables:
        if table.faults and not table.rows:
            raise Faulty(table.faults)
        for spelling in spellings(table) if table.rows else ():
            named[_word(spelling.table.name)].append(spelling)
    if not named:
        raise NoAgent(f"It has no rows of boards that we can read. {ADVICE}")
    if len(named) > 1 and wanted.get("table") in named:
        named = {wanted["table"]: named[wanted["table"]]}
    if len(named) == 1:
        return _read(container, next(iter(named.values())), wanted)
    try:
        parts = {k: _read(container, v, wanted) for k, v in named.items() if len(named) == 2}
    except InputError as error:
        if isinstance(error, Ambiguous):
            raise
        parts = {}
    if is_one_for_each_seat(list(parts.values())):
        return joined(parts)
    options = {f"table={name}": f"the agent is the table {name}" for name in named}
    raise Ambiguous(f"It holds {len(named)} tables, and not one for each seat.", options)


def is_one_for_each_seat(tables: Sequence[object]) -> bool:
    return sorted(x.seats if isinstance(x, PolicyTable) else () for x in tables) == [(X,), (O,)]


def joined(parts: dict[str, PolicyTable]) -> PolicyTable:
    """One agent from a table for each seat, by their names."""
    (x_name, x), (o_name, o) = sorted(parts.items(), key=lambda part: part[1].seats)
    how = x.reading if x.reading == o.reading else f"As X: {x.reading} As O: {o.reading}"
    return PolicyTable(
        np.where((game().mover == X)[:, None], x._policy_table, o._policy_table),
        x.covered | o.covered,
        [f"{k}: {x}" for k, part in parts.items() for x in part.notes if not x.startswith(ALSO)],
        f"One agent, with {x_name} as X and {o_name} as O. {how}",
    )


def _read(container: str, ways: list[Spelling], wanted: Choices) -> PolicyTable:
    found: list[Layout] = []
    for spelling in ways:
        try:
            found += layouts(spelling, wanted.get("holds", ""))
        except Faulty:
            if not found and spelling is ways[-1]:
                raise
    reading = decide(found, wanted)
    told = f" That follows {FLAG}{','.join(map('='.join, wanted.items()))}." * bool(wanted)
    sentence = f"{container} with {described(reading)}.{told}"
    return PolicyTable(reading.policy, reading.covered, notes_on(reading, wanted), sentence)


def _word(name: str) -> str:
    """A table's name as it can be typed in a flag."""
    return "".join(x if x.isalnum() or x in ".-" else "_" for x in name)[:60]
