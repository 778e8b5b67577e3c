"""The textbook's loop: observe, choose, act, update. A state is a position, an action a square."""

from typing import NamedTuple

import numpy as np

from ttt_core.game.positions import START, Choices, Game, O
from ttt_core.learning.update import update
from ttt_core.support.arrays import Floats, Indices
from ttt_core.support.compiled import compiled
from ttt_core.support.streams import Stream, random


class Learner(NamedTuple):
    """What the agent knows and how it learns."""

    q: Floats  # the Q-matrix, its rows laid end to end
    entry: Indices  # [state, action]: the pair's place in q
    visits: Floats  # how often each entry has been updated
    rewards: Floats  # [LOSS, DRAW or WIN]
    eta: float
    decay: float
    gamma: float
    sarsa: bool
    self_play: bool


@compiled
def learn_from_game(
    agent: Learner, game: Game, opponent: Choices, seat: int, epsilon: float, rng: Stream
) -> None:
    """Play one game ε-greedily, updating Q after each of the agent's moves."""
    q, entry, legal = agent.q, agent.entry, game.legal
    state = START
    if seat == O and not agent.self_play:
        state = game.after[state, pick(opponent, state, rng)]
    action = epsilon_greedy(q, entry, legal, state, epsilon, rng)
    over = False
    while not over:
        next_state = game.after[state, action]
        if legal.size[next_state] > 0 and not agent.self_play:
            next_state = game.after[next_state, pick(opponent, next_state, rng)]
        over = legal.size[next_state] == 0

        reward, next_q, next_action = 0.0, 0.0, 0
        if over:
            reward = agent.rewards[game.result[game.mover[state], next_state]]
        else:
            next_action = epsilon_greedy(q, entry, legal, next_state, epsilon, rng)
            if agent.sarsa:
                next_q = q[entry[next_state, next_action]]
            else:
                next_q = max_q(q, entry, legal, next_state)
            if agent.self_play:
                next_q = -next_q  # it is the other side's move, and its gain is our loss

        learn_from_move(agent, state, action, reward, next_q)
        state, action = next_state, next_action


@compiled
def learn_from_move(agent: Learner, state: int, action: int, reward: float, next_q: float) -> None:
    pair = agent.entry[state, action]
    agent.visits[pair] += 1
    eta = agent.eta / agent.visits[pair] ** agent.decay if agent.decay else agent.eta
    agent.q[pair] = update(agent.q[pair], reward, next_q, eta, agent.gamma)


@compiled
def epsilon_greedy(
    q: Floats, entry: Indices, legal: Choices, state: int, epsilon: float, rng: Stream
) -> int:
    """A random legal move with probability ε; otherwise one of the best, picked at random."""
    if random(rng) < epsilon:
        return pick(legal, state, rng)
    actions = legal.squares[state, : legal.size[state]]
    best, choice, ties = max_q(q, entry, legal, state), actions[0], 0
    for action in actions:  # no `if` statements: a processor guesses them wrongly, which is slow
        is_best = q[entry[state, action]] == best
        choice, ties = action if is_best else choice, ties + int(is_best)
    if ties > 1:
        skip = int(random(rng) * ties)
        for action in actions:
            skip -= int(q[entry[state, action]] == best)
            if skip < 0:
                return int(action)
    return int(choice)


@compiled
def max_q(q: Floats, entry: Indices, legal: Choices, state: int) -> float:
    """The largest Q-value among the legal moves."""
    best = -np.inf
    for action in legal.squares[state, : legal.size[state]]:
        best = max(best, q[entry[state, action]])
    return best


@compiled
def pick(moves: Choices, state: int, rng: Stream) -> int:
    """One of the listed moves, each equally likely."""
    return int(moves.squares[state, int(random(rng) * moves.size[state])])
