"""The assignment's Q-learning in plain Python. `ttt check` holds it against the rule."""

from random import Random

from ttt_core import Board, Move, Settings


class QMatrix(dict[int, dict[Move, float]]):
    """A row for each position, with a value for each move. A row is made when it is first read."""

    def __init__(self, settings: Settings) -> None:
        self.game, self.start = settings.first_board.game, settings.initial_q

    def __missing__(self, position: int) -> dict[Move, float]:
        self[position] = dict.fromkeys(self.game.board_at(position).legal_moves, self.start)
        return self[position]


class QLearner:
    def __init__(self, settings: Settings, rng: Random) -> None:
        self.settings, self.rng, self.q = settings, rng, QMatrix(settings)

    def q_values(self, board: Board) -> dict[Move, float]:
        return self.q[board.position]

    def choose(self, board: Board, epsilon: float) -> Move:
        """A random move with probability ε; otherwise a best one."""
        moves: tuple[Move, ...] = board.legal_moves
        if self.rng.random() < epsilon:
            return self.rng.choice(moves)
        row = self.q[board.position]
        values = list(row.values())
        best = max(values)
        if values.count(best) == 1:
            return moves[values.index(best)]
        return self.rng.choice([move for move in moves if row[move] == best])

    def learn(self, board: Board, move: Move, reward: float, next_board: Board) -> None:
        """Move Q(s, a) a share η of the way to its target, r + γ max Q(s′, a′)."""
        future = 0.0 if next_board.is_over else max(self.q[next_board.position].values())
        target = reward + self.settings.discount * future
        old = self.q[board.position][move]
        new = old + self.settings.learning_rate * (target - old)
        if new != old:  # many values settle for good, and need no writing
            shared = self.settings.symmetry
            for image, its_move in board.equivalents(move) if shared else [(board, move)]:
                self.q[image.position][its_move] = new
