"""Learners as students write them: right ones, ones with a classic slip, and other algorithms."""

import random
from collections import Counter, defaultdict

import numpy as np

from ttt_core.game.squares import SYMMETRIES


class Plain:
    """A dictionary of pairs, with no symmetry. The others override one piece each."""

    def __init__(self, settings, rng):
        self.settings, self.rng = settings, rng
        self.eta, self.gamma = settings.learning_rate, settings.discount
        self.q = defaultdict(lambda: settings.initial_q)

    def key(self, board, move):
        return board, move

    def q_values(self, board):
        return [self.q[self.key(board, move)] for move in range(9)]

    def best_moves(self, board):
        row = self.q_values(board)
        best = max(row[move] for move in board.legal_moves)
        return [move for move in board.legal_moves if row[move] == best]

    def choose(self, board, epsilon):
        explore = self.rng.random() < epsilon
        return self.rng.choice(board.legal_moves if explore else self.best_moves(board))

    def future(self, board):
        row = self.q_values(board)
        return max((row[move] for move in board.legal_moves), default=0)

    def learn(self, board, move, reward, next_board):
        key = self.key(board, move)
        self.q[key] += self.eta * (reward + self.gamma * self.future(next_board) - self.q[key])


def variant(name, base=Plain, **methods):
    return type(name, (base,), methods)


def with_rates(name, rates):
    def __init__(self, settings, rng):
        Plain.__init__(self, settings, rng)
        self.eta, self.gamma = rates(self.eta, self.gamma)

    return variant(name, __init__=__init__)


def standard_form(board):
    return min(zip((image.cells for image in board.symmetries()), SYMMETRIES, strict=True))


class Canonical(Plain):
    """It stores one of each board's eight forms, whatever the settings say."""

    def key(self, board, move):
        cells, turn = standard_form(board)
        return cells, turn.index(move)


class Arrays:
    """A float32 matrix of zeros, NumPy's own generator, and one buffer for all its answers."""

    def __init__(self, settings, rng):
        self.settings, self.rng = settings, np.random.default_rng(rng.getrandbits(64))
        self.q, self.answer = np.zeros((3**9, 9), np.float32), np.zeros(9)

    def row(self, board):
        return self.q[int(board.cells.translate(str.maketrans(".XO", "012")), 3)]

    def q_values(self, board):
        self.answer[:] = [
            x if c == "." else 1e9 for x, c in zip(self.row(board), board.cells, strict=True)
        ]
        return self.answer

    def choose(self, board, epsilon):
        moves = np.array(board.legal_moves)
        values = self.row(board)[moves]
        return self.rng.choice(
            moves if self.rng.random() < epsilon else moves[values == values.max()]
        )

    def learn(self, board, move, reward, next_board):
        if not next_board.is_over:
            reward += (
                self.settings.discount * self.row(next_board)[list(next_board.legal_moves)].max()
            )
        self.row(board)[move] += self.settings.learning_rate * (reward - self.row(board)[move])


class RandomStart(Plain):
    def __init__(self, settings, rng):
        super().__init__(settings, rng)
        self.salt = rng.random()

    def key(self, board, move):
        self.q.setdefault((board, move), (self.salt * (move + 1) * len(board.legal_moves)) % 1)
        return board, move


class Sarsa(Plain):
    planned = None

    def choose(self, board, epsilon):
        self.epsilon, move, self.planned = epsilon, self.planned, None
        return super().choose(board, epsilon) if move is None else move

    def future(self, board):
        if board.is_over:
            return 0
        self.planned = super().choose(board, self.epsilon)
        return self.q[board, self.planned]


class MonteCarlo(Plain):
    moves = ()

    def learn(self, board, move, reward, next_board):
        self.moves = ((board, move), *self.moves)
        if next_board.is_over:
            for age, key in enumerate(self.moves):
                self.q[key] += self.eta * (self.gamma**age * reward - self.q[key])
            self.moves = ()


class Traces(MonteCarlo):
    def learn(self, board, move, reward, next_board):
        surprise = reward + self.gamma * self.future(next_board) - self.q[board, move]
        self.moves = ((board, move), *self.moves)
        for age, key in enumerate(self.moves):
            self.q[key] += self.eta * surprise * (0.7 * self.gamma) ** age
        self.moves = () if next_board.is_over else self.moves


class Softmax(Plain):
    def __init__(self, settings, rng, temperature=0.5):
        super().__init__(settings, rng)
        self.temperature = temperature

    def choose(self, board, epsilon):
        values = np.array(self.q_values(board))[list(board.legal_moves)]
        weights = np.exp((values - values.max()) / self.temperature)
        return self.rng.choices(board.legal_moves, weights)[0]


class Shrinking(Plain):
    """Q-learning whose n-th step for a move is η/n."""

    def __init__(self, settings, rng):
        super().__init__(settings, rng)
        self.visits = Counter()

    def learn(self, board, move, reward, next_board):
        self.visits[board, move] += 1
        self.eta = self.settings.learning_rate / self.visits[board, move]
        super().learn(board, move, reward, next_board)


class Peeking(Plain):
    def q_values(self, board):
        self.rng.random()
        return super().q_values(board)


class Fading(Plain):
    def q_values(self, board):
        for move in range(9):
            self.q[board, move] *= 0.99
        return super().q_values(board)


class OwnGenerator(Plain):
    def __init__(self, settings, rng):
        super().__init__(settings, random.Random(settings.seed))


