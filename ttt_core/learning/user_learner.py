"""Playing training games with a user's learner, which is called only through its four methods."""

import re
from functools import lru_cache
from math import floor, isfinite, nan
from random import Random
from typing import Any

import numpy as np

from ttt_core.game.board import Board, Game
from ttt_core.game.listing import START, Graph, Listing, O, X
from ttt_core.game.rules import Move
from ttt_core.game.turns import ask_at_each_turn
from ttt_core.learning.answers import checked_loss, checked_move, checked_rows, legal_values
from ttt_core.learning.learner_source import LearnerError, class_of, name_of
from ttt_core.learning.network_settings import AnySettings, NetworkSettings
from ttt_core.learning.opponents import opponent_of, scripted_opponent
from ttt_core.learning.q_learning import Opponent
from ttt_core.learning.settings import OPPONENTS, game_of
from ttt_core.support.arrays import Array, Floats
from ttt_core.support.compiled import compiled
from ttt_core.support.user_source import UNWRITTEN, describe_error

NOT_FINITE = "A value is not a finite number"
BOARDS_AT_ONCE = 5_000  # in one call of batch_q_values


class TrainingSession:
    """A user's learner, its opponent, and the number of games that they have played.

    In self-play each seat has its own instance, so that none sees both sides' moves interleaved.
    """

    def __init__(
        self, settings: AnySettings, opponent: Opponent | None = None, rng: Random | None = None
    ) -> None:
        self._settings, self._class = settings, class_of(settings.learner)
        self.game = game = game_of(settings)
        self.rng = rng or Random(f"learner {settings.seed}")
        self._opponent_rng = Random(f"opponent {settings.seed}")
        self._opponent = opponent or opponent_of(settings)
        # Plain Python reads lists much faster than arrays. These two are [seat][position].
        if opponent is None and settings.opponent in OPPONENTS:
            self._replies = _scripted_replies(game, settings.opponent)
        else:
            self._replies = _replies(game, self._opponent)
        self._rewards = _rewards(game, settings)
        self._q = np.zeros(len(game.parent))
        self._losses: list[float] = []  # what a network's `learn` has returned in this epoch
        self.games, self._board = 0, game.start  # for error messages too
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
            when = f"in training game {self.games:,}, on the board {self._board.text}"
            raise self._learner_error(error, _method_in(error), when) from None

    def teach(self, board: Board, move: Move, reward: float, next_board: Board) -> None:
        """One step outside any game. It is asked to choose first, since it may rely on that."""
        try:
            self.learners[X].choose(board, 0.0)
            if (loss := self.learners[X].learn(board, move, reward, next_board)) is not None:
                self._note(loss)
        except Exception as error:
            when = f"as it was taught one move over and over, on the board {board.text}"
            raise self._learner_error(error, _method_in(error), when) from None

    def _against_opponent(self, numbers: range, epsilon: float) -> None:
        boards, random = self.game.all_boards, self._opponent_rng.random
        choose, learn = self.learners[X].choose, self.learners[X].learn
        is_even, pick = self._opponent.is_even, self._pick
        for number in numbers:
            self.games, seat, state = number, 1 - number % 2, START
            replies, rewards = self._replies[seat], self._rewards[seat]
            while options := replies[state]:
                state = options[floor(random() * len(options)) if is_even else pick(state)]
            board = boards[state]
            while not board.is_over:
                self._board = board
                move = choose(board, epsilon)
                if type(move) is not int or move not in board.next_positions:
                    move = checked_move(move, board)
                state = board.next_positions[move]
                while options := replies[state]:
                    state = options[floor(random() * len(options)) if is_even else pick(state)]
                next_board = boards[state]
                if (loss := learn(board, move, rewards[state], next_board)) is not None:
                    self._note(loss)
                board = next_board

    def _pick(self, state: int) -> int:
        """Which of its replies an opponent makes that prefers some."""
        first, _, chance, _ = self._opponent
        chances = chance[first[state] : first[state + 1]].tolist()
        return self._opponent_rng.choices(range(len(chances)), chances)[0]

    def _self_play(self, numbers: range, epsilon: float) -> None:
        for number in numbers:
            self.games, board, last = number, self.game.start, dict[int, tuple[Board, Move]]()
            while True:
                seat = "XO".index(board.to_move)
                for waiting in [x for x in last if x == seat or board.is_over]:
                    self._board, move = last.pop(waiting)
                    reward = self._rewards[waiting][board.position]
                    loss = self.learners[waiting].learn(self._board, move, reward, board)
                    if loss is not None:
                        self._note(loss)
                if board.is_over:
                    break
                self._board = board
                move = checked_move(self.learners[seat].choose(board, epsilon), board)
                last[seat], board = (board, move), board.play(move)

    def _note(self, loss: object) -> None:
        if isinstance(self._settings, NetworkSettings):  # a matrix's `learn` may return anything
            self._losses.append(checked_loss(loss))

    def take_loss(self) -> float:
        """The mean of the losses since the last call, or NaN if `learn` has returned none."""
        losses, self._losses = self._losses, []
        return sum(losses) / len(losses) if losses else nan

    def values(self, positions: Array) -> Floats:
        """The values of these positions' edges, laid end to end."""
        values, board = list[float](), self._board
        boards = list(map(self.game.all_boards.__getitem__, positions.tolist()))
        method = "batch_q_values" if hasattr(self.learners[X], "batch_q_values") else "q_values"
        ask = {"X": self.learners[X].q_values, "O": self.learners[O].q_values}
        if method == "batch_q_values":
            ask = dict.fromkeys("XO", self._in_batches(boards).__getitem__)
        try:
            for board in boards:
                values += legal_values(ask[board.to_move](board), board, method)
            found = np.fromiter(values, float, len(values))
            for at in np.nonzero(~np.isfinite(found))[0]:
                edge = self.game.edges_of(positions)[at]
                board = self.game.boards[self.game.parent[edge]]
                move = self.game.appearance.move_name(self.game.moves[self.game.label[edge]])
                raise LearnerError(f"{NOT_FINITE}: {move} has {values[at]}.")
        except Exception as error:
            when = f"{self._so_far()}, on the board {board.text}"
            raise self._learner_error(error, method, when) from None
        return found

    def _in_batches(self, boards: list[Board]) -> dict[Board, Any]:
        """Each board's row, as the learner's `batch_q_values` gives it."""
        rows: dict[Board, Any] = {}
        try:
            for seat, learner in zip("XO", self.learners, strict=True):
                own = [board for board in boards if board.to_move == seat]
                for start in range(0, len(own), BOARDS_AT_ONCE):
                    batch = own[start : start + BOARDS_AT_ONCE]
                    answer = checked_rows(learner.batch_q_values(batch.copy()), batch)
                    rows.update(zip(batch, answer, strict=True))
        except Exception as error:
            raise self._learner_error(error, "batch_q_values", self._so_far()) from None
        return rows

    def _so_far(self) -> str:
        return f"after {self.games:,} training {'game' if self.games == 1 else 'games'}"

    def values_of(self, board: Board) -> Floats:
        return self.values(np.array([board.position]))

    def table(self) -> Floats:
        """[edge]: the value of every move of the game."""
        return self.values(np.flatnonzero(self.game.unfinished))

    def reachable_values(self) -> Floats:
        """[edge]: the values, brought up to date only where greedy play can get to.

        Grading reads no others, and in tic-tac-toe these are about a sixth of all. The learner's
        random generator is left as it was.
        """
        game, reached = self.game, np.empty(len(self._q), np.uint32)

        def moves_from(turns: Array) -> Array:
            values = self.values(turns[game.move_counts[turns] > 1])  # an only move needs no value
            return reached[: _store_and_follow(game.graph, turns, values, self._q, reached)]

        state = self.rng.getstate()
        for seat in (X, O):
            ask_at_each_turn(game, seat, moves_from)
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
        message = f"{cause}\n  That was {when} ({who})."
        if re.search(r"(max|min)\(\) (arg|iterable argument) is (an )?empty", str(error)):
            message += " A finished board has no legal moves."
        if isinstance(self._settings, NetworkSettings) and is_overflow(error):
            message += " If the network has diverged, a lower learning_rate may help."
        return LearnerError(message)


