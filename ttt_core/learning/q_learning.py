"""The textbook's loop: observe, choose, act, update. A state is a position, an action an edge."""

from typing import NamedTuple, cast

import numpy as np

from ttt_core.game.listing import START, Graph, Listing, starts
from ttt_core.learning.update import update
from ttt_core.support.arrays import Floats, Indices
from ttt_core.support.compiled import compiled
from ttt_core.support.streams import Stream, random, random_below

# Of the type that a game's arrays give other states, or Numba would compile each function twice.
OPENING = cast(int, np.uint32(START))


class Learner(NamedTuple):
    """What the agent knows and how it learns."""

    q: Floats  # the Q-matrix: the legal moves of its rows, laid end to end
    entry: Indices  # [action]: its place in q; each state has actions of its own
    visits: Floats  # how often each entry has been updated
    rewards: Floats  # [LOSS, DRAW or WIN]
    eta: float
    decay: float
    gamma: float
    sarsa: bool
    self_play: bool


class Opponent(NamedTuple):
    """The replies that the other player may make, laid out as a game's edges are."""

    first: Indices  # the replies in a state are first[state] up to first[state + 1]
    child: Indices  # [reply]: the state that it leads to
    chance: Floats  # [reply]
    is_even: bool  # whether all the replies in a state are equally likely


def opponent_with(game: Listing, policy: Floats) -> Opponent:
    plays = policy > 0
    is_even = np.array_equal(policy, game.even_policy(plays))
    if plays.all():  # with the game's own arrays, more of the loop fits in the processor's cache
        return Opponent(game.graph.first, game.graph.child, policy, is_even)
    return Opponent(starts(game.total(plays)), game.graph.child[plays], policy[plays], is_even)


@compiled
def learn_from_game(
    agent: Learner, game: Graph, opponent: Opponent, seat: int, epsilon: float, rng: Stream
) -> None:
    """Play one game ε-greedily, updating Q after each of the agent's moves."""
    q, entry, first = agent.q, agent.entry, game.first
    state = OPENING if agent.self_play else after_replies(game, opponent, OPENING, seat, rng)
    if is_over(game, state):  # before the agent's first turn
        return
    action, _ = epsilon_greedy(q, entry, first, state, epsilon, rng)
    over = False
    while not over:
        next_state = game.child[action]
        if not agent.self_play:
            next_state = after_replies(game, opponent, next_state, seat, rng)
        over = is_over(game, next_state)

        reward, next_q, next_action = 0.0, 0.0, action
        if over:
            reward = agent.rewards[game.result[game.mover[state], next_state]]
        else:
            next_action, best_q = epsilon_greedy(q, entry, first, next_state, epsilon, rng)
            next_q = q[entry[next_action]] if agent.sarsa else best_q
            if game.mover[next_state] != game.mover[state]:
                next_q = -next_q  # in self-play it is the other side's move: its gain is our loss

        learn_from_move(agent, action, reward, next_q)
        state, action = next_state, next_action


@compiled
def learn_from_move(agent: Learner, action: int, reward: float, next_q: float) -> None:
    pair = agent.entry[action]
    agent.visits[pair] += 1
    eta = agent.eta / agent.visits[pair] ** agent.decay if agent.decay else agent.eta
    agent.q[pair] = update(agent.q[pair], reward, next_q, eta, agent.gamma)


@compiled
def epsilon_greedy(
    q: Floats, entry: Indices, first: Indices, state: int, epsilon: float, rng: Stream
) -> tuple[int, float]:
    """A random legal move with probability ε, or else one of the best; and the best Q-value."""
    best_q, choice, ties = best_of(q, entry, first, state)
    if random(rng) < epsilon:
        choice = pick(first, state, rng)
    elif ties > 1:
        skip = np.int64(random_below(ties, rng))  # pass over so many of the best
        for action in range(first[state], first[state + 1]):
            choice = action if skip >= 0 else choice
            skip -= int(q[entry[action]] == best_q)
    return choice, best_q


@compiled
def best_of(q: Floats, entry: Indices, first: Indices, state: int) -> tuple[float, int, int]:
    """The largest Q-value among the legal moves, the first move that has it, and how many do."""
    best_q, best_action, ties = -np.inf, int(first[state]), 0
    # Conditional expressions compile without jumps, which a processor would often guess wrongly.
    for action in range(first[state], first[state + 1]):
        value = q[entry[action]]
        ties = 1 if value > best_q else ties + int(value == best_q)
        best_action = action if value > best_q else best_action
        best_q = max(best_q, value)
    return best_q, best_action, ties


@compiled
def after_replies(game: Graph, opponent: Opponent, state: int, seat: int, rng: Stream) -> int:
    """Let the opponent move until it is this seat's turn, or the game is over."""
    while game.mover[state] != seat and not is_over(game, state):
        if opponent.is_even:
            state = opponent.child[pick(opponent.first, state, rng)]
        else:
            state = opponent.child[weighted_pick(opponent, state, rng)]
    return state


@compiled
def is_over(game: Graph, state: int) -> bool:
    return bool(game.first[state] == game.first[state + 1])


@compiled
def pick(first: Indices, state: int, rng: Stream) -> int:
    """One of a state's moves, each equally likely."""
    return int(first[state] + random_below(first[state + 1] - first[state], rng))


@compiled
def weighted_pick(opponent: Opponent, state: int, rng: Stream) -> int:
    left = random(rng)
    for reply in range(opponent.first[state], opponent.first[state + 1]):
        left -= opponent.chance[reply]
        if left < 0:
            break
    return reply
