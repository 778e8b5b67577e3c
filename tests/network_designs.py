"""Networks as students write them: right ones of many designs, and ones with a classic slip."""

import copy
import random
from collections import deque
from itertools import pairwise

import numpy as np
from networks import QNetwork


class Deep(QNetwork):
    """Deep Q-learning in batches. Its subclasses change one choice or a few."""

    batch, warm_up, every, copy_every, blend = 32, 200, 2, 100, 1.0
    double, adam, tanh, clipped, starts_at_zero = False, True, False, False, False

    def __init__(self, settings, rng):
        super().__init__(settings, rng)
        if self.starts_at_zero:
            self.weights[-1][:] = 0
        self.parameters = [*self.weights, *self.biases]
        self.target = copy.copy(self)
        self.target.weights, self.target.biases = copy.deepcopy((self.weights, self.biases))
        self.moments = [(np.zeros_like(each), np.zeros_like(each)) for each in self.parameters]
        self.memory, self.steps, self.updates = deque(maxlen=5000), 0, 0

    def forward(self, inputs):
        *layers, outputs = super().forward(inputs)
        return [*layers, np.tanh(outputs) if self.tanh else outputs]

    def batch_q_values(self, boards):
        return self.forward(np.array([self.inputs(board) for board in boards]))[-1]

    def legal(self, board):
        return np.array([move in board.legal_moves for move in self.output_of])

    def futures(self, inputs, legal, is_over):
        values = self.target.forward(inputs)[-1]
        ranked = self.forward(inputs)[-1] if self.double else values
        best = np.where(legal, ranked, -np.inf).argmax(axis=1)
        return values[np.arange(len(best)), best] * ~is_over

    def draw(self):
        return self.rng.choices(self.memory, k=self.batch)

    def learn(self, board, move, reward, next_board):
        after = self.inputs(next_board), self.legal(next_board), next_board.is_over
        self.memory.append((self.inputs(board), self.output_of[move], reward, *after))
        self.steps += 1
        if self.steps < self.warm_up or self.steps % self.every:
            return None
        inputs, moves, rewards, *after = map(np.array, zip(*self.draw(), strict=True))
        *layers, outputs = self.forward(inputs)
        played = np.arange(len(moves)), moves
        errors = outputs[played] - rewards - self.settings.discount * self.futures(*after)
        slopes = np.zeros_like(outputs)
        slopes[played] = (errors.clip(-1, 1) if self.clipped else errors) / len(moves)
        self.descend(layers, slopes * (1 - outputs**2) if self.tanh else slopes)
        if self.updates % self.copy_every == 0:
            olds = [*self.target.weights, *self.target.biases]
            for old, new in zip(olds, self.parameters, strict=True):
                old += self.blend * (new - old)
        return np.mean(errors**2)

    def descend(self, layers, slopes):
        of_weights, of_biases = [], []
        for layer, weights in zip(reversed(layers), reversed(self.weights), strict=True):
            of_weights.insert(0, layer.T @ slopes)
            of_biases.insert(0, slopes.sum(axis=0))
            slopes = (slopes @ weights.T) * (layer > 0)
        self.updates += 1
        parts = zip(self.parameters, of_weights + of_biases, self.moments, strict=True)
        for parameter, slope, (mean, square) in parts:
            if self.adam:
                mean += 0.1 * (slope - mean)
                square += 0.001 * (slope**2 - square)
                size = np.sqrt(square / (1 - 0.999**self.updates)) + 1e-8
                slope = mean / (1 - 0.9**self.updates) / size
            parameter -= self.settings.learning_rate * slope


class BoardAndMove(QNetwork):
    """The move is among the inputs, and there is one output."""

    def __init__(self, settings, rng):
        super().__init__(settings, rng)
        sizes = [len(self.weights[0]) + len(self.output_of), *settings.hidden, 1]
        self.weights = [self.numpy_rng.normal(0, a**-0.5, (a, b)) for a, b in pairwise(sizes)]
        self.biases = [np.zeros(size) for size in sizes[1:]]
        self.move_inputs = dict(zip(self.output_of, np.eye(len(self.output_of)), strict=True))

    def pairs(self, board, moves):
        inputs = self.inputs(board)
        return np.array([np.concatenate([inputs, self.move_inputs[move]]) for move in moves])

    def q_values(self, board):
        outputs = self.forward(self.pairs(board, board.legal_moves))[-1]
        return dict(zip(board.legal_moves, outputs[:, 0], strict=True))

    def learn(self, board, move, reward, next_board):
        target = reward + self.settings.discount * self.future(next_board)
        *layers, output = self.forward(self.pairs(board, [move])[0])
        step = self.settings.learning_rate * (output - target)
        for weights, biases, layer in reversed(list(zip(self.weights, self.biases, layers))):  # noqa: B905
            step_below = (weights @ step) * (layer > 0)
            weights -= np.outer(layer, step)
            biases -= step
            step = step_below


class Afterstates(BoardAndMove):
    """It values the board that a move leads to."""

    def pairs(self, board, moves):
        padding = np.zeros(len(self.output_of))
        return np.array([np.concatenate([self.inputs(board.play(x)), padding]) for x in moves])


class SeedsTheGlobalOnes(QNetwork):
    def __init__(self, settings, rng):
        random.seed(settings.seed)
        super().__init__(settings, random)


def design(name, base=QNetwork, **changes):
    return type(name, (base,), changes)


def with_learn(name, change):
    """`change` gives the arguments with which it really learns."""
    return design(name, learn=lambda self, *step: QNetwork.learn(self, *change(self, *step)))


