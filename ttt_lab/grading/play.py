"""What is known of how an agent plays, and what follows for every program that plays so."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ttt_core.game.by_square_tables import (
    LOSS,
    START,
    TIE,
    game,
    grade_policy,
    is_legal,
    turn_chances,
)
from ttt_core.support.arrays import Flags, Floats, uniform_policy


class Range(NamedTuple):
    """The worst and the best exact score. Some program has each of them."""

    low: float
    high: float

    @property
    def single(self) -> float | None:
        return self.low if self.high - self.low < TIE else None

    def __str__(self) -> str:
        if self.single is None:
            return f"{self.low:.4f} to {self.high:.4f}"
        return f"{self.single:.4f}"


@dataclass(frozen=True)
class Ranges:
    """A grade that holds for every program with this play."""

    expected_score: Range
    as_x: Range | None  # None if that seat is not graded
    as_o: Range | None
    unbeatable: bool | None  # None if only some of them can be beaten
    losing_line: tuple[int, ...] | None  # a game that they all lose, if there is one


@dataclass(frozen=True, eq=False)
class Play:
    """In each position the agent follows `policy`, or else plays any of its `alternatives`."""

    policy: Floats  # [position, move]
    alternatives: Flags  # [position, move]; a position with none is settled

    @classmethod
    def settled(cls, policy: Floats) -> "Play":
        return cls(policy, np.zeros(policy.shape, bool))

    @property
    def is_open(self) -> Flags:
        """[position]"""
        return np.asarray(self.alternatives.any(axis=1))

    def reached(self, seats: tuple[int, ...]) -> Flags:
        """[position]: some program with this play may have to move there."""
        possible = (self.policy > 0) | self.alternatives
        return np.asarray(turn_chances(uniform_policy(possible), seats) > 0)

    def is_like(self, other: "Play", seats: tuple[int, ...]) -> bool:
        """Whether the two agree wherever this one can get to."""
        rows = self.reached(seats)
        return np.allclose(self.policy[rows], other.policy[rows], rtol=0, atol=TIE) and (
            np.array_equal(self.alternatives[rows], other.alternatives[rows])
        )


def ranges_of(play: Play, seats: tuple[int, ...]) -> Ranges:
    # A game that is lost without passing an open position is lost by every program.
    certain = grade_policy(np.where(play.is_open[:, None], 0.0, play.policy), seats)
    scores, may_lose, must_lose = {}, False, False
    for seat in seats:
        if (play.reached((seat,)) & play.is_open).any():
            points, losses = game().result[seat] / 2, (game().result[seat] == LOSS).astype(float)
            low, high = (_extreme(play, seat, points, pick) for pick in (np.fmin, np.fmax))
            scores[seat] = Range(low, high)
            # Random play tries everything, so an agent can be beaten if it ever loses to that.
            may_lose |= _extreme(play, seat, losses, np.fmax) > 0
            must_lose |= _extreme(play, seat, losses, np.fmin) > 0
        else:
            grade = grade_policy(play.policy, (seat,))
            scores[seat] = Range(grade.expected_score, grade.expected_score)
            must_lose |= not grade.unbeatable

    unbeatable: bool | None = not must_lose
    if may_lose and not must_lose:
        unbeatable = None
    lows, highs = zip(*scores.values(), strict=True)
    mean = Range(sum(lows) / len(seats), sum(highs) / len(seats))
    return Ranges(mean, scores.get(0), scores.get(1), unbeatable, certain.losing_line)


def _extreme(play: Play, seat: int, at_end: Floats, pick: Any) -> float:
    """The least or the most of `at_end[position]` that it can expect against a random opponent.

    This works backwards from the last moves. `pick` is np.fmin or np.fmax, which pass over NaN.
    """
    rules, random = game(), uniform_policy(is_legal())
    value = at_end.copy()
    for empty_squares in range(1, 10):
        rows = np.flatnonzero(rules.legal.size == empty_squares)
        after = value[rules.after[rows]]
        if rules.mover[rows[0]] == seat:
            usual = (play.policy[rows] * after).sum(axis=1)
            others = np.where(play.alternatives[rows], after, np.nan)
            value[rows] = pick(usual, pick.reduce(others, axis=1))
        else:
            value[rows] = (random[rows] * after).sum(axis=1)
    return float(value[START])
