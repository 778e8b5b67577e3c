"""A Q-network in NumPy, as a student might write it. Tests copy this file out as network.py."""

from itertools import pairwise

import numpy as np


class QNetwork:
    """Layers of ReLUs with an output for each move, and one gradient step after every move."""

    def __init__(self, settings, rng):
        self.settings, self.rng = settings, rng
        self.numpy_rng = np.random.default_rng(rng.getrandbits(64))
        board = settings.first_board
        self.output_of = {move: number for number, move in enumerate(board.game.moves)}
        sizes = [len(self.inputs(board)), *settings.hidden, len(board.game.moves)]
        self.weights = [
            self.numpy_rng.normal(0, below**-0.5, (below, above))
            for below, above in pairwise(sizes)
        ]
        self.biases = [np.zeros(size) for size in sizes[1:]]

    def inputs(self, board):
        """Two for each cell: whether it holds my mark, and whether it holds anything else."""
        mine = [cell == board.to_move for cell in board.cells]
        other = [cell not in (board.to_move, ".") for cell in board.cells]
        return np.array(mine + other, float)

    def forward(self, inputs):
        """Every layer's activity, from the inputs to the outputs."""
        layers = [inputs]
        for weights, biases in zip(self.weights[:-1], self.biases[:-1], strict=True):
            layers.append(np.maximum(layers[-1] @ weights + biases, 0))
        return [*layers, layers[-1] @ self.weights[-1] + self.biases[-1]]

    def q_values(self, board):
        outputs = self.forward(self.inputs(board))[-1].tolist()
        return {move: outputs[self.output_of[move]] for move in board.legal_moves}

    def choose(self, board, epsilon):
        if self.rng.random() < epsilon:
            return self.rng.choice(board.legal_moves)
        values = self.q_values(board)
        return max(values, key=values.get)

    def future(self, next_board):
        """The value of the best legal move. Nothing more comes after the end of the game."""
        return 0.0 if next_board.is_over else max(self.q_values(next_board).values())

    def learn(self, board, move, reward, next_board):
        """Go down the gradient of half the squared error. Only the played move has an error."""
        target = reward + self.settings.discount * self.future(next_board)
        *layers, outputs = self.forward(self.inputs(board))
        error = outputs[self.output_of[move]] - target
        step = np.zeros(len(outputs))
        step[self.output_of[move]] = self.settings.learning_rate * error
        for number in reversed(range(len(layers))):
            step_below = (self.weights[number] @ step) * (layers[number] > 0)
            self.weights[number] -= np.outer(layers[number], step)
            self.biases[number] -= step
            step = step_below
        return error**2
