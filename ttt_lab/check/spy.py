"""Recording all that a learner does in its games, for `check` to compare with Q-learning."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

from ttt_core.game.board import Board
from ttt_core.game.rules import Move
from ttt_core.learning.answers import checked_move, legal_values
from ttt_core.learning.q_learning import Opponent
from ttt_core.learning.settings import Settings
from ttt_core.learning.user_learner import NanGuard, TrainingSession
from ttt_lab.support.wording import signed

SHARING = "a move is not turned with its board, or several moves or boards share an entry"
SAMPLE = 450  # boards that are looked at for side effects, besides those that were met
DETAILED_STEPS = 60  # the steps after which related boards are looked at too


def formatted(value: float) -> str:
    return signed(value, ".5g")


def named(board: Board, move: Move) -> str:
    return board.game.appearance.move_name(move)


def close(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=2e-5, abs_tol=2e-5)  # a table may be of float32


class Choice(NamedTuple):
    board: Board
    epsilon: float
    move: Move
    best: list[Move]


class Step(NamedTuple):
    board: Board
    move: Move
    reward: float
    over: bool
    lost: bool
    won: bool
    eta: float
    gamma: float
    old: float
    new: float
    ahead: dict[Move, float]  # the values of the legal moves in s′
    start: float  # the move's value before any training, which an illegal move would still have
    best_here: float  # the best value in s itself
    before_reply: float  # the best value right after the move, before the reply

    @property
    def best(self) -> float:
        return max(self.ahead.values(), default=0.0)

    @property
    def goes_towards_target(self) -> bool:
        """Whether the value moved some or all of the way to Q-learning's target."""
        target = self.reward + self.gamma * self.best
        if close(self.new, target):
            return True
        is_near = abs(target - self.old) < 0.01  # a small step may then be lost in rounding
        return (is_near and self.new == self.old) or (self.old - self.new) * (self.new - target) > 0

    def rule(self, next_q: float | None = None) -> float:
        target = self.reward + self.gamma * (self.best if next_q is None else next_q)
        return self.old + self.eta * (target - self.old)


class Watcher:
    """Stands in for the learner in a training session, and records its choices."""

    def __init__(self, learner: Any) -> None:
        self._learner, self.q_values = learner, learner.q_values
        self.choices: list[Choice] = []

    def choose(self, board: Board, epsilon: float) -> Move:
        row, move = self._row(board), checked_move(self._learner.choose(board, epsilon), board)
        top = max(row[each] for each in board.legal_moves)
        best = [each for each in board.legal_moves if close(row[each], top)]
        self.choices.append(Choice(board, epsilon, move, best))
        return move

    def learn(self, board: Board, move: Move, reward: float, next_board: Board) -> Any:
        return self._learner.learn(board, move, reward, next_board)

    def _row(self, board: Board) -> dict[Move, float]:
        """A finished board has no values that the learner must be able to give."""
        return {} if board.is_over else _by_move(self.q_values(board), board)


class Spy(Watcher):
    """A training session of its own, in which it also records what each step does to a matrix."""

    def __init__(self, settings: Settings, opponent: Opponent | None = None) -> None:
        self.session, self._settings = TrainingSession(settings, opponent), settings
        self._unguarded, untrained = self.session.learners[0], TrainingSession(settings).learners[0]
        super().__init__(NanGuard(self._unguarded))
        self._initial_row = cache(lambda board: _by_move(untrained.q_values(board), board))
        self._game: list[tuple[Board, Move]] = []
        self._learned = defaultdict[tuple[Board, Move], list[float]](list)  # also by symmetry
        self.session.learners = [self, self]
        self.steps: list[Step] = []
        self.side_effect = ""  # describes the first value that changed without being learned

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stop recording within the block, so that the learner plays at full speed."""
        self.session.learners = [self._unguarded] * 2
        yield
        self.session.learners = [self, self]

    def learn(self, board: Board, move: Move, reward: float, next_board: Board) -> None:
        here, ahead, moved = self._row(board), self._row(next_board), board.play(move)
        after_move = self._row(moved)
        self._learner.learn(board, move, reward, next_board)
        new = self._row(board)[move]
        step = Step(
            board,
            move,
            reward,
            over=next_board.is_over,
            lost=next_board.winner not in (None, board.to_move),
            won=next_board.winner == board.to_move,
            eta=self._settings.learning_rate,
            gamma=self._settings.discount,
            old=here[move],
            new=new,
            ahead=ahead,
            start=self._initial_row(board)[move],
            best_here=max(here.values()),
            before_reply=max(after_move.values(), default=0.0),
        )
        self.steps.append(step)
        for pair in board.equivalents(move):
            self._learned[pair].append(new)
        cause = f"Learning from {named(board, move)} of {board.text} also changes"
        for earlier, played in self._game if len(self.steps) < DETAILED_STEPS else ():
            self._compare(earlier, [played], f"{cause} earlier moves, as traces and returns do")
        for image in board.symmetries() if len(self.steps) < DETAILED_STEPS else ():
            self._compare(image, image.legal_moves, f"{cause} other moves, as when {SHARING}")
        self._game = [] if next_board.is_over else [*self._game, (board, move)]

    def check_other_boards(self) -> None:
        """Look for side effects on every board that it has met, and on a sample of the others."""
        game = self.session.game
        sample = map(game.board_at, range(0, game.positions, 1 + game.positions // SAMPLE))
        for board in dict.fromkeys([*(step.board for step in self.steps), *sample]):
            self._compare(board, board.legal_moves, "Learning changes moves that weren't played")

    def _compare(self, board: Board, moves: Sequence[Move], cause: str) -> None:
        row = self._row(board)
        for move in moves if not self.side_effect else ():
            allowed = [self._initial_row(board)[move], *self._learned.get((board, move), ())]
            if row[move] not in allowed and not any(close(row[move], each) for each in allowed):
                self.side_effect = (
                    f"{cause}: the assignment's rule leaves {named(board, move)} of {board.text} "
                    f"at {formatted(allowed[-1])}, and it became {formatted(row[move])}."
                )
                if len(board.game.by_text[board.text]) > 1:
                    self.side_effect += " Several positions look like that; board.position differs."


def _by_move(row: Any, board: Board) -> dict[Move, float]:
    return dict(zip(board.legal_moves, legal_values(row, board), strict=True))
