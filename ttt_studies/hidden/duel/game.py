"""The duel as a `Game` for learners, and as plain `Rules` for a small deck's tree."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from ttt_core.compiled import compiled
from ttt_core.errors import InputError
from ttt_core.game.positions import Flags, Floats
from ttt_core.learning.hidden_settings import DuelSettings
from ttt_core.neural.mlp import Array
from ttt_studies.hidden.duel import encoding
from ttt_studies.hidden.duel.cards import Deck
from ttt_studies.hidden.duel.encoding import decode, describe, mark_legal
from ttt_studies.hidden.duel.rules import (
    EMPTY,
    STATE,
    Record,
    can_play,
    draw_card,
    end_turn,
    hide_from,
    play_card,
)
from ttt_studies.hidden.games import Game, Seen
from ttt_studies.hidden.rules import CHANCE, OVER
from ttt_studies.hidden.tree import build

NOTHING = -1  # in place of an action


class Duel(Game):
    """A deal fixes the order of both piles, so no later step needs luck."""

    Settings = DuelSettings

    def __init__(self, deck: Deck) -> None:
        super().__init__(DuelRules(deck))
        self.deck = deck

    @cached_property
    def identity(self) -> str:
        """It depends on the numbers alone, and not on the names."""
        return f"duel-{hashlib.sha256(self.deck.packed.tobytes()).hexdigest()[:12]}"

    @property
    def inputs(self) -> int:
        return encoding.input_count(len(self.deck.cards), self.deck.lanes)

    def deal(self, count: int, rng: np.random.Generator) -> Array:
        return self.begin(self.shuffle(count, rng))

    def shuffle(self, count: int, rng: np.random.Generator) -> Array:
        """[game, seat, place]"""
        return rng.permuted(np.tile(self.deck.unshuffled, (count, 2, 1)), axis=2)

    def begin(self, piles: Array, *, skipping: bool = True) -> Array:
        return self.act(_undealt(self.deck, piles), np.full(len(piles), NOTHING), skipping=skipping)

    def turns(self, states: Array) -> Array:
        return np.where(states["over"], OVER, states["turn"] % 2)

    def look(self, states: Array) -> Seen:
        inputs = np.zeros((len(states), self.inputs), np.float32)
        seen = Seen(copied(states), inputs, np.zeros((len(states), len(self.actions)), bool))
        _look(self.deck.packed, *seen)
        return seen

    def step(self, states: Array, actions: Array, rng: np.random.Generator) -> Array:
        return self.act(states, actions)

    def act(self, states: Array, actions: Array, *, skipping: bool = True) -> Array:
        """With `skipping`, a turn ends by itself when nothing else can be done in it."""
        return _stepped(self.deck, states, actions, drawing=True, skipping=skipping)

    def payoffs(self, states: Array) -> Floats:
        return np.asarray(np.sign(states["life"][:, 0] - states["life"][:, 1]), float)

    def leads(self, views: Array) -> Floats:
        return encoding.leads(views, self.deck.life)

    def every_set(self) -> Seen:
        return _every_set(self.deck)

    def sets_of(self, views: Array) -> Array:
        sets = self.tree.sets
        return np.array([sets[_knowledge(view)] for view in views], int)


def checked_duel(game: object) -> Duel:
    if not isinstance(game, Duel):
        raise InputError(f'Give a duel, such as hidden.load("standard"), not {game!r:.60}.')
    return game


@dataclass(frozen=True)
class DuelRules:
    """A state is a record's bytes. Each card is left to chance until it is drawn."""

    deck: Deck

    @property
    def name(self) -> str:
        return self.deck.name

    @cached_property
    def actions(self) -> tuple[str, ...]:
        places = range(1, self.deck.lanes + 1)
        return ("end", *(f"{card.name} #{n}" for card in self.deck.cards for n in places))

    def start(self) -> bytes:
        return _undealt(self.deck, np.tile(self.deck.unshuffled, (1, 2, 1))).tobytes()

    def turn(self, state: bytes) -> int:
        record = _array(state)[0]
        return (
            OVER if record["over"] else CHANCE if any(record["owed"]) else int(record["turn"]) % 2
        )

    def luck(self, state: bytes) -> dict[bytes, float]:
        """All the cards that one player is owed. Their order is forgotten, to save histories."""
        player = int(_array(state)["owed"][0, 0] == 0)
        outcomes = {state: 1.0}
        for _ in range(_array(state)["owed"][0, player]):
            merged: dict[bytes, float] = {}
            for before, chance in outcomes.items():
                for after, share in self._draws(before, player).items():
                    merged[after] = merged.get(after, 0) + chance * share
            outcomes = merged
        return outcomes

    def moves(self, state: bytes) -> dict[int, bytes]:
        legal = np.flatnonzero(Duel(self.deck).look(_array(state)).legal)
        after = _stepped(self.deck, _array(state * len(legal)), legal, drawing=False, skipping=True)
        return {int(action): each.tobytes() for action, each in zip(legal, after, strict=True)}

    def payoff(self, state: bytes) -> float:
        first, second = _array(state)["life"][0].tolist()
        return float((first > second) - (first < second))

    def knowledge(self, state: bytes) -> str:
        return _knowledge(_array(state)[0])

    def _draws(self, state: bytes, player: int) -> dict[bytes, float]:
        top = _array(state)["drawn"][0, player]
        left = _array(state)["pile"][0, player, top : self.deck.size].tolist()
        outcomes = {}
        for card, copies in Counter(left).items():
            after, rest = _array(state), left.copy()
            rest.remove(card)
            after["pile"][0, player, top : self.deck.size] = [card, *rest]
            _draw_one(after, player)
            after["pile"][0, player, top] = 0
            if not after["owed"].any():
                after = _stepped(
                    self.deck, after, np.array([NOTHING]), drawing=False, skipping=True
                )
            outcomes[after.tobytes()] = copies / len(left)
        return outcomes


