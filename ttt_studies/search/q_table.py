"""Tabular Q-learning on 4×4. It sees only the games that it plays, and never the solver.

The table has a row for each normal form in which the learner has had to move, so turned and
mirrored moves share a value, as in the report's matrix.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ttt_core.learning.update import update
from ttt_core.support.arrays import Floats
from ttt_core.support.compiled import compiled
from ttt_core.support.parallel import progress
from ttt_core.support.ranges import FRACTION, SEED, VALUE
from ttt_core.support.rules import SWITCH, whole
from ttt_core.support.streams import Stream, random, streams
from ttt_studies.search.batches import is_empty
from ttt_studies.search.engine import (
    Integers,
    Rules,
    completes_line,
    digest,
    image,
    lowest,
    normal_form,
    rules_of,
    size,
    twins,
)

ROWS, SLOTS = 1_250_000, 2**21  # 4×4 has fewer positions than that in normal form
GAMES, PIECE = whole(0, 10**10), 100_000
USED, IMAGES = range(2)  # the rows; the positions that they stand for


class TableLearner(NamedTuple):
    rules: Rules
    slots: NDArray[np.int32]  # [slot]: a position's own marks and the other's; its row, or 0
    q: NDArray[np.float32]  # [row, square]; row 0 stands for all that it has never met
    counts: Integers  # [USED or IMAGES]
    rng: Stream
    eta: float
    gamma: float
    epsilon: float
    reward_loss: float
    self_play: bool


class QTable:
    """It takes each seat in turn against random play, or both at once against itself."""

    _game = (4, 4, 4)

    def __init__(
        self, *, seed: int = 0, learning_rate: float = 0.2, discount: float = 0.95,
        epsilon: float = 0.1, reward_loss: float = -1, initial_q: float = 0,
        self_play: bool = False,
    ) -> None:  # fmt: skip
        rules = rules_of(*self._game)
        self._learner = TableLearner(
            rules,
            np.zeros((SLOTS, 2), np.int32),
            np.zeros((ROWS, rules.m * rules.n), np.float32),
            np.zeros(2, np.int64),
            streams(SEED.check("seed", seed))[0],
            FRACTION.check("learning_rate", learning_rate),
            FRACTION.check("discount", discount),
            FRACTION.check("epsilon", epsilon),
            VALUE.check("reward_loss", reward_loss),
            SWITCH.check("self_play", self_play),
        )
        self._learner.q[0] = VALUE.check("initial_q", initial_q)
        self.games = 0

    @property
    def positions(self) -> int:
        """Those in which it has had to move, with all their images."""
        return int(self._learner.counts[IMAGES])

    def train(self, games: int) -> Self:
        """Play this many more games."""
        last = self.games + GAMES.check("games", games)
        with progress(last - self.games) as advance:
            while piece := min(PIECE, last - self.games):
                _play_games(self._learner, self.games, self.games + piece)
                self.games += piece
                advance(piece)
        return self

    def _rate(self, rules: Rules, batch: Integers, _seed: int) -> Floats:
        """As a `Player`. In a position that it has never met, all moves tie."""
        ratings = np.where(is_empty(rules, batch), 0.0, np.nan)
        _rate_each(self._learner, batch, ratings)
        return ratings


@compiled
def _play_games(learner: TableLearner, first: int, last: int) -> None:
    for game in range(first, last):
        _play_game(learner, game % 2)


@compiled
def _play_game(learner: TableLearner, seat: int) -> None:
    """The board is turned to its normal form whenever the learner is to move."""
    rules, q = learner.rules, learner.q
    own, other, _ = normal_form(rules, 0, 1 << _any(rules.full, learner.rng) if seat else 0)
    if learner.self_play:
        other = 0
    row, over = _enter(learner, own, other), False
    while not over:
        empty = rules.full & ~(own | other)
        explores = random(learner.rng) < learner.epsilon
        move = _any(empty if explores else _best(learner, row, empty), learner.rng)
        alike, won = twins(rules, own, other, move), completes_line(rules, own, move)
        own, empty = own | 1 << move, empty & ~(1 << move)
        reward, over = 1.0 if won else 0.0, won or not empty
        if learner.self_play:
            own, other = other, own
        elif not over:
            reply = _any(empty, learner.rng)
            lost = completes_line(rules, other, reply)
            other |= 1 << reply
            reward, over = learner.reward_loss if lost else 0.0, lost or empty == 1 << reply
        next_row, next_q = 0, 0.0
        if not over:
            own, other, _ = normal_form(rules, own, other)
            next_row = _enter(learner, own, other)
            next_q = q[next_row, lowest(_best(learner, next_row, rules.full & ~(own | other)))]
            next_q = -next_q if learner.self_play else next_q  # the other side's gain is our loss
        value = update(q[row, move], reward, next_q, learner.eta, learner.gamma)
        while alike:
            q[row, lowest(alike)] = value
            alike &= alike - 1
        row = next_row


@compiled
def _rate_each(learner: TableLearner, batch: Integers, ratings: Floats) -> None:
    for i in range(len(batch)):
        own, other, symmetry = normal_form(learner.rules, batch[i, 0], batch[i, 1])
        row = learner.slots[_slot(learner, own, other), 1]
        for square in range(ratings.shape[1]):
            ratings[i, square] += learner.q[
                row, lowest(image(learner.rules, symmetry, 1 << square))
            ]


@compiled
def _best(learner: TableLearner, row: int, empty: int) -> int:
    """The moves with the largest value."""
    best, found = -np.inf, 0
    for square in range(learner.q.shape[1]):
        value = learner.q[row, square] if empty >> square & 1 else -np.inf
        found = 0 if value > best else found
        best = max(best, value)
        found |= int(value == best) << square
    return found


@compiled
def _any(squares: int, rng: Stream) -> int:
    for _ in range(int(random(rng) * size(squares))):
        squares &= squares - 1
    return lowest(squares)


@compiled
def _enter(learner: TableLearner, own: int, other: int) -> int:
    """A normal form's row, which is added if it is new."""
    rules, slot = learner.rules, learner.slots[_slot(learner, own, other)]
    if not slot[1]:
        learner.counts[USED] += 1
        slot[0], slot[1], unmoved = _key(own, other), learner.counts[USED], 0
        for square in range(learner.q.shape[1]):
            learner.q[slot[1], square] = learner.q[0, square]
        for symmetry in range(len(rules.images)):
            unmoved += image(rules, symmetry, own) == own and image(rules, symmetry, other) == other
        learner.counts[IMAGES] += len(rules.images) // unmoved
    return int(slot[1])


@compiled
def _slot(learner: TableLearner, own: int, other: int) -> int:
    """Where a normal form is or belongs: at its hash, or at the next free place after that."""
    slot = np.int64(digest(own, other, 0)) & SLOTS - 1
    while learner.slots[slot, 1] and learner.slots[slot, 0] != _key(own, other):
        slot = slot + 1 & SLOTS - 1
    return int(slot)


@compiled
def _key(own: int, other: int) -> np.int32:
    return np.int32(own << 16 | other)
