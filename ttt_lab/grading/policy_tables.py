"""An agent as a table: any program's, read by the rules of the game, or ours, written as CSV."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ttt_core.game.board import Board, Game, tic_tac_toe
from ttt_core.game.functions import by_move
from ttt_core.game.listing import O, X
from ttt_core.game.squares import boards, mover
from ttt_core.learning.agent import Agent
from ttt_core.support.arrays import Flags, Floats
from ttt_core.support.errors import InputError
from ttt_lab.grading.foreign import habits
from ttt_lab.grading.foreign.choices import Choices, as_flag, described
from ttt_lab.grading.foreign.containers import tables_in
from ttt_lab.grading.foreign.decide import Ambiguous, decide, passed_over
from ttt_lab.grading.foreign.doubts import doubt_about_other_seat, needs_order
from ttt_lab.grading.foreign.headings import OURS
from ttt_lab.grading.foreign.layouts import Layout, layouts
from ttt_lab.grading.foreign.readings import Reading
from ttt_lab.grading.foreign.rows import VALUES, Faulty, NoAgent
from ttt_lab.grading.foreign.spelling import Spelling, spellings
from ttt_lab.grading.play import Play


@dataclass(frozen=True, eq=False)
class PolicyTable:
    parts: list[tuple[Reading, Choices]]  # one table, or one for each seat, with its `--read`
    notes: list[str]
    reading: str  # how it was understood, as a sentence

    @property
    def seats(self) -> tuple[int, ...]:
        return tuple(seat for reading, _ in self.parts for seat in reading.graded)

    @property
    def covered(self) -> Flags:
        """[position]: the table has something on it."""
        return np.asarray(np.any([reading.covered for reading, _ in self.parts], axis=0))

    def play(self, assumed: habits.Habits | None = None) -> Play:
        """`assumed` settles the habits that are open."""
        plays = [
            habits.play_of(reading, {**(assumed or {}), **habits.known_habits(reading, wanted)})
            for reading, wanted in self.parts
        ]
        is_xs = mover()[self.game.parent] == X
        as_x, as_o = plays[0], plays[-1]
        return Play(
            self.game,
            np.where(is_xs, as_x.policy, as_o.policy),
            np.where(is_xs, as_x.alternatives, as_o.alternatives),
        )

    def conventions(self) -> dict[str, Play]:
        """The usual ways to settle all that is open, by their flags."""
        is_open = {name for part in self.parts for name in habits.open_habits(*part)}
        names = [name for name in habits.USUAL if name in is_open]
        (_, first), (_, last) = self.parts[0], self.parts[-1]
        given = {key: value for key, value in first.items() if last.get(key) == value}
        found = {}
        for assumed in habits.usual_habits(names):
            fewer = {name: value for name, value in assumed.items() if name != "ties"}
            needed = assumed if self.play(fewer).is_open.any() else fewer
            flag = given | needed
            if any(needs_order(reading, flag) for reading, _ in self.parts):
                flag["order"] = "rows"  # the other order swaps the first and the last
            found[as_flag(flag)] = self.play(needed)
        return found

    def check_alone(self) -> None:
        """Refuse a table that has no partner for the other seat, and may play that one too."""
        reading, wanted = self.parts[0]
        if len(self.parts) == 1 and (doubt := doubt_about_other_seat(reading, wanted)):
            raise Ambiguous(doubt.why, doubt.options, wanted)

    @cached_property
    def _policy(self) -> Floats:
        """For a game against it, which needs a move where a grade would give a range."""
        return self.play(habits.PLAINEST).policy

    @property
    def game(self) -> Game:
        return tic_tac_toe()

    def probabilities(self, board: Board) -> Floats:
        return np.array(by_move(board, self._policy[board.edges], illegal=0.0))


def to_csv(agent: Agent) -> str:
    """Every digit is written, so that moves that tie, and only those, still tie."""
    lines = [",".join(("board", *OURS))]
    for board in (board for board in boards() if not board.is_over):
        values = ("" if math.isnan(q) else repr(q) for q in agent.q_values(board).tolist())
        lines.append(",".join((board.text, *values)))
    return "\n".join(lines) + "\n"


def read_policy(data: bytes, wanted: Choices) -> PolicyTable:
    """The one agent in a file: its only table, or its table for each seat."""
    container, tables = tables_in(data)
    named: dict[str, list[Spelling]] = defaultdict(list)
    for table in tables:
        if table.faults and not table.rows:
            raise Faulty(table.faults)
        for spelling in spellings(table) if table.rows else ():
            named[_word(spelling.table.name)].append(spelling)
    if not named:
        raise NoAgent("It has no rows of boards that we can read.")
    if len(named) > 1 and wanted.get("table") in named:
        named = {wanted["table"]: named[wanted["table"]]}
    if len(named) == 1:
        return _read(container, next(iter(named.values())), wanted)
    parts, faults = {}, []
    for name, ways in named.items() if len(named) == 2 else ():
        try:
            parts[name] = _read(container, ways, wanted)
        except Ambiguous:
            raise
        except InputError as error:
            faults.append(error)
    if faults and not parts:
        raise faults[0]
    if is_one_for_each_seat(list(parts.values())):
        return joined(parts)
    options = {f"table={name}": f"the agent is the table {name}" for name in named}
    raise Ambiguous(f"It holds {len(named)} tables, and not one for each seat.", options, wanted)


def is_one_for_each_seat(tables: Sequence[object]) -> bool:
    return sorted(x.seats if isinstance(x, PolicyTable) else () for x in tables) == [(X,), (O,)]


def joined(parts: dict[str, PolicyTable]) -> PolicyTable:
    """One agent from a table for each seat, by their names."""
    (x_name, x), (o_name, o) = sorted(parts.items(), key=lambda part: part[1].seats)
    how = x.reading if x.reading == o.reading else f"As X: {x.reading} As O: {o.reading}"
    notes = [f"{name}: {note}" for name, part in parts.items() for note in part.notes]
    sentence = f"One agent, with {x_name} as X and {o_name} as O. {how}"
    return PolicyTable(x.parts + o.parts, notes, sentence)


def _read(container: str, ways: list[Spelling], wanted: Choices) -> PolicyTable:
    found: list[Layout] = []
    for spelling in ways:
        try:
            found += layouts(spelling, wanted.get("holds", ""))
        except Faulty:
            if not found and spelling is ways[-1]:
                raise
    reading = decide(found, wanted)
    sentence = f"{container} with {described(reading)}."
    by_the_manual = habits.known_habits(reading, {}).keys() - wanted.keys()
    if "ties" in by_the_manual and reading.layout.holds == VALUES and not reading.draws:
        sentence += " Ties are shared."
    if "missing" in by_the_manual and (~reading.covered & reading.is_to_move).any():
        sentence += " A board that it lacks is played at random."
    if wanted:
        sentence += f" That follows {as_flag(wanted)}."
    return PolicyTable([(reading, wanted)], passed_over(reading), sentence)


def _word(name: str) -> str:
    """A table's name as it can be typed in a flag."""
    return "".join(x if x.isalnum() or x in ".-" else "_" for x in name)[:60]