def copied(states: Array) -> Array:
    """As plain bytes, which is much faster than field by field."""
    return states.view(np.uint8).copy().view(STATE)


def _array(state: bytes) -> Array:
    return np.frombuffer(bytearray(state), STATE)


def _knowledge(view: Record) -> str:
    return f"{view['turn'] % 2}:{view['memory'][view['turn'] % 2]:016x}"


def _undealt(deck: Deck, piles: Array) -> Array:
    states = np.zeros(len(piles), STATE)
    states["pile"][..., : deck.size], states["minion"] = piles, EMPTY
    states["life"], states["mana"] = deck.life, deck.mana
    states["owed"] = deck.hand, deck.hand + deck.extra_cards
    return states


@lru_cache(maxsize=2)
def _every_set(deck: Deck) -> Seen:
    return Duel(deck).look(_array(b"".join(build(DuelRules(deck)).examples)))


def _stepped(deck: Deck, states: Array, actions: Array, *, drawing: bool, skipping: bool) -> Array:
    after = copied(states)
    _step(deck.packed, after, actions, drawing, skipping, np.empty(1, STATE))
    return after


@compiled
def _step(
    decks: Array, states: Array, actions: Array, drawing: bool, skipping: bool, spare: Array
) -> None:
    deck = decks[0]
    for i in range(len(states)):
        state, action = states[i], actions[i]
        while True:
            if action > 0:
                spare[0] = state
                hide_from(spare[0], state.turn % 2)
                card, lane = decode(deck, spare[0], action)
                play_card(deck, state, card, lane)
            elif action == 0:
                end_turn(deck, state)
            for player in range(2):
                while drawing and state.owed[player]:
                    draw_card(state, player)
            waiting = state.over or state.owed[0] or state.owed[1]
            if waiting or not skipping or _has_choice(deck, state):
                break
            action = 0


@compiled
def _has_choice(deck: Record, state: Record) -> bool:
    for card in range(deck.kinds):
        for lane in range(deck.lanes):
            if can_play(deck, state, card, lane):
                return True
    return False


@compiled
def _draw_one(states: Array, player: int) -> None:
    draw_card(states[0], player)


@compiled
def _look(decks: Array, views: Array, inputs: Array, legal: Flags) -> None:
    for i in range(len(views)):
        hide_from(views[i], views[i].turn % 2)
        describe(decks[0], views[i], inputs[i])
        mark_legal(decks[0], views[i], legal[i])
