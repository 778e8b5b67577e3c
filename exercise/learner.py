"""Your Q-learner. The tutorial explains it, and `ttt check` tells you what is next.

A board has .legal_moves, .is_over and .position, a number that is its alone.
The settings have .learning_rate, .discount, .initial_q and .symmetry.
"""

from random import Random

from ttt_core import Board, Move, Settings


class QLearner:
    def __init__(self, settings: Settings, rng: Random) -> None:
        self.settings = settings
        # Take all your random numbers from this, so that a run can be repeated.
        self.rng = rng
        # Step 1: make your Q-matrix here. A dictionary by board.position will do.

    def q_values(self, board: Board) -> dict[Move, float]:
        """What each legal move is worth to the player who is to move."""
        # A move that has never been tried is worth settings.initial_q.
        raise NotImplementedError("Step 1 of 3: write q_values. See section 2 of the tutorial.")

    def choose(self, board: Board, epsilon: float) -> Move:
        """The move to make in a training game."""
        # Explore with the chance epsilon. Think about illegal moves, and about ties.
        raise NotImplementedError("Step 2 of 3: write choose. See section 3 of the tutorial.")

    def learn(self, board: Board, move: Move, reward: float, next_board: Board) -> None:
        """Learn from one move. next_board is the board at your next turn, or the end."""
        # Apply the assignment's rule to this move. Think about the end of the game.
        raise NotImplementedError("Step 3 of 3: write learn. See section 4 of the tutorial.")
