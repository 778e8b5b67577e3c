"""The assignment's Q-learning in plain Python. `ttt check` holds it against the rule."""

from dataclasses import dataclass
from math import inf
from random import Random

from ttt_core import Board, Move, Settings


@dataclass(slots=True)
class Entry:
    """One value of Q. With symmetry, all the moves that are alike share one entry."""

    value: float


class QMatrix(dict[int, dict[Move, Entry]]):
    """A row for each position, with an entry for each move."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.game = settings, settings.first_board.game

    def __missing__(self, position: int) -> dict[Move, Entry]:
        """Make a row when it is first read. With symmetry, make those of all like boards too."""
        board = self.game.board_at(position)
        for move in board.legal_moves:
            entry = Entry(self.settings.initial_q)
            alike = board.equivalents(move) if self.settings.symmetry else [(board, move)]
            for image, its_move in alike:
                self.setdefault(image.position, {})[its_move] = entry
        return self.setdefault(position, {})  # a finished board's row is empty


class QLearner:
    def __init__(self, settings: Settings, rng: Random) -> None:
        self.settings, self.rng, self.q = settings, rng, QMatrix(settings)

    def q_values(self, board: Board) -> dict[Move, float]:
        row, values = self.q[board.position], {}
        for move in board.legal_moves:
            values[move] = row[move].value
        return values

    def choose(self, board: Board, epsilon: float) -> Move:
        """A random move with probability ε; otherwise a best one."""
        moves: tuple[Move, ...] = board.legal_moves
        if self.rng.random() < epsilon:
            return self.rng.choice(moves)
        row, best, best_moves = self.q[board.position], -inf, []
        for move in moves:
            value = row[move].value
            if value > best:
                best, best_moves = value, [move]
            elif value == best:
                best_moves.append(move)
        return best_moves[0] if len(best_moves) == 1 else self.rng.choice(best_moves)

    def learn(self, board: Board, move: Move, reward: float, next_board: Board) -> None:
        """Move Q(s, a) a share η of the way to its target, r + γ max Q(s′, a′)."""
        future = 0.0 if next_board.is_over else self.max_q(next_board)
        target = reward + self.settings.discount * future
        entry = self.q[board.position][move]
        old = entry.value
        entry.value = old + self.settings.learning_rate * (target - old)

    def max_q(self, board: Board) -> float:
        """The largest value of a legal move. On rows this short, a loop is quicker than `max`."""
        best = -inf
        for entry in self.q[board.position].values():
            if entry.value > best:
                best = entry.value
        return best
