"""One hand of learning, with the core's update and its ε-greedy choice."""

import math
from typing import NamedTuple

import numpy as np

from ttt_core.game.listing import LOSS
from ttt_core.learning.q_learning import Learner, best_of, epsilon_greedy, learn_from_move
from ttt_core.support.arrays import Indices
from ttt_core.support.compiled import compiled
from ttt_core.support.streams import Stream, random
from ttt_studies.blackjack import rules as blackjack
from ttt_studies.blackjack.rules import BUST, CARDS, EMPTY, HIT, NATURAL, STAND, BlackjackRules

# Either choice is legal in every state. To the core's learner, it is the action 2 × state + choice.
BOTH = 2 * np.arange(blackjack.HANDS * CARDS + 1, dtype=np.uint32)


class Explorer(NamedTuple):
    """How the agent chooses. It is greedy if both numbers are 0."""

    first: Indices  # [state]: its first action
    epsilon: float
    temperature: float  # above 0, softmax takes the place of ε


@compiled
def play_hand(
    agent: Learner, rules: BlackjackRules, how: Explorer, learning: bool, rng: Stream
) -> int:
    """Play a hand, and update Q after each choice if `learning`. Return LOSS, DRAW or WIN."""
    hand, shown = deal(rules, rules.after[EMPTY, draw(rng)], rng), draw(rng)
    natural = hand == NATURAL and rules.natural_wins
    state = hand * CARDS + shown
    action = choose(agent, how, state, rng)
    while action == HIT:
        hand, natural = deal(rules, hand, rng), False
        if hand == BUST:
            break
        next_state = hand * CARDS + shown
        next_action = choose(agent, how, next_state, rng)
        if learning:
            if agent.sarsa:
                next_q = agent.q[2 * next_state + next_action]
            else:
                next_q, _, _ = best_of(agent.q, agent.entry, how.first, next_state)
            learn_from_move(agent, 2 * state + action, 0.0, next_q)
        state, action = next_state, next_action
    result = LOSS if hand == BUST else showdown(rules, hand, shown, natural, rng)
    if learning:
        learn_from_move(agent, 2 * state + action, agent.rewards[result], 0.0)
    return result


@compiled
def choose(agent: Learner, how: Explorer, state: int, rng: Stream) -> int:
    if how.temperature == 0:
        action, _ = epsilon_greedy(agent.q, agent.entry, how.first, state, how.epsilon, rng)
        return STAND if action == 2 * state + STAND else HIT
    stand, hit = agent.q[2 * state + STAND], agent.q[2 * state + HIT]
    return HIT if random(rng) < softmax(stand, hit, how.temperature) else STAND


@compiled
def softmax(stand: float, hit: float, temperature: float) -> float:
    """The chance of hitting. Only e to a negative power is taken, and that can't overflow."""
    worse = math.exp(-abs(hit - stand) / temperature)
    return (1.0 if hit > stand else worse) / (1 + worse)


@compiled
def showdown(rules: BlackjackRules, hand: int, shown: int, natural: bool, rng: Stream) -> int:
    dealer = deal(rules, rules.after[EMPTY, shown], rng)
    dealer_natural = dealer == NATURAL
    while blackjack.dealer_hits(rules, dealer):
        dealer = deal(rules, dealer, rng)
    return blackjack.result_of(hand, dealer, natural, dealer_natural)


@compiled
def deal(rules: BlackjackRules, hand: int, rng: Stream) -> int:
    """The hand with one more card."""
    return int(rules.after[hand, draw(rng)])


@compiled
def draw(rng: Stream) -> int:
    """A card, less 1."""
    return min(int(random(rng) * 13), 9)
