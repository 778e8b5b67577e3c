"""What is known of how an agent plays, and what follows for every program that plays so."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ttt_core.game.board import Game
from ttt_core.game.judge import grade_policy, turn_chances
from ttt_core.game.listing import LOSS, START, O, X
from ttt_core.game.rules import Move
from ttt_core.game.solver import TIE, seat_values
from ttt_core.support.arrays import Flags, Floats
from ttt_lab.support.wording import score_text


class Range(NamedTuple):
    """The worst and the best exact score. Some program has each of them."""

    low: float
    high: float

    @property
    def single(self) -> float | None:
        return self.low if self.high - self.low < TIE else None

    def __str__(self) -> str:
        if self.single is None:
            return f"{score_text(self.low)} to {score_text(self.high)}"
        return score_text(self.single)


@dataclass(frozen=True)
class Ranges:
    """A grade that holds for every program with this play."""

    expected_score: Range
    as_x: Range | None  # None if that seat is not graded
    as_o: Range | None
    sound: bool | None  # None if only some of them are
    unbeatable: bool | None  # likewise
    losing_line: tuple[Move, ...] | None  # a game in which they all end below their seat's value


@dataclass(frozen=True, eq=False)
class Play:
    """In each position the agent follows `policy`, or else plays any of its `alternatives`."""

    game: Game
    policy: Floats  # [edge]
    alternatives: Flags  # [edge]; a position with none is settled

    @classmethod
    def settled(cls, game: Game, policy: Floats) -> "Play":
        return cls(game, policy, np.zeros(policy.shape, bool))

    @cached_property
    def is_open(self) -> Flags:
        """[position]"""
        is_open = np.zeros(self.game.positions, bool)
        is_open[self.game.parent[self.alternatives]] = True
        return is_open

    def reached(self, seats: tuple[int, ...]) -> Flags:
        """[position]: some program with this play may have to move there."""
        possible = self.game.even_policy((self.policy > 0) | self.alternatives)
        return np.asarray(turn_chances(self.game, possible, seats) > 0)

    def may_vary(self, seats: tuple[int, ...]) -> bool:
        """Whether it can get to an open position."""
        return bool(self.is_open.any() and (self.reached(seats) & self.is_open).any())

    def is_like(self, other: "Play", seats: tuple[int, ...]) -> bool:
        """Whether the two agree wherever this one can get to."""
        edges = self.reached(seats)[self.game.parent]
        return np.allclose(self.policy[edges], other.policy[edges], rtol=0, atol=TIE) and (
            np.array_equal(self.alternatives[edges], other.alternatives[edges])
        )


def ranges_of(play: Play, seats: tuple[int, ...]) -> Ranges:
    game = play.game
    # A game that is lost without passing an open position is lost by every program.
    certain = grade_policy(game, np.where(play.is_open[game.parent], 0.0, play.policy), seats)
    scores, sound, unbeatable = {}, list[bool | None](), list[bool | None]()
    for seat in seats:
        if play.may_vary((seat,)):
            results = game.graph.result[seat]
            scores[seat] = _expected(play, seat, results / 2)
            sound.append(_avoids(play, seat, results / 2 < seat_values(game)[seat]))
            unbeatable.append(_avoids(play, seat, results == LOSS))
        else:
            grade = grade_policy(game, play.policy, (seat,))
            scores[seat] = Range(grade.expected_score, grade.expected_score)
            sound.append(grade.sound)
            unbeatable.append(grade.unbeatable)

    lows, highs = zip(*scores.values(), strict=True)
    mean = Range(sum(lows) / len(seats), sum(highs) / len(seats))
    verdicts = _in_all_seats(sound), _in_all_seats(unbeatable)
    return Ranges(mean, scores.get(X), scores.get(O), *verdicts, certain.losing_line)


def _in_all_seats(verdicts: list[bool | None]) -> bool | None:
    if False in verdicts:
        return False
    return None if None in verdicts else True


def _avoids(play: Play, seat: int, ends: Flags) -> bool | None:
    """Random play tries everything, so an end that it never brings about is out of reach."""
    chance = _expected(play, seat, ends.astype(float))
    if chance.low > 0:
        return False
    return None if chance.high > 0 else True


def _expected(play: Play, seat: int, at_end: Floats) -> Range:
    """The least and the most of `at_end[position]` that it can expect against a random opponent."""
    return Range(abs(_most(play, seat, -at_end)), _most(play, seat, at_end))


def _most(play: Play, seat: int, at_end: Floats) -> float:
    """Each round takes the final positions' values one move further back, until none changes."""
    game = play.game
    is_own = game.graph.mover[game.parent] == seat
    chances = np.where(is_own, play.policy, game.even_policy())
    choices = np.flatnonzero(is_own & play.alternatives)
    parent, child = game.parent.astype(np.intp), game.graph.child.astype(np.intp)
    value = final = np.where(game.unfinished, 0.0, at_end)
    while True:
        after = value[child]
        earlier = final + np.bincount(parent, chances * after, game.positions)
        np.maximum.at(earlier, parent[choices], after[choices])
        if np.array_equal(earlier, value):
            return float(value[START])
        value = earlier
