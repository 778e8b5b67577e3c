"""Playing training games with a user's learner, which is called only through its four methods."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from itertools import cycle
from numbers import Integral
from random import Random
from reprlib import repr as brief
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ttt_core.game.board import Board
from ttt_core.game.positions import START, Choices, O, X, boards, game, is_legal, unfinished
from ttt_core.learning.learner_source import LearnerError, class_of, describe_error, name_of
from ttt_core.learning.settings import Settings
from ttt_core.support.arrays import Floats

UNWRITTEN = "This is still to be written."
NOT_FINITE = "A value is not a finite number"


class TrainingSession:
    """A user's learner, its opponent, and the number of games that they have played.

    In self-play each seat has its own instance, so that none sees both sides' moves interleaved.
    """

    def __init__(
        self, settings: Settings, opponent: Choices | None = None, rng: Random | None = None
    ) -> None:
        self._settings, self._class = settings, class_of(settings.learner)
        self.rng = rng or Random(f"learner {settings.seed}")
        self._opponent_rng = Random(f"opponent {settings.seed}")
        self._replies = _replies(opponent or game().legal)
        rewards = np.array(settings.rewards)[game().result]
        self._rewards = np.where(unfinished(), 0.0, rewards).tolist()  # [seat][position]
        self._legal, self._q = is_legal(), np.zeros(is_legal().shape)
        self.games, self._board = 0, boards()[START]  # for error messages too
        try:
            seats = range(2 if settings.opponent == "self" else 1)
            instances = [self._class(settings, self.rng, **settings.options) for _ in seats]
        except Exception as error:
            raise self._learner_error(error, "__init__", "before the first game") from None
        self.learners = [instances[0], instances[-1]]  # for X and for O; a spy may take their place

    def play(self, games: int, epsilon: float) -> None:
        """Training games, X first. A move is learned from at that seat's next turn, or the end."""
        loop = self._self_play if self._settings.opponent == "self" else self._against_opponent
        try:
            loop(range(self.games + 1, self.games + games + 1), epsilon)
        except Exception as error:
            # A wrong answer, or a call with the wrong arguments, leaves no line in the traceback.
            named = re.search(r"(choose|q_values)( returned|\(\))", str(error))
            when = f"in training game {self.games:,}, on the board {self._board.text}"
            raise self._learner_error(error, named[1] if named else "learn", when) from None

    def _against_opponent(self, numbers: range, epsilon: float) -> None:
        board_at, after, replies, random = (
            boards(),
            _next_positions(),
            self._replies,
            self._opponent_rng.random,
        )
        choose, learn = self.learners[X].choose, self.learners[X].learn
        for number in numbers:
            self.games, seat, state = number, 1 - number % 2, START
            if seat == O:
                state = replies[START][int(random() * len(replies[START]))]
            rewards = self._rewards[seat]
            while moves := after[state]:
                board = self._board = board_at[state]
                move = choose(board, epsilon)
                if type(move) is not int or move not in moves:
                    move = checked_move(move, board)
                state = moves[move]
                if options := replies[state]:
                    state = options[int(random() * len(options))]
                learn(board, move, rewards[state], board_at[state])

    def _self_play(self, numbers: range, epsilon: float) -> None:
        for number in numbers:
            self.games, state, last = number, START, dict[int, tuple[Board, int]]()
            for seat in cycle((X, O)):
                board = boards()[state]
                for waiting in [x for x in last if x == seat or board.is_over]:
                    self._board, move = last.pop(waiting)
                    reward = self._rewards[waiting][state]
                    self.learners[waiting].learn(self._board, move, reward, board)
                if board.is_over:
                    break
                self._board = board
                move = checked_move(self.learners[seat].choose(board, epsilon), board)
                last[seat], state = (board, move), _next_positions()[state][move]

    def values(self, positions: NDArray[np.integer]) -> Floats:
        """[position, move], with -inf on taken squares."""
        board_at, rows, board = boards(), list[float](), self._board
        ask = {"X": self.learners[X].q_values, "O": self.learners[O].q_values}
        try:
            for board in map(board_at.__getitem__, positions.tolist()):
                row = ask[board.to_move](board)
                rows += row if type(row) is list and len(row) == 9 else as_row(row, board)
            table, free = np.fromiter(rows, float, len(rows)).reshape(-1, 9), self._legal[positions]
            for at in np.flatnonzero(free & ~np.isfinite(table)):
                board = board_at[positions[at // 9]]
                raise LearnerError(f"{NOT_FINITE}: square {at % 9} has {rows[at]}.")
        except Exception as error:
            games = "game" if self.games == 1 else "games"
            when = f"after {self.games:,} training {games}, on the board {board.text}"
            raise self._learner_error(error, "q_values", when) from None
        return np.where(free, table, -np.inf)

    def table(self) -> Floats:
        """[position, move], with 0 where there is no move."""
        q = np.zeros(self._legal.shape)
        q[unfinished()] = self.values(np.flatnonzero(unfinished()))
        return np.where(self._legal, q, 0)

    def reachable_rows(self) -> Floats:
        """The Q-table, updated only in the positions where greedy play can have a choice.

        Grading reads no other rows, and these are about a sixth of all. The learner's random
        generator is left as it was.
        """
        rules, state = game(), self.rng.getstate()
        turns = np.array([START, *rules.after[START]])
        while len(turns):
            self._q[turns] = values = self.values(turns)
            moved = rules.after[turns][values == values.max(axis=1, keepdims=True)]
            reached = np.zeros(len(self._q), bool)
            reached[rules.after.take(moved, axis=0)] = True
            reached[START] = False  # where an illegal reply leads
            turns = np.flatnonzero(reached & (rules.legal.size > 1))
        self.rng.setstate(state)
        return self._q

    def has_nan(self) -> bool:
        try:
            self.table()
        except LearnerError as error:
            return NOT_FINITE in str(error)
        return False

    def _learner_error(self, error: Exception, method: str, when: str) -> LearnerError:
        who = f"{name_of(self._settings.learner)}, seed {self._settings.seed}"
        cause = describe_error(error, getattr(self._class, method))
        if isinstance(error, NotImplementedError):  # as in the exercise's skeleton
            return LearnerError(cause.split("\n")[0].replace("NotImplementedError:", UNWRITTEN, 1))
        return LearnerError(f"{cause}\n  That was {when} ({who}).")


class NanGuard:
    """Wraps a learner, and raises as soon as it learns a NaN. This is too slow to use always."""

    def __init__(self, learner: Any) -> None:
        self.choose, self.q_values, self._learn = learner.choose, learner.q_values, learner.learn

    def learn(self, board: Board, move: int, reward: float, next_board: Board) -> None:
        self._learn(board, move, reward, next_board)
        if not math.isfinite(value := self.q_values(board)[move]):
            raise LearnerError(f"{NOT_FINITE}: learn has put {value} on square {move}.")


def checked_move(move: object, board: Board) -> int:
    """What `choose` returned, as an int. Raise unless it is a legal move."""
    if type(move) is int and move in board.legal_moves:
        return move
    if isinstance(move, bool) or not isinstance(move, Integral) or move not in board.legal_moves:
        moves = ", ".join(map(str, board.legal_moves))
        raise LearnerError(f"choose returned {brief(move)}, but the legal moves are {moves}.")
    return int(move)


def as_row(row: Any, board: Board) -> Any:
    """What `q_values` returned, as a list with an entry for each of the nine squares."""
    if type(row) is list and len(row) == 9:  # the usual case, and much quicker to test
        return row
    with suppress(TypeError, LookupError):
        if isinstance(row, Mapping):
            return [row[n] if n in board.legal_moves else None for n in range(9)]
        if len(row) == 9:
            return row.tolist() if isinstance(row, np.ndarray) else [row[n] for n in range(9)]
    raise LearnerError(f"q_values returned {brief(row)}, not a number for each of nine squares.")


@cache
def _next_positions() -> list[dict[int, int]]:
    """[position][move]: the next position. Plain Python reads lists much faster than arrays."""
    rows = zip(boards(), game().after.tolist(), strict=True)
    return [{move: row[move] for move in board.legal_moves} for board, row in rows]


def _replies(moves: Choices) -> list[list[int]]:
    """[position]: the positions to which those moves lead."""
    reached = np.take_along_axis(game().after, moves.squares, axis=1).tolist()
    return [row[:size] for row, size in zip(reached, moves.size.tolist(), strict=True)]