class NanGuard:
    """Wraps a learner, and raises as soon as it learns a NaN. This is too slow to use always."""

    def __init__(self, learner: Any) -> None:
        self.choose, self.q_values, self._learn = learner.choose, learner.q_values, learner.learn

    def learn(self, board: Board, move: Move, reward: float, next_board: Board) -> Any:
        loss = self._learn(board, move, reward, next_board)
        value = legal_values(self.q_values(board), board)[board.legal_moves.index(move)]
        if not isfinite(value):
            name = board.game.appearance.move_name(move)
            raise LearnerError(f"{NOT_FINITE}: learn has put {value} on {name}.")
        return loss


def is_overflow(error: Exception) -> bool:
    """Whether it tells of a value or a loss that has stopped being finite."""
    return "not a finite number" in str(error)


def _method_in(error: Exception) -> str:
    """A wrong answer, or a call with the wrong arguments, leaves no line in the traceback."""
    named = re.search(r"(choose|q_values)( returned|\(\))", str(error))
    return named[1] if named else "learn"


@compiled
def _store_and_follow(game: Graph, turns: Array, values: Floats, q: Floats, reached: Array) -> int:
    """Put the values of the turns with a choice into q. List where the best moves lead."""
    stored, count = 0, 0
    for position in turns:
        start, end, best = game.first[position], game.first[position + 1], -np.inf
        for edge in range(start, end):
            if end - start > 1:
                q[edge], stored = values[stored], stored + 1
            best = max(best, q[edge])
        for edge in range(start, end):
            if q[edge] == best:
                reached[count], count = game.child[edge], count + 1
    return count


def _rewards(game: Listing, settings: AnySettings) -> list[list[float]]:
    """[seat][position]. An array of objects gives lists that share four numbers, and stay small."""
    by_result = np.array([float(reward) for reward in settings.rewards], object)
    rewards = by_result[game.graph.result]
    rewards[:, game.unfinished] = 0.0
    return list(rewards.tolist())


@lru_cache(maxsize=4)
def _scripted_replies(game: Game, name: str) -> list[list[tuple[int, ...]]]:
    return _replies(game, scripted_opponent(game, name))


def _replies(game: Listing, opponent: Opponent) -> list[list[tuple[int, ...]]]:
    """[the learner's seat][position]: where the opponent may move to, if it is its turn."""
    first, child = opponent.first.tolist(), game.numbered(opponent.child)
    return [
        [
            tuple(child[first[position] : first[position + 1]]) if mover != seat else ()
            for position, mover in enumerate(game.graph.mover.tolist())
        ]
        for seat in (X, O)
    ]