def with_settings(name, base=QNetwork, **changes):
    def __init__(self, settings, rng):
        base.__init__(self, copy.copy(settings), rng)
        for key, change in changes.items():
            object.__setattr__(self.settings, key, change(getattr(settings, key)))

    return design(name, base, __init__=__init__)


def outputs(self, board):
    return self.forward(self.inputs(board))[-1]


def unless_over(future):
    return lambda self, board: 0.0 if board.is_over else future(self, board)


def masked_by_zeros(self, board):
    return (outputs(self, board) * [move in board.legal_moves for move in self.output_of]).max()


def legal_or_all(self, board):
    return max(self.q_values(board).values(), default=outputs(self, board).max())


def all_moves(self, board):
    return self.forward(self.pairs(board, self.output_of))[-1].max()


def with_zero_weights(self, settings, rng):
    QNetwork.__init__(self, settings, rng)
    self.weights = [0 * weights for weights in self.weights]


def unseeded(self, settings, rng):
    QNetwork.__init__(self, settings, random.Random())
    self.rng = rng


def every_move_alike(self, board, move, reward, next_board):
    for each in board.legal_moves:
        QNetwork.learn(self, board, each, reward, next_board)


def same_move_next(self, board, move, reward, next_board):
    self.future = lambda x: 0.0 if x.is_over else outputs(self, x)[self.output_of[move]]
    QNetwork.learn(self, board, move, reward, next_board)


def any_output(self, board, epsilon):
    return list(self.output_of)[outputs(self, board).argmax()]


def with_noise(self, board):
    return {move: x + self.rng.gauss(0, 0.1) for move, x in QNetwork.q_values(self, board).items()}


RIGHT = {  # and the settings that suit each
    QNetwork: {},
    design("SmallSteps"): {"learning_rate": 0.0003},
    design("Narrow"): {"hidden": [8]},
    design("TwoLayers"): {"hidden": [64, 64]},
    Deep: {"learning_rate": 0.003},
    design("OnlineAdam", Deep, warm_up=0, every=1, copy_every=1, draw=lambda s: [s.memory[-1]]): {
        "learning_rate": 0.001
    },
    design("SlowAdam", Deep): {"learning_rate": 0.0001},
    design("LongWarmUp", Deep, warm_up=2000, every=4): {"learning_rate": 0.001},
    design("RareCopies", Deep, copy_every=1000, every=4): {"learning_rate": 0.001},
    design("SoftCopies", Deep, copy_every=1, blend=0.005): {"learning_rate": 0.001},
    design("Double", Deep, double=True, clipped=True, starts_at_zero=True): {},
    design("Tanh", Deep, tanh=True): {"learning_rate": 0.001},
    design("BatchesWithoutAdam", Deep, adam=False): {},
    BoardAndMove: {},
    Afterstates: {},
    SeedsTheGlobalOnes: {},
    with_learn("ScaledRewards", lambda _, b, m, r, n: (b, m, r / 10, n)): {},
}
TAKEN, ENDING, OTHER = "such as taken squares", "when the game is over", "not learn the target"
MISTAKES = {  # and what the finding says
    design("NoUpdate", learn=lambda *_: 0.5): "It does not learn:",
    with_settings("TinySteps", learning_rate=lambda _: 1e-10): "It does not learn:",
    with_learn("NoReward", lambda _, b, m, r, n: (b, m, 0, n)): "It does not learn:",
    with_learn("FlipsReward", lambda _, b, m, r, n: (b, m, -r, n)): "away from its target",
    with_settings("Ascends", learning_rate=lambda rate: -rate): "not a finite number",
    design("ZeroWeights", __init__=with_zero_weights): "tell boards apart",
    design("EveryMoveAlike", learn=every_move_alike): "tell two moves apart",
    design("MaxOverAll", future=unless_over(lambda s, b: outputs(s, b).max())): TAKEN,
    design("MaskedByZeros", future=unless_over(masked_by_zeros)): TAKEN,
    design("DeepMaxOverAll", Deep, legal=lambda s, _: np.ones(len(s.output_of), bool)): TAKEN,
    design("PairsMaxOverAll", BoardAndMove, future=unless_over(all_moves)): TAKEN,
    design("Bootstraps", future=legal_or_all): ENDING,
    design(
        "DeepBootstraps",
        Deep,
        futures=lambda s, x, legal, over: Deep.futures(s, x, legal, over & False),
    ): ENDING,
    design("NoFuture", future=lambda *_: 0.0): OTHER,
    design("FlipsFuture", future=lambda s, b: -QNetwork.future(s, b)): OTHER,
    design("Minimum", future=unless_over(lambda s, b: min(s.q_values(b).values()))): OTHER,
    design("SameMove", learn=same_move_next): OTHER,
    design("NeverCopies", Deep, copy_every=10**9): OTHER,
    with_learn("ThisBoard", lambda _, b, m, r, n: (b, m, r, n if n.is_over else b)): OTHER,
    design("Unseeded", __init__=unseeded): "something other than rng",
    design(
        "UnseededReplay", Deep, warm_up=1000, draw=lambda s: random.choices(s.memory, k=s.batch)
    ): "something other than rng",
    design("Noisy", q_values=with_noise): "Asked twice",
    design("Greedy", choose=lambda s, b, _: QNetwork.choose(s, b, 0)): "not ε-greedy",
    design("Inverted", choose=lambda s, b, e: QNetwork.choose(s, b, 1 - e)): "not ε-greedy",
    design("ChoosesTaken", choose=any_output): "the legal moves are",
    design(
        "OtherBatch", Deep, batch_q_values=lambda s, boards: -Deep.batch_q_values(s, boards)
    ): "disagree",
}
