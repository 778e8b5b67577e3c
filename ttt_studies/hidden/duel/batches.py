"""The rules applied to a whole array of games."""

import numpy as np

from ttt_core.support.arrays import Array, Flags, Floats
from ttt_core.support.compiled import compiled
from ttt_studies.hidden.duel import rules
from ttt_studies.hidden.duel.cards import Deck
from ttt_studies.hidden.duel.encoding import decode, describe, input_count, mark_legal
from ttt_studies.hidden.duel.rules import EMPTY, STATE, Record
from ttt_studies.hidden.games import Seen

NOTHING = -1  # in place of an action


def undealt(deck: Deck, piles: Array) -> Array:
    states = np.zeros(len(piles), STATE)
    states["pile"][..., : deck.size], states["minion"] = piles, EMPTY
    states["life"], states["mana"] = deck.life, deck.mana
    states["owed"] = deck.hand, deck.hand + deck.extra_cards
    return states


def stepped(deck: Deck, states: Array, actions: Array, *, drawers: int, skipping: bool) -> Array:
    """Act; then draw what is owed to the first `drawers` players, and stop if more is owed.

    With `skipping`, a turn ends by itself when nothing else can be done in it.
    """
    after = copied(states)
    _step(deck.packed, after, actions, drawers, skipping, np.empty(1, STATE))
    return after


def look(deck: Deck, states: Array) -> Seen:
    inputs = np.zeros((len(states), input_count(len(deck.cards), deck.lanes)), np.float32)
    seen = Seen(copied(states), inputs, np.zeros((len(states), deck.actions), bool))
    _look(deck.packed, *seen)
    return seen


def plays(deck: Deck, views: Array) -> Array:
    """[row, action]: the same action, numbered by its real lane and not by the mover's order."""
    table = np.zeros((len(views), deck.actions), np.int8)
    _plays(deck.packed, views, table)
    return table


def payoffs(states: Array) -> Floats:
    return np.asarray(np.sign(states["life"][:, 0] - states["life"][:, 1]), float)


def copied(states: Array) -> Array:
    """As plain bytes, which is much faster than field by field."""
    return states.view(np.uint8).copy().view(STATE)


@compiled
def _step(
    decks: Array, states: Array, actions: Array, drawers: int, skipping: bool, spare: Array
) -> None:
    deck = decks[0]
    for i in range(len(states)):
        state, action = states[i], actions[i]
        while True:
            if action > 0:
                spare[0] = state
                rules.hide_from(spare[0], state.turn % 2)
                card, lane = decode(deck, spare[0], action)
                rules.play_card(deck, state, card, lane)
            elif action == 0:
                rules.end_turn(deck, state)
            for player in range(drawers):
                while state.owed[player]:
                    rules.draw_card(state, player)
            waiting = state.over or state.owed[0] or state.owed[1]
            if waiting or not skipping or _has_choice(deck, state):
                break
            action = 0


@compiled
def _has_choice(deck: Record, state: Record) -> bool:
    for card in range(deck.kinds):
        for lane in range(deck.lanes):
            if rules.can_play(deck, state, card, lane):
                return True
    return False


@compiled
def _look(decks: Array, views: Array, inputs: Array, legal: Flags) -> None:
    for i in range(len(views)):
        rules.hide_from(views[i], views[i].turn % 2)
        describe(decks[0], views[i], inputs[i])
        mark_legal(decks[0], views[i], legal[i])


@compiled
def _plays(decks: Array, views: Array, table: Array) -> None:
    for i in range(len(views)):
        for action in range(1, table.shape[1]):
            card, lane = decode(decks[0], views[i], action)
            table[i, action] = 1 + card * decks[0].lanes + lane
