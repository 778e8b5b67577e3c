"""Kuhn poker and Leduc poker, which are one game in two sizes.

Each player puts in one chip and gets one card. A round of betting follows, which player 0 opens.
In Leduc poker, a card is then turned up for a second round. A pair with it wins, or else the
higher card. To call when there is nothing to pay is to check, and a first raise is a bet.
"""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from ttt_studies.hidden.rules import CHANCE, OVER, one_hot

FOLD, CALL, RAISE = range(3)
RANKS = "JQK"
OPEN, SETTLED = ("", "c", "r", "cr", "rr", "crr"), ("cc", "rc", "crc", "rrc", "crrc")  # rounds
BETTING = (*product(OPEN), *product(SETTLED, OPEN))
SEEN_CARDS = tuple(product(RANKS, (*RANKS, "")))


class Hand(NamedTuple):
    cards: tuple[str, ...] = ()  # player 0's, player 1's, and the one on the table
    rounds: tuple[str, ...] = ("",)  # a letter for each action
    stakes: tuple[int, ...] = (1, 1)


@dataclass(frozen=True)
class Poker:
    name: str
    deck: tuple[str, ...]
    bets: tuple[int, ...]  # the size of a raise in each round
    most_raises: int  # in a round
    actions: tuple[str, ...] = ("fold", "call", "raise")
    advice = "Use fewer cards or raises."

    def start(self) -> Hand:
        return Hand()

    def turn(self, hand: Hand) -> int:
        betting = hand.rounds[-1]
        if len(hand.cards) <= len(hand.rounds):
            return CHANCE
        return OVER if betting.endswith("f") or _is_settled(betting) else len(betting) % 2

    def luck(self, hand: Hand) -> dict[Hand, float]:
        left = [card for card in self.deck if card not in hand.cards]
        return {hand._replace(cards=(*hand.cards, card)): 1 / len(left) for card in left}

    def moves(self, hand: Hand) -> dict[int, Hand]:
        raises = hand.rounds[-1].count("r")
        allowed = {FOLD: raises > 0, CALL: True, RAISE: raises < self.most_raises}
        return {action: self._after(hand, action) for action in allowed if allowed[action]}

    def payoff(self, hand: Hand) -> float:
        if hand.rounds[-1].endswith("f"):
            lead = -1 if len(hand.rounds[-1]) % 2 else 1
        else:
            first, second, *table = (RANKS.index(card[0]) for card in hand.cards)
            ours, theirs = (first in table, first), (second in table, second)
            lead = (ours > theirs) - (ours < theirs)
        return lead * min(hand.stakes)

    def knowledge(self, hand: Hand) -> str:
        """Such as "Ks rc Qh r": the own card, a round, the card on the table, the next round."""
        cards = (hand.cards[self.turn(hand)], *hand.cards[2:])
        return " ".join(map(" ".join, zip(cards, hand.rounds, strict=True))).strip()

    def features(self, hand: Hand) -> list[int]:
        """Suits are left out, as they never matter."""
        seat = self.turn(hand)
        own, table = hand.cards[seat][0], "".join(hand.cards[2:])[:1]
        ranks = [*one_hot(own, RANKS), *one_hot(table, RANKS), int(own == table)]
        return [seat, *ranks, *one_hot((own, table), SEEN_CARDS), *one_hot(hand.rounds, BETTING)]

    def _after(self, hand: Hand, action: int) -> Hand:
        *earlier, betting = hand.rounds
        stakes = list(hand.stakes)
        if action != FOLD:
            raised_by = self.bets[len(earlier)] if action == RAISE else 0
            stakes[len(betting) % 2] = max(stakes) + raised_by
        rounds = (*earlier, betting + self.actions[action][0])
        if _is_settled(rounds[-1]) and len(rounds) < len(self.bets):
            rounds = (*rounds, "")
        return Hand(hand.cards, rounds, tuple(stakes))


def _is_settled(betting: str) -> bool:
    return len(betting) > 1 and betting.endswith("c")


KUHN = Poker("kuhn", tuple(RANKS), bets=(1,), most_raises=1)
LEDUC = Poker("leduc", tuple(r + suit for r in RANKS for suit in "sh"), bets=(2, 4), most_raises=2)
