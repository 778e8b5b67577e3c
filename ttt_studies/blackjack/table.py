"""People and computers at a table, hand after hand. The widget only shows this."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ttt_core.support.errors import InputError
from ttt_core.support.rules import one_of
from ttt_studies.blackjack.exact import STAKES, best_q, standing
from ttt_studies.blackjack.judge import hit_chances
from ttt_studies.blackjack.policy import Strategy
from ttt_studies.blackjack.rules import BUST, EMPTY, NATURAL, BlackjackRules, dealer_hits, result_of

PERSON, RANDOM, LEARNED = PLAYERS = ("a person", "the random computer", "the learned strategy")
RANKS = ("A", *map(str, range(2, 11)), "J", "Q", "K")
SUITS = ("spades", "hearts", "diamonds", "clubs")


class PlayingCard(NamedTuple):
    rank: int  # 0 is the ace
    suit: int

    @property
    def column(self) -> int:
        """Its value, less 1."""
        return min(self.rank, 9)


@dataclass
class Seat:
    player: str
    cards: list[PlayingCard] = field(default_factory=list)
    result: int | None = None  # of this hand: LOSS, DRAW or WIN
    counts: Counter[int] = field(default_factory=Counter)  # by result


class BlackjackTable:
    def __init__(
        self, rules: BlackjackRules, policy: Strategy, rng: np.random.Generator | None = None
    ) -> None:
        self.rules, self.policy = rules, policy
        self._rng = rng or np.random.default_rng()  # unseeded: no two evenings should be alike
        self.sit([PERSON, LEARNED])

    # What a person can do

    def sit(self, players: Sequence[str]) -> None:
        """Clear the table and all the counters."""
        if len(players) not in (1, 2):
            raise InputError(f"The table has one or two seats, not {len(players)}.")
        self.seats = [Seat(one_of(*PLAYERS).check("A seat", player)) for player in players]
        self.dealer: list[PlayingCard] = []
        self.turn: Seat | None = None  # None between hands

    def use(self, policy: Strategy) -> None:
        """A strategy that chooses otherwise is another player, so the counters start again."""
        if not np.array_equal(hit_chances(policy), hit_chances(self.policy)):
            self.sit([seat.player for seat in self.seats])
        self.policy = policy

    def deal(self) -> None:
        if self.turn:
            raise InputError("This hand isn't over. Hit or stand first.")
        for seat in self.seats:
            seat.cards, seat.result = [self._draw(), self._draw()], None
        self.dealer = [self._draw(), self._draw()]
        self._go_on(0)

    def hit(self) -> None:
        seat = self._person()
        seat.cards.append(self._draw())
        if self.hand_of(seat.cards) == BUST:
            self.stand()

    def stand(self) -> None:
        seat = self._person()
        self._go_on(next(n for n, each in enumerate(self.seats, 1) if each is seat))

    # What a person sees

    def hand_of(self, cards: Sequence[PlayingCard]) -> int:
        hand = EMPTY
        for card in cards:
            hand = int(self.rules.after[hand, card.column])
        return hand

    @property
    def hint(self) -> tuple[float, float] | None:
        """The exact return of standing and of hitting, if the best play follows."""
        if not self.turn:
            return None
        shown = self.dealer[0].column
        stand, hit = best_q(self.rules)[self.hand_of(self.turn.cards), shown]
        if self._is_natural(self.turn.cards):
            stand = standing(self.rules).natural[shown] @ STAKES
        return float(stand), float(hit)

    def _go_on(self, first: int) -> None:
        """Let the computers play until a person has to choose, or the hand is over."""
        hits, shown = hit_chances(self.policy), self.dealer[0].column
        for seat in self.seats[first:]:
            if seat.player == PERSON:
                self.turn = seat
                return
            while (hand := self.hand_of(seat.cards)) != BUST and self._rng.random() < (
                hits[hand, shown] if seat.player == LEARNED else 0.5
            ):
                seat.cards.append(self._draw())
        self.turn = None
        contested = any(self.hand_of(seat.cards) != BUST for seat in self.seats)
        while contested and dealer_hits(self.rules, self.hand_of(self.dealer)):
            self.dealer.append(self._draw())
        for seat in self.seats:
            natural = self.rules.natural_wins and self._is_natural(seat.cards)
            hands = self.hand_of(seat.cards), self.hand_of(self.dealer)
            seat.result = result_of(*hands, natural, self._is_natural(self.dealer))
            seat.counts[seat.result] += 1

    def _is_natural(self, cards: Sequence[PlayingCard]) -> bool:
        return len(cards) == 2 and self.hand_of(cards) == NATURAL

    def _person(self) -> Seat:
        if not self.turn:
            raise InputError("No hand is being played. Deal first.")
        return self.turn

    def _draw(self) -> PlayingCard:
        return PlayingCard(*divmod(int(self._rng.integers(52)), 4))
