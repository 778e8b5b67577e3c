"""The duel as plain `HiddenRules`, from which a small deck's tree is built."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from math import comb, isqrt, prod

import numpy as np

from ttt_core.support.arrays import Array
from ttt_studies.hidden.duel.batches import NOTHING, look, payoffs, stepped, undealt
from ttt_studies.hidden.duel.cards import Deck
from ttt_studies.hidden.duel.rules import STATE, Record
from ttt_studies.hidden.rules import CHANCE, OVER
from ttt_studies.hidden.tree import MOST_HISTORIES, too_big

MOST_HANDS = isqrt(MOST_HISTORIES)  # as each player gets one


@dataclass(frozen=True)
class DuelRules:
    """A state is a record's bytes. Each card is left to chance until it is drawn."""

    deck: Deck
    advice = "Give it fewer cards, lanes or rounds, or judge its players by matches."

    @property
    def name(self) -> str:
        return self.deck.name

    @cached_property
    def actions(self) -> tuple[str, ...]:
        places = range(1, self.deck.lanes + 1)
        return ("end", *(f"{card.name} #{n}" for card in self.deck.cards for n in places))

    def start(self) -> bytes:
        return undealt(self.deck, np.tile(self.deck.unshuffled, (1, 2, 1))).tobytes()

    def turn(self, state: bytes) -> int:
        record = as_states(state)[0]
        if record["over"]:
            return OVER
        return CHANCE if any(record["owed"]) else int(record["turn"]) % 2

    def luck(self, state: bytes) -> dict[bytes, float]:
        """All the cards that one player is owed, in no order."""
        deck, record = self.deck, as_states(state)[0]
        player = int(record["owed"][0] == 0)
        top, owed = int(record["drawn"][player]), int(record["owed"][player])
        left = np.bincount(record["pile"][player, top : deck.size]).tolist()
        if len(hands := list(islice(_hands(left, owed), MOST_HANDS + 1))) > MOST_HANDS:
            raise too_big(self, "far more")
        states, cards = as_states(state * len(hands)), np.tile(np.arange(len(left)), 2)
        for pile, hand in zip(states["pile"][:, player], hands, strict=True):
            pile[top : deck.size] = cards.repeat([*hand, *np.subtract(left, hand)])
        nothing = np.full(len(hands), NOTHING)
        states = stepped(deck, states, nothing, drawers=player + 1, skipping=False)
        states = stepped(deck, states, nothing, drawers=0, skipping=True)
        ways = comb(deck.size - top, owed)
        chances = [prod(map(comb, left, hand)) / ways for hand in hands]
        return {each.tobytes(): chance for each, chance in zip(states, chances, strict=True)}

    def moves(self, state: bytes) -> dict[int, bytes]:
        legal = np.flatnonzero(look(self.deck, as_states(state)).legal)
        after = stepped(self.deck, as_states(state * len(legal)), legal, drawers=0, skipping=True)
        return {int(action): each.tobytes() for action, each in zip(legal, after, strict=True)}

    def payoff(self, state: bytes) -> float:
        return float(payoffs(as_states(state))[0])

    def knowledge(self, state: bytes) -> str:
        return set_name(as_states(state)[0])


def as_states(state: bytes) -> Array:
    return np.frombuffer(bytearray(state), STATE)


def set_name(view: Record) -> str:
    return f"{view['turn'] % 2}:{view['memory'][view['turn'] % 2]:016x}"


def _hands(copies: Sequence[int], size: int) -> Iterator[tuple[int, ...]]:
    """Each way to take so many cards, as the number of each kind."""
    if not copies:
        yield ()
        return
    for taken in range(max(0, size - sum(copies[1:])), min(size, copies[0]) + 1):
        for rest in _hands(copies[1:], size - taken):
            yield taken, *rest
