"""Cards and decks, and what each of their keys may be."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ttt_core.support.arrays import Array
from ttt_core.support.rules import Rule, one_of, whole

MOST_KINDS, MOST_CARDS, MOST_LANES = 24, 40, 4  # in one deck

KINDS = ("minion", "spell", "sacrifice")
MINION, SPELL, SACRIFICE = range(3)
CLASSES = {
    "soldier": "fights in the usual way",
    "raider": "attacks in the turn that it arrives",
    "archer": "takes no blow back when it attacks",
    "flyer": "attacks the hero, over any minion",
    "guard": "never attacks, but strikes back",
}
SOLDIER, RAIDER, ARCHER, FLYER, GUARD = range(5)
EFFECTS = {
    "damage": "deal {} to one opposing minion",
    "sweep": "deal {} to every opposing minion",
    "burn": "deal {} to the other hero",
    "heal": "restore {} life to your hero",
    "rally": "add {} to your minions' attack and health",
    "draw": "draw {} from your pile",
    "mana": "add {} to your mana for this turn",
}
DAMAGE, SWEEP, BURN, HEAL, RALLY, DRAW, MANA = range(7)
MOST_AMOUNT = 99  # that an effect takes from an attack, so that rallies can't overflow
ITS_ATTACK = -1  # as an amount: the attack of the minion that is given up

_AMOUNT = whole(1, 20)
_OR_ATTACK = Rule(
    f'{_AMOUNT.allowed}, or "attack"',
    lambda v: _AMOUNT.accepts(v) or one_of("attack").accepts(v),
    lambda v: ITS_ATTACK if isinstance(v, str) else int(v),
)
_ANY_CARD = {"kind": one_of(*KINDS), "cost": whole(0, 20)}
CARD_KEYS = {
    "minion": _ANY_CARD | {"class": one_of(*CLASSES), "attack": whole(0, 20), "health": _AMOUNT},
    "spell": _ANY_CARD | {"effect": one_of(*EFFECTS), "amount": _AMOUNT},
    "sacrifice": _ANY_CARD | {"effect": one_of(*EFFECTS), "amount": _OR_ATTACK},
}
DECK_KEYS = {
    "life": whole(1, 99),
    "lanes": whole(1, MOST_LANES),
    "hand": whole(0, 10),
    "extra_cards": whole(0, 10),
    "mana": whole(0, 20),
    "most_mana": whole(0, 20),
    "rounds": whole(1, 50),
}

# A deck for compiled code: the deck's keys, and the cards' keys as a column each.
_COLUMNS = ("kind", "cost", "trait", "attack", "health", "amount", "copies", "needs_lane")
DECK = np.dtype(
    [(key, np.int16) for key in (*DECK_KEYS, "kinds", "size")]
    + [(key, np.int16, MOST_KINDS) for key in _COLUMNS]
)


@dataclass(frozen=True)
class Card:
    name: str
    kind: int
    cost: int
    trait: int  # a minion's class, or else the effect
    attack: int = 0
    health: int = 0
    amount: int = 0
    copies: int = 0

    @property
    def numbers(self) -> tuple[int, ...]:
        """All but its name. A deck's cards are numbered in the order of these."""
        return self.kind, self.cost, self.trait, self.attack, self.health, self.amount, self.copies

    @property
    def needs_lane(self) -> bool:
        return self.kind != SPELL or self.trait == DAMAGE

    @property
    def label(self) -> str:
        return list(CLASSES)[self.trait] if self.kind == MINION else KINDS[self.kind]

    @property
    def text(self) -> str:
        """What it does, without a full stop."""
        if self.kind == MINION:
            return list(CLASSES.values())[self.trait]
        effect = list(EFFECTS.values())[self.trait]
        effect = effect.format("its attack" if self.amount == ITS_ATTACK else self.amount)
        if self.kind == SPELL:
            return effect
        return f"give up a minion to {effect.replace('one opposing minion', 'the one opposite')}"


@dataclass(frozen=True)
class Deck:
    name: str
    cards: tuple[Card, ...]  # each kind once, in a fixed order whatever the file's
    life: int
    lanes: int
    hand: int
    extra_cards: int  # for the second player
    mana: int
    most_mana: int
    rounds: int

    @property
    def size(self) -> int:
        return sum(card.copies for card in self.cards)

    @property
    def last_mana(self) -> int:
        """In the last round, which may come before `most_mana` is reached."""
        return min(self.most_mana, self.mana + self.rounds - 1)

    @property
    def actions(self) -> int:
        return 1 + len(self.cards) * self.lanes

    def names(self, copies: Array) -> tuple[str, ...]:
        """The cards, given the number of each."""
        return tuple(c.name for c, n in zip(self.cards, copies, strict=False) for _ in range(n))

    @property
    def unshuffled(self) -> Array:
        """A pile, as the cards' numbers."""
        copies = [card.copies for card in self.cards]
        return np.repeat(np.arange(len(copies), dtype=np.int8), copies)

    @cached_property
    def packed(self) -> Array:
        """An array of one record."""
        packed = np.zeros(1, DECK)
        packed["kinds"], packed["size"] = len(self.cards), self.size
        for key in DECK_KEYS:
            packed[key] = getattr(self, key)
        for key in _COLUMNS:
            packed[key][0, : len(self.cards)] = [getattr(card, key) for card in self.cards]
        return packed
