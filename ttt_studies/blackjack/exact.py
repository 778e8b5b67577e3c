"""Dynamic programming: the exact chances of any strategy, and the best one. No learner reads this.

A strategy is `hits[..., hand, dealer's card − 1]`, its chance of taking a card.
"""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from ttt_core.game.listing import LOSS
from ttt_core.support.arrays import Floats
from ttt_studies.blackjack import rules as blackjack
from ttt_studies.blackjack.rules import (
    BUST,
    CARDS,
    CHANCES,
    HANDS,
    HIT,
    NATURAL,
    STAND,
    BlackjackRules,
)

STAKES = np.array([-1.0, 0.0, 1.0])  # [LOSS, DRAW or WIN]: what a hand returns
UPWARDS = sorted(blackjack.PLAYABLE, key=blackjack.low_count)  # a card always leads to a later one


class StandChances(NamedTuple):
    """The chances of LOSS, DRAW and WIN for a player who stands."""

    usual: Floats  # [hand, card, result]
    natural: Floats  # [card, result]: on a two-card 21


def result_chances(rules: BlackjackRules, hits: Floats) -> Floats:
    """[..., LOSS, DRAW or WIN]: a strategy's chances before the deal."""
    stands, (usual, natural) = 1 - hits, standing(rules)
    ends = reach_chances(rules, hits) * stands
    chances = np.einsum("...hc,hcr->...r", ends, usual)
    dealt = first_hands(rules)[NATURAL] * CHANCES * stands[..., NATURAL, :]
    chances += np.einsum("...c,cr->...r", dealt, natural - usual[NATURAL])
    chances[..., LOSS] += 1 - ends.sum(axis=(-2, -1))  # all that never stand go bust
    return np.asarray(chances)


def reach_chances(rules: BlackjackRules, hits: Floats) -> Floats:
    """[..., hand, card]: the chance that a game has the player choose there."""
    reach = np.zeros(hits.shape) + first_hands(rules)[:, None] * CHANCES
    for hand in UPWARDS:
        moving = reach[..., hand, :] * hits[..., hand, :]
        for after, chance in zip(rules.after[hand], CHANCES, strict=True):
            if after != BUST:
                reach[..., after, :] += chance * moving
    return np.asarray(reach)


def best_q(rules: BlackjackRules, rewards: Floats = STAKES, discount: float = 1.0) -> Floats:
    """[hand, card, STAND or HIT]: each choice's value, if the best play follows.

    On a soft 21, standing is valued as for three cards or more.
    """
    q, value = np.zeros((HANDS, CARDS, 2)), np.zeros((HANDS, CARDS))
    value[BUST] = rewards[LOSS]
    for hand in reversed(UPWARDS):
        q[hand, :, STAND] = standing(rules).usual[hand] @ rewards
        q[hand, :, HIT] = CHANCES @ value[rules.after[hand]]
        value[hand] = discount * q[hand].max(axis=1)
    return q


def mistake_costs(rules: BlackjackRules, hits: Floats) -> Floats:
    """[hand, card]: what each choice costs a hand, on average. They add up to all that is lost."""
    q, (usual, natural) = best_q(rules), standing(rules)
    regret = q.max(axis=2) - hits * q[..., HIT] - (1 - hits) * q[..., STAND]
    costs = reach_chances(rules, hits) * regret
    bonus = (natural - usual[NATURAL]) @ STAKES
    costs[NATURAL] += first_hands(rules)[NATURAL] * CHANCES * hits[NATURAL] * bonus
    return np.asarray(costs)


def greedy(q: Floats) -> Floats:
    """The strategy that takes the better choice, and either one if they tie."""
    return np.asarray((1 + np.sign(q[..., HIT] - q[..., STAND])) / 2)


def first_hands(rules: BlackjackRules) -> Floats:
    """[hand]: the chance of being dealt it."""
    hands = rules.after[rules.after[blackjack.EMPTY]]
    return np.asarray(np.bincount(hands.ravel(), np.outer(CHANCES, CHANCES).ravel(), HANDS), float)


def standing(rules: BlackjackRules) -> StandChances:
    return _standing(rules.dealer_stands, rules.natural_wins)


@cache
def _standing(dealer_stands: int, natural_wins: bool) -> StandChances:
    rules = blackjack.rules_of(dealer_stands, natural_wins)
    ends = np.eye(HANDS)  # [the dealer's hand, the one that it will stop on]
    for hand in reversed(UPWARDS):
        if blackjack.dealer_hits(rules, hand):
            ends[hand] = CHANCES @ ends[rules.after[hand]]
    usual, natural = np.zeros((HANDS, CARDS, 3)), np.zeros((CARDS, 3))
    for shown, hidden in product(range(CARDS), repeat=2):
        dealt = rules.after[rules.after[blackjack.EMPTY, shown], hidden]
        for dealer in np.flatnonzero(ends[dealt]).tolist():
            chance = CHANCES[hidden] * ends[dealt, dealer]
            result = blackjack.result_of(NATURAL, dealer, natural_wins, bool(dealt == NATURAL))
            natural[shown, result] += chance
            for hand in blackjack.PLAYABLE:
                usual[hand, shown, blackjack.result_of(hand, dealer, False, False)] += chance
    return StandChances(usual, natural)