class SeedsTheGlobalOne(Plain):
    def __init__(self, settings, rng):
        random.seed(rng.random())
        super().__init__(settings, random)


class Unseeded(Arrays):
    def __init__(self, settings, rng):
        super().__init__(settings, random.Random())


class MaxOverZeros(Arrays):
    def learn(self, board, move, reward, next_board):
        target = reward + self.settings.discount * self.row(next_board).max()
        self.row(board)[move] += self.settings.learning_rate * (target - self.row(board)[move])


class SharedTable(Plain):
    table = defaultdict(float)  # noqa: RUF012

    def __init__(self, settings, rng):
        super().__init__(settings, rng)
        self.q = self.table


def rewarded(name, change):
    def learn(self, board, move, reward, next_board):
        lost = next_board.winner not in (None, board.to_move)
        Plain.learn(self, board, move, change(self, board, reward) if lost else reward, next_board)

    return variant(name, learn=learn)


def choosing(name, change):
    return variant(name, choose=lambda self, b, e: Plain.choose(self, b, change(self, e)))


def before_the_reply(self, board, move, reward, next_board):
    Plain.learn(self, board, move, reward, next_board if next_board.is_over else board.play(move))


def from_global_random(self, board, epsilon):
    return random.choice(board.legal_moves if random.random() < epsilon else self.best_moves(board))


def first_free_square(self, board, epsilon):
    return board.legal_moves[0] if self.rng.random() < epsilon else Plain.choose(self, board, 0)


def any_square(self, board, epsilon):
    row = self.q_values(board)
    return self.rng.choice([move for move in range(9) if row[move] == max(row)])


def fixed_rewards(self, board, move, reward, next_board):
    own = {board.to_move: 1, None: 0.5}.get(next_board.winner, -1) if next_board.is_over else 0
    Plain.learn(self, board, move, own, next_board)


def flipped_for_o(self, board, move, reward, next_board):
    Plain.learn(self, board, move, -reward if board.to_move == "O" else reward, next_board)


OwnRewards = variant("OwnRewards", learn=fixed_rewards)
LegalOnly = variant("LegalOnly", q_values=lambda s, b: {a: s.q[b, a] for a in b.legal_moves})
RIGHT = [LegalOnly, Plain, Canonical, Arrays, RandomStart]
MISTAKES = {  # and what the finding says
    variant("BeforeReply", learn=before_the_reply): "before the opponent's reply",
    rewarded("NoLoss", lambda *_: 0): "nothing from a lost game",
    rewarded("WinnersReward", lambda self, *_: self.settings.reward_win): "After a lost game",
    rewarded(
        "NoLossAsO", lambda _, board, r: r if board.to_move == "X" else 0
    ): "After a lost game",
    variant(
        "MaxOverAll", future=lambda s, b: 0 if b.is_over else max(s.q_values(b))
    ): "taken squares",
    variant("ChoosesTaken", choose=any_square): "the legal moves are",
    variant(
        "Bootstraps", future=lambda s, b: Plain.future(s, b) if b.legal_moves else s.q[b, 0]
    ): "when the game is over",
    variant("FirstTie", best_moves=lambda s, b: Plain.best_moves(s, b)[:1]): "break ties",
    variant("FirstFree", choose=first_free_square): "ε",
    choosing("Stuck", lambda self, _: self.settings.epsilon): "not ε-greedy: with ε = 0,",
    choosing("NeverExplores", lambda *_: 0): "not ε-greedy",
    choosing("Halved", lambda _, epsilon: epsilon if epsilon == 1 else epsilon / 2): "ε = 0.25",
    choosing("Inverted", lambda _, epsilon: 1 - epsilon): "not ε-greedy",
    variant(
        "NotTurned", key=lambda _, b, move: (standard_form(b)[0], move)
    ): "not turned with its board",
    variant(
        "TurnedBackwards", key=lambda _, b, m: (standard_form(b)[0], standard_form(b)[1][m])
    ): "not turned with its board",
    with_rates("NoEta", lambda eta, gamma: (1, gamma)): "ignores η",
    with_rates("FixedEta", lambda eta, gamma: (0.2, gamma)): "ignores η, and always steps by 0.2",
    with_rates("NoGamma", lambda eta, gamma: (eta, 1)): "ignores γ",
    with_rates("FixedGamma", lambda eta, gamma: (eta, 0.95)): "ignores γ, and discounts by 0.95",
    with_rates("Swapped", lambda eta, gamma: (gamma, eta)): "η and γ are swapped",
    variant("Flips", future=lambda s, b: -Plain.future(s, b)): "flips the sign",
    variant("Global", choose=from_global_random): "something other than rng",
    OwnRewards: "rewards of its own",
    variant("FlipsForO", learn=flipped_for_o): "As O it flips",
    with_rates("Fixed", lambda *_: (0.1, 0.9)): "ignores η and γ, and uses 0.1 and 0.9",
    OwnGenerator: "another rng should give other games",
    SeedsTheGlobalOne: "the global generators",
    Unseeded: "something other than rng",
    MaxOverZeros: "taken squares",
    SharedTable: "share a table",
    Peeking: "Asking for q_values",
    Fading: "Asking for q_values",
}
OTHERS = {
    Sarsa: "as SARSA's does",
    MonteCarlo: "as Monte Carlo does",
    Traces: "as traces and returns do",
    Softmax: "not ε-greedy",
}
