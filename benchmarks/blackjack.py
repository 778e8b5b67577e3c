"""Blackjack beside a plain SARSA loop on Gymnasium, on one core. Run by `make bench`."""

import random
from collections import defaultdict
from functools import partial
from importlib.metadata import version

import gymnasium
from timing import compare, duration, in_turn, rate, row, seconds

from ttt_studies import blackjack

PEER_HANDS = 10_000


def plain_sarsa(hands: int, epsilon: float = 0.1, alpha: float = 0.01) -> None:
    env, q, rng = gymnasium.make("Blackjack-v1"), defaultdict(lambda: [0.0, 0.0]), random.Random(0)
    env.reset(seed=0)

    def choose(state: tuple[int, int, int]) -> int:
        return rng.randrange(2) if rng.random() < epsilon else int(q[state][1] > q[state][0])

    for _ in range(hands):
        (state, _), over = env.reset(), False
        action = choose(state)
        while not over:
            after, reward, over, _, _ = env.step(action)
            next_action = choose(after)
            target = reward if over else q[after][next_action]
            q[state][action] += alpha * (target - q[state][action])
            state, action = after, next_action


if __name__ == "__main__":
    row(f"One core; Gymnasium {version('gymnasium')}", "ours", "Gymnasium", "ratio")
    settings = blackjack.Settings()
    ours, theirs = in_turn(
        partial(seconds, partial(blackjack.train, settings)),
        partial(seconds, partial(plain_sarsa, PEER_HANDS)),
        repeats=7,
    )
    compare("Blackjack hands a second", ours / settings.games, theirs / PEER_HANDS, rate)
    row("One default run", duration(ours))
