"""Your Q-network. The tutorial explains it, and `ttt check` tells you what is next.

It has the same four methods as your learner, but weights take the place of the matrix.

A board has .cells (what is in each cell, with "." for nothing), .to_move ("X" or "O"),
.legal_moves and .is_over. board.game.moves lists every move of the game, legal or not.
The settings are those under [network] in settings.toml. They have .hidden (the units in
each hidden layer), .learning_rate and .discount. Their .first_board is the start.
"""

from random import Random

import numpy as np

from ttt_core import Board, Move, NetworkSettings


class QNetwork:
    def __init__(self, settings: NetworkSettings, rng: Random) -> None:
        self.settings = settings
        # Take all your random numbers from these two, so that a run can be repeated.
        self.rng = rng
        self.numpy_rng = np.random.default_rng(rng.getrandbits(64))
        # Step 1: make your weights here. Decide what the inputs and outputs stand for.

    def q_values(self, board: Board) -> dict[Move, float]:
        """What each legal move is worth to the player who is to move."""
        # Turn the board into numbers, and pass them through. It plays both X and O.
        raise NotImplementedError("Step 1 of 3: write q_values. See section 6 of the tutorial.")

    def choose(self, board: Board, epsilon: float) -> Move:
        """The move to make in a training game."""
        # Explore with the chance epsilon, as your learner does.
        raise NotImplementedError("Step 2 of 3: write choose. See section 6 of the tutorial.")

    def learn(self, board: Board, move: Move, reward: float, next_board: Board) -> float | None:
        """Learn from one move. next_board is the board at your next turn, or the end.

        Return the loss, and the report will plot it. Return None if you made no update.
        """
        # Change the weights so that this move's value comes closer to its target. A
        # network gives numbers for any board and move. Which of them mean something?
        raise NotImplementedError("Step 3 of 3: write learn. See section 6 of the tutorial.")
