"""The duel as learners and the judge meet it."""

import hashlib
import json
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ttt_core.support.arrays import Array, Floats
from ttt_core.support.errors import InputError
from ttt_studies.hidden.duel import batches, encoding
from ttt_studies.hidden.duel.batches import NOTHING
from ttt_studies.hidden.duel.card_text import card_text
from ttt_studies.hidden.duel.cards import DECK_KEYS, Deck
from ttt_studies.hidden.duel.histories import DuelRules, as_states, set_name
from ttt_studies.hidden.duel.situation import Situation, situation
from ttt_studies.hidden.games import HiddenGame, Seen
from ttt_studies.hidden.rules import OVER
from ttt_studies.hidden.settings import DuelSettings, TinyDuelSettings
from ttt_studies.hidden.tree import build

TINY_DECK = 8  # cards, at most


class Duel(HiddenGame):
    """A deal fixes the order of both piles, so no later step needs luck."""

    def __init__(self, deck: Deck) -> None:
        super().__init__(DuelRules(deck))
        self.deck = deck
        self.Settings = TinyDuelSettings if deck.size <= TINY_DECK else DuelSettings

    @cached_property
    def identity(self) -> str:
        """It depends on the numbers alone, and not on the names. Saved files hold it."""
        numbers = [getattr(self.deck, key) for key in DECK_KEYS]
        text = json.dumps([numbers, *(card.numbers for card in self.deck.cards)])
        return f"duel-{hashlib.sha256(text.encode()).hexdigest()[:12]}"

    @property
    def stamp(self) -> dict[str, Any]:
        """With the deck itself, so that a saved file outlives an edit of the cards."""
        return super().stamp | {"cards": card_text(self.deck)}

    @property
    def inputs(self) -> int:
        return encoding.input_count(len(self.deck.cards), self.deck.lanes)

    def deal(self, count: int, rng: np.random.Generator) -> Array:
        return self.begin(self.shuffle(count, rng))

    def shuffle(self, count: int, rng: np.random.Generator) -> Array:
        """[game, seat, place]"""
        return rng.permuted(np.tile(self.deck.unshuffled, (count, 2, 1)), axis=2)

    def begin(self, piles: Array, *, skipping: bool = True) -> Array:
        states = batches.undealt(self.deck, piles)
        return self.act(states, np.full(len(piles), NOTHING), skipping=skipping)

    def turns(self, states: Array) -> Array:
        return np.where(states["over"], OVER, states["turn"] % 2)

    def look(self, states: Array) -> Seen:
        return batches.look(self.deck, states)

    def step(self, states: Array, actions: Array, rng: np.random.Generator) -> Array:
        return self.act(states, actions)

    def act(self, states: Array, actions: Array, *, skipping: bool = True) -> Array:
        return batches.stepped(self.deck, states, actions, drawers=2, skipping=skipping)

    def payoffs(self, states: Array) -> Floats:
        return batches.payoffs(states)

    def leads(self, views: Array) -> Floats:
        return encoding.leads(views, self.deck.life)

    def every_set(self) -> Seen:
        return _every_set(self.deck)

    def sets_of(self, views: Array) -> Array:
        sets = self.tree.sets
        return np.array([sets[set_name(view)] for view in views], int)

    def in_plain(self, views: Array) -> list[Situation]:
        return [situation(self.deck, view) for view in views]


def checked_duel(game: object) -> Duel:
    if not isinstance(game, Duel):
        raise InputError(f'Give a duel, such as hidden.load("standard"), not {game!r:.60}.')
    return game


@lru_cache(maxsize=2)
def _every_set(deck: Deck) -> Seen:
    return batches.look(deck, as_states(b"".join(build(DuelRules(deck)).examples)))
