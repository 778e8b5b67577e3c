"""The assignment's Q-learning in plain Python. `ttt check` holds it against the rule."""

from math import inf
from random import Random

from ttt_core import Board, Settings


class QMatrix(dict[str, list[float]]):
    def __init__(self, start: float) -> None:
        self.start = start

    def __missing__(self, cells: str) -> list[float]:
        """A new board's row. Taken squares hold -inf, so no maximum picks them."""
        self[cells] = [self.start if cell == "." else -inf for cell in cells]
        return self[cells]


class QLearner:
    def __init__(self, settings: Settings, rng: Random) -> None:
        self.settings, self.rng, self.q = settings, rng, QMatrix(settings.initial_q)

    def q_values(self, board: Board) -> list[float]:
        return self.q[board.cells]

    def choose(self, board: Board, epsilon: float) -> int:
        """A random move with probability ε; otherwise a best one."""
        if self.rng.random() < epsilon:
            return self.rng.choice(board.legal_moves)
        row = self.q[board.cells]
        best = max(row)
        if row.count(best) == 1:
            return row.index(best)
        return self.rng.choice([a for a in board.legal_moves if row[a] == best])

    def learn(self, board: Board, move: int, reward: float, next_board: Board) -> None:
        """Move Q(s, a) a share η of the way to its target, r + γ max Q(s′, a′)."""
        future = 0.0 if next_board.is_over else max(self.q[next_board.cells])
        target = reward + self.settings.discount * future
        old = self.q[board.cells][move]
        new = old + self.settings.learning_rate * (target - old)
        if new != old:  # many values settle for good, and need no writing
            shared = self.settings.symmetry
            for image, square in board.equivalents(move) if shared else [(board, move)]:
                self.q[image.cells][square] = new
