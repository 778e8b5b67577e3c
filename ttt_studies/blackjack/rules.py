"""Blackjack with an endless deck, in which the player hits or stands.

A hand is a number: its total if it is hard, BUST, or its total plus SOFT if an ace counts as 11.
A card is 1 (an ace) to 10. A state is a hand and the card that the dealer shows.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ttt_core.game.listing import DRAW, LOSS, WIN
from ttt_core.support.compiled import compiled
from ttt_core.support.errors import InputError
from ttt_core.support.rules import SWITCH, whole
from ttt_studies.blackjack.settings import DEALER_STANDS

STAND, HIT = 0, 1
EMPTY, BUST, SOFT = 0, 22, 12
HANDS, CARDS = 21 + SOFT + 1, 10
CHANCES = np.array([1, 1, 1, 1, 1, 1, 1, 1, 1, 4]) / 13  # [card − 1]: four ranks count 10
PLAYABLE = (*range(4, 22), *range(12 + SOFT, HANDS))  # the hands of two cards or more
NATURAL = 21 + SOFT  # if it has two cards
HARD_TOTAL, SOFT_TOTAL, CARD = whole(4, 21), whole(12, 21), whole(1, 10)


class BlackjackRules(NamedTuple):
    after: NDArray[np.int64]  # [hand, card − 1]
    dealer_stands: int
    natural_wins: bool


def rules_of(dealer_stands: int, natural_wins: bool) -> BlackjackRules:
    stands = DEALER_STANDS.check("dealer_stands", dealer_stands)
    return BlackjackRules(_after(), stands, SWITCH.check("natural_wins", natural_wins))


def place_of(total: int, dealer_card: int, soft: bool) -> tuple[int, int]:
    """The row and column of a situation, as people describe it."""
    if soft not in (False, True):  # Gymnasium gives 0 or 1
        raise InputError(f"soft must be true or false, not {soft!r}.")
    total = SOFT_TOTAL.check("A soft total", total) if soft else HARD_TOTAL.check("A total", total)
    card = CARD.check("The dealer's card, with an ace as 1,", dealer_card)
    return total + SOFT if soft else total, card - 1


def situations() -> list[tuple[int, int, bool]]:
    """Every total, dealer's card and softness at which the player can have a choice."""
    return [(total_of(hand), card, hand > BUST) for hand in PLAYABLE for card in range(1, 11)]


@compiled
def total_of(hand: int) -> int:
    return hand - SOFT if hand > BUST else hand


@compiled
def dealer_hits(rules: BlackjackRules, dealer: int) -> bool:
    return total_of(dealer) < rules.dealer_stands


@compiled
def result_of(hand: int, dealer: int, natural: bool, dealer_natural: bool) -> int:
    """LOSS, DRAW or WIN for the player. `natural` is for a two-card 21 that the rules favour."""
    if hand == BUST:
        return LOSS
    if dealer == BUST or total_of(hand) > total_of(dealer) or (natural and not dealer_natural):
        return WIN
    return DRAW if total_of(hand) == total_of(dealer) else LOSS


def low_count(hand: int) -> int:
    """The total with every ace as 1. Each card raises it, so no hand can come back."""
    return hand - SOFT - 10 if hand > BUST else hand


@cache
def _after() -> NDArray[np.int64]:
    after = np.full((HANDS, CARDS), BUST, np.int64)
    for hand in (hand for hand in range(HANDS) if hand != BUST):
        for card in range(1, CARDS + 1):
            low, has_ace = low_count(hand) + card, hand > BUST or card == 1
            after[hand, card - 1] = low + 10 + SOFT if has_ace and low <= 11 else min(low, BUST)
    return after
