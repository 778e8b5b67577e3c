"""Pruned df-pn for people: the value of a position or a perfect move, on any number of threads."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import numpy as np

from ttt_core.game.board import Board
from ttt_core.support.bars import progress_bar
from ttt_core.support.errors import InputError
from ttt_core.support.interrupts import reraising_ctrl_c
from ttt_core.support.rules import whole
from ttt_studies.search import parallel_dfpn as dfpn
from ttt_studies.search import shared_table
from ttt_studies.search.engine import Rules, lowest, winning_squares
from ttt_studies.search.parallel_dfpn import ANSWER, NO_MOVE, OPENED, PAUSE, STEPS, STORED, Team
from ttt_studies.search.position import Position, unpack_unfinished

THREADS = whole(1, 64)
PIECE = 2**15  # steps of all agents between two chances for Ctrl-C, and to enlarge the table
MOST_STORED = 8_000_000  # positions, in a table of 540 MB


class TooHard(InputError):
    """A proof has run out of room."""

    @classmethod
    def after(cls, nodes: int) -> "TooHard":
        return cls(
            f"This position is too hard: there is no proof after {nodes:,} nodes, and no room for "
            "more. Take a smaller board, or one with more marks."
        )


@dataclass(frozen=True)
class Proof:
    value: int  # +1, 0 or −1 for the player to move
    nodes: int  # how often a position was opened to try its moves, repeats included


class Prover:
    """A perfect player. It remembers what it has proved, so later moves of a game cost little."""

    def __init__(self, *, threads: int = 1) -> None:
        self._threads = self._agents = THREADS.check("threads", threads)
        self._virtual, self._rng = "scaled", np.zeros(1, np.uint64)
        self._nodes = self._steps = 0
        self._game: tuple[int, ...] = ()
        self._table, self._stored = shared_table.new_table(), 0

    def prove(self, position: Position | Board) -> Proof:
        value, _ = self._solve(position)
        return Proof(value, max(1, self._nodes))

    def best_move(self, position: Position | Board) -> int:
        """One that keeps the position's value. In a lost position, a block if there is one."""
        return self._solve(position)[1]

    def _solve(self, position: Position | Board) -> tuple[int, int]:
        rules, own, other = unpack_unfinished(position)
        self._nodes = 0
        if rules[:3] == self._game and self._stored:
            with suppress(TooHard):  # earlier proofs may have taken the room
                return self._settle(rules, own, other)
        self._game, self._table, self._stored = rules[:3], shared_table.new_table(), 0
        return self._settle(rules, own, other)

    def _settle(self, rules: Rules, own: int, other: int) -> tuple[int, int]:
        empty = rules.full & ~(own | other)
        with reraising_ctrl_c():
            if at_once := winning_squares(rules, own, other):
                return 1, lowest(at_once)
            if (move := self._ask(rules, own, other, attacks=1)) != NO_MOVE:
                return 1, move
            # If the second player could force a win, the first could steal its strategy. That holds
            # after any first move, too.
            if empty == rules.full:
                return 0, int(rules.order[0])
            if (move := self._ask(rules, own, other, attacks=0)) != NO_MOVE:
                return 0, move
            blocks = winning_squares(rules, other, own) or empty
            return -1, next(int(square) for square in rules.order if blocks >> int(square) & 1)

    def _ask(self, rules: Rules, own: int, other: int, attacks: int) -> int:
        """A move that wins, if the mover `attacks`, or else one that doesn't lose; or NO_MOVE."""
        team = dfpn.new_team(rules, own, other, attacks, self._agents, self._virtual, self._table)
        crews = [crew.copy() for crew in np.array_split(np.arange(self._agents), self._threads)]
        rounds = 64
        with (
            self._counting(team),
            ThreadPoolExecutor(self._threads) as pool,
            progress_bar("nodes", delay=0.5) as bar,
        ):
            while team.signals[ANSWER] == dfpn.UNKNOWN:
                opened, stored = (int(team.agents[:, kind].sum()) for kind in (OPENED, STORED))
                bar.update(opened - bar.n)
                if self._stored + stored > MOST_STORED:
                    raise TooHard.after(self._nodes + opened)
                room = self._stored + stored + rounds * self._agents
                self._table = shared_table.with_room(self._table, room)
                team, team.signals[PAUSE] = team._replace(table=self._table), 0
                others = [
                    pool.submit(dfpn.take_turns, team, x, rounds, self._rng) for x in crews[1:]
                ]
                dfpn.take_turns(team, crews[0], rounds, self._rng)
                for thread in others:
                    thread.result()
                rounds = min(2 * rounds, PIECE // self._agents)
        return int(team.signals[ANSWER])

    @contextmanager
    def _counting(self, team: Team) -> Iterator[None]:
        """Leave the table fit for the next question, even after Ctrl-C."""
        try:
            yield
        finally:
            for agent in range(self._agents):
                dfpn.retreat(team._replace(table=self._table), agent, 0)
            self._stored += int(team.agents[:, STORED].sum())
            self._nodes += int(team.agents[:, OPENED].sum())
            self._steps += int(team.agents[:, STEPS].max())


class Simulation(Prover):
    """Agents that take turns on one thread, so that every run is the same."""

    def __init__(self, agents: int, virtual: str, seed: int) -> None:
        super().__init__()
        self._agents, self._virtual, self._rng = agents, virtual, np.array([seed], np.uint64)

    @property
    def steps(self) -> int:
        """Those of one agent: the time that a proof would take if each had a core."""
        return self._steps
