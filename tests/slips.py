"""Ordinary slips in a learner for any game, each with the true thing that `check` may say of it."""

from collections import Counter

NO_CAUSE = "updates otherwise than the rule"


class Right:
    def __init__(self, settings, rng):
        self.settings, self.rng, self.q = settings, rng, {}
        self.eta, self.gamma, self.visits = settings.learning_rate, settings.discount, Counter()

    def q_values(self, board):
        return self.q.setdefault(board, [self.settings.initial_q] * len(board.cells))

    def legal(self, board):
        row = self.q_values(board)
        return [row[move] for move in board.legal_moves]

    def choose(self, board, epsilon):
        if self.rng.random() < epsilon:
            return self.rng.choice(board.legal_moves)
        row, top = self.q_values(board), max(self.legal(board))
        return self.rng.choice([move for move in board.legal_moves if row[move] == top])

    def future(self, board, move, after):
        return max(self.legal(after))

    def update(self, old, reward, future):
        return old + self.eta * (reward + self.gamma * future - old)

    def learn(self, board, move, reward, after):
        future = 0.0 if after.is_over else self.future(board, move, after)
        row = self.q_values(board)
        row[move] = self.update(row[move], reward, future)


def slip(name, **methods):
    return type(name, (Right,), methods)


def future(name, value):
    return slip(name, future=value)


def update(name, formula):
    """The formula takes the old value, r, the value of s′, η and γ."""
    return slip(name, update=lambda self, *values: formula(*values, self.eta, self.gamma))


def reward(name, change):
    return slip(name, update=lambda self, old, r, f: Right.update(self, old, change(r), f))


def learns_if(name, condition):
    return slip(name, learn=lambda self, *step: condition(*step) and Right.learn(self, *step))


def masked(self, board):
    cells = range(len(board.cells))
    row = [self.settings.initial_q if x in board.legal_moves else float("-inf") for x in cells]
    return self.q.setdefault(board, row)


def from_zero(self, board, move, after):
    return max(0.0, *self.legal(after))


def shrinking(self, board, move, reward, after):
    self.visits[board, move] += 1
    self.eta = self.settings.learning_rate / self.visits[board, move]
    Right.learn(self, board, move, reward, after)


def twice(self, *step):
    Right.learn(self, *step)
    Right.learn(self, *step)


SLIPS = {
    future("SameMove", lambda s, b, m, n: s.q_values(n)[m]): "value of the same move in s′",
    future("Argmax", lambda s, b, m, n: max(n.legal_moves, key=s.q_values(n).__getitem__)): (
        "number of the best move"
    ),
    future("Index", lambda s, b, m, n: s.legal(n).index(max(s.legal(n)))): "number of the best",
    future("ThisBoard", lambda s, b, m, n: max(s.legal(b))): "maximum in s, not in s′",
    future("MaxFromZero", from_zero): "never falls below 0",
    slip("MaxFromZeroMasked", future=from_zero, q_values=masked): "never falls below 0",
    future("MaxFromMinusOne", lambda s, b, m, n: max(-1, *s.legal(n))): "never falls below −1",
    future("WholeRow", lambda s, b, m, n: max(s.q_values(n))): "taken squares",
    future("OtherKey", lambda s, b, m, n: max(s.q.get(n.cells, [s.settings.initial_q]))): (
        "starting value of Q for every s′"
    ),
    future("BeforeReply", lambda s, b, m, n: max(s.legal(b.play(m)))): "before the opponent's",
    future("Minimum", lambda s, b, m, n: min(s.legal(n))): "the minimum in s′",
    future("FirstMove", lambda s, b, m, n: s.legal(n)[0]): "need not be the best",
    future("Mean", lambda s, b, m, n: sum(s.legal(n)) / len(n.legal_moves)): NO_CAUSE,
    future("Sum", lambda s, b, m, n: sum(s.legal(n))): NO_CAUSE,
    future("Absolute", lambda s, b, m, n: abs(max(s.legal(n)))): NO_CAUSE,
    future("LargestKey", lambda s, b, m, n: max(n.legal_moves)): NO_CAUSE,
    future("OwnValue", lambda s, b, m, n: s.q_values(b)[m]): NO_CAUSE,
    future("MinimumAsO", lambda s, b, m, n: (max if b.to_move == "X" else min)(s.legal(n))): (
        "need not be the best"
    ),
    future("DiscountsTwice", lambda s, b, m, n: s.gamma * max(s.legal(n))): NO_CAUSE,
    update("Accumulates", lambda q, r, f, eta, g: q + eta * (r + g * f)): "never subtracts",
    update("Ascends", lambda q, r, f, eta, g: q + eta * (q - r - g * f)): "away from the target",
    update("ForgetsOld", lambda q, r, f, eta, g: eta * (r + g * f - q)): NO_CAUSE,
    update("Bracket", lambda q, r, f, eta, g: q + eta * (r + g * (f - q))): NO_CAUSE,
    update("NoBracket", lambda q, r, f, eta, g: q + eta * r + g * f - q): NO_CAUSE,
    update("DiscountsReward", lambda q, r, f, eta, g: q + eta * (g * (r + f) - q)): NO_CAUSE,
    update("EtaTwice", lambda q, r, f, eta, g: q + eta * (r + eta * f - q)): NO_CAUSE,
    update("Integers", lambda q, r, f, eta, g: int(q + eta * (r + g * f - q))): "values to whole",
    update("Rounds", lambda q, r, f, eta, g: round(q + eta * (r + g * f - q), 2)): NO_CAUSE,
    update("SetsLast", lambda q, r, f, eta, g: r or q + eta * (g * f - q)): NO_CAUSE,
    update("OnlyRises", lambda q, r, f, eta, g: max(q, q + eta * (r + g * f - q))): NO_CAUSE,
    reward("WholeRewards", int): "rewards to whole numbers",
    reward("Negated", lambda r: -r): "It flips the sign of the reward",
    reward("Clipped", lambda r: max(-1, min(1, r))): NO_CAUSE,
    reward("NeverNegative", lambda r: max(0, r)): NO_CAUSE,
    reward("StepCost", lambda r: r or -0.1): NO_CAUSE,
    learns_if("SkipsLast", lambda b, m, r, n: not n.is_over): "as it was when the game is over",
    learns_if("OnlyLast", lambda b, m, r, n: n.is_over): "until the game ends",
    learns_if("OnlyAsX", lambda b, m, r, n: b.to_move == "X"): NO_CAUSE,
    learns_if("NotMoveZero", lambda b, m, r, n: m): NO_CAUSE,
    slip("Shrinking", learn=shrinking): NO_CAUSE,
    slip("Twice", learn=twice): NO_CAUSE,
}
