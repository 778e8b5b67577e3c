"""The rules of the duel, on one record of numbers. docs/duel.md has them in words.

Cards go by their number in the deck's list. Every play uses up a card and the rounds are counted,
so every game ends.
"""

from typing import Any

import numpy as np

from ttt_core.support.compiled import compiled
from ttt_core.support.streams import scramble
from ttt_studies.hidden.duel import cards
from ttt_studies.hidden.duel.cards import MOST_CARDS, MOST_KINDS, MOST_LANES

Record = Any  # one entry of an array of STATE, or of cards.DECK
EMPTY, UNKNOWN, END = -1, -2, -1  # in a lane: no minion, or one face down; in place of a card
STATE = np.dtype(
    [
        ("memory", np.uint64, 2),  # [player]: a hash of all that the player has seen so far
        ("turn", np.int16),  # from 0; player 0 has the even ones
        ("over", np.int16),
        ("mana", np.int16),  # that the player to move has left
        ("life", np.int16, 2),
        ("attack", np.int16, (2, MOST_LANES)),
        ("health", np.int16, (2, MOST_LANES)),
        ("minion", np.int8, (2, MOST_LANES)),
        ("face_down", np.int8, (2, MOST_LANES)),
        ("fresh", np.int8, (2, MOST_LANES)),  # it arrived in this turn
        ("pile", np.int8, (2, MOST_CARDS)),  # in the order of drawing
        ("drawn", np.int8, 2),
        ("owed", np.int8, 2),  # cards to draw before anything else happens
        ("held", np.int8, 2),  # cards in hand
        ("hand", np.int8, (2, MOST_KINDS)),  # copies of each card
        ("gone", np.int8, (2, MOST_KINDS)),  # the same for the discards, which lie face up
    ]
)


@compiled
def draw_card(state: Record, player: int) -> None:
    card = state.pile[player, state.drawn[player]]
    state.hand[player, card] += 1
    state.held[player] += 1
    state.drawn[player] += 1
    state.owed[player] -= 1
    state.memory[player] += scramble(np.uint64(card + 1))  # added, as the order is of no use


@compiled
def can_play(deck: Record, state: Record, card: int, lane: int) -> bool:
    """It needs only what the mover can see. A spell that needs no lane is played in lane 0."""
    me = state.turn % 2
    kind, effect = deck.kind[card], deck.trait[card]
    if state.hand[me, card] == 0 or deck.cost[card] > state.mana:
        return False
    if kind == cards.MINION:
        for earlier in range(lane):  # lanes are all alike, so only the first empty one is on offer
            if _is_empty(state, earlier) and _is_empty(state, lane):
                return False
        return bool(state.minion[me, lane] == EMPTY)
    if kind == cards.SACRIFICE and state.minion[me, lane] == EMPTY:
        return False
    if effect == cards.DAMAGE:
        return bool(state.minion[1 - me, lane] != EMPTY)
    if kind == cards.SPELL and lane > 0:
        return False
    if effect == cards.SWEEP:
        return minions(deck, state, 1 - me) > 0
    return bool(effect != cards.RALLY or minions(deck, state, me) > (kind == cards.SACRIFICE))


@compiled
def play_card(deck: Record, state: Record, card: int, lane: int) -> None:
    me = state.turn % 2
    state.hand[me, card] -= 1
    state.held[me] -= 1
    state.mana -= deck.cost[card]
    _tell(state, me, card, lane)
    _tell(state, 1 - me, UNKNOWN if deck.kind[card] == cards.MINION else card, lane)
    if deck.kind[card] == cards.MINION:
        state.minion[me, lane], state.face_down[me, lane], state.fresh[me, lane] = card, 1, 1
        state.attack[me, lane], state.health[me, lane] = deck.attack[card], deck.health[card]
        return
    state.gone[me, card] += 1
    amount = state.attack[me, lane] if deck.amount[card] == cards.ITS_ATTACK else deck.amount[card]
    if deck.kind[card] == cards.SACRIFICE:
        _change(state, me, lane, 0, -state.health[me, lane])
    _take_effect(deck, state, deck.trait[card], min(amount, cards.MOST_AMOUNT), lane)
    state.over = state.life[1 - me] <= 0


@compiled
def end_turn(deck: Record, state: Record) -> None:
    """The mover's minions attack, each in its lane. Then the other player's turn begins."""
    me, foe = state.turn % 2, 1 - state.turn % 2
    _tell(state, me, END, 0)
    _tell(state, foe, END, 0)
    for lane in range(deck.lanes):
        if will_attack(deck, state, me, lane):
            trait, blow = deck.trait[state.minion[me, lane]], state.attack[me, lane]
            blocked = is_blocked(deck, state, me, lane)
            back = state.attack[foe, lane] if blocked and trait != cards.ARCHER else 0
            _change(state, me, lane, 0, -back)
            if blocked:
                _change(state, foe, lane, 0, -blow)
            else:
                state.life[foe] -= blow
        state.fresh[me, lane] = 0
    state.over = state.life[foe] <= 0 or state.turn + 1 == 2 * deck.rounds
    if not state.over:
        state.turn += 1
        state.mana = min(deck.mana + state.turn // 2, deck.most_mana)
        _owe(deck, state, foe, 1)


@compiled
def will_attack(deck: Record, state: Record, player: int, lane: int) -> bool:
    card = state.minion[player, lane]
    if card < 0 or deck.trait[card] == cards.GUARD:
        return False
    return bool(deck.trait[card] == cards.RAIDER or not state.fresh[player, lane])


@compiled
def is_blocked(deck: Record, state: Record, player: int, lane: int) -> bool:
    """Whether this minion's attack would meet another minion, and not the hero."""
    flies = deck.trait[state.minion[player, lane]] == cards.FLYER
    return bool(state.minion[1 - player, lane] != EMPTY and not flies)


@compiled
def minions(deck: Record, state: Record, player: int) -> int:
    count = 0
    for lane in range(deck.lanes):
        count += state.minion[player, lane] != EMPTY
    return count


@compiled
def hide_from(state: Record, viewer: int) -> None:
    """Turn a copy of the state into a *view*, by blanking all that this player can't know."""
    foe = 1 - viewer
    state.memory[foe] = 0
    if state.turn % 2 != viewer:
        state.mana = 0  # what is left would tell what a minion cost
    for place in range(MOST_CARDS):
        state.pile[0, place] = state.pile[1, place] = 0
    for card in range(MOST_KINDS):
        state.hand[foe, card] = 0
    for lane in range(MOST_LANES):
        if state.face_down[foe, lane]:
            state.minion[foe, lane], state.attack[foe, lane] = UNKNOWN, 0
            state.health[foe, lane] = 0


@compiled
def _take_effect(deck: Record, state: Record, effect: int, amount: int, aim: int) -> None:
    me, foe = state.turn % 2, 1 - state.turn % 2
    if effect in (cards.DAMAGE, cards.SWEEP, cards.RALLY):
        for lane in range(deck.lanes):
            if effect == cards.RALLY:
                _change(state, me, lane, amount, amount)
            elif effect == cards.SWEEP or lane == aim:
                _change(state, foe, lane, 0, -amount)
    elif effect == cards.BURN:
        state.life[foe] -= amount
    elif effect == cards.HEAL:
        state.life[me] = min(state.life[me] + amount, deck.life)
    elif effect == cards.DRAW:
        _owe(deck, state, me, amount)
    else:
        state.mana += amount


@compiled
def _change(state: Record, owner: int, lane: int, attack: int, health: int) -> None:
    """Whatever touches a minion turns it face up. Without health, it is discarded."""
    card = state.minion[owner, lane]
    if card == EMPTY:
        return
    if state.face_down[owner, lane]:
        state.face_down[owner, lane] = 0
        _tell(state, 1 - owner, card, MOST_LANES + lane)
    state.attack[owner, lane] += attack
    state.health[owner, lane] += health
    if state.health[owner, lane] <= 0:
        state.gone[owner, card] += 1
        state.minion[owner, lane] = EMPTY
        state.attack[owner, lane] = state.health[owner, lane] = state.fresh[owner, lane] = 0


@compiled
def _owe(deck: Record, state: Record, player: int, number: int) -> None:
    state.owed[player] = min(number, deck.size - state.drawn[player])


@compiled
def _tell(state: Record, player: int, card: int, where: int) -> None:
    event = np.uint64(16 * (card + 3) + where)
    state.memory[player] = scramble(state.memory[player] + event)


@compiled
def _is_empty(state: Record, lane: int) -> bool:
    return bool(state.minion[0, lane] == EMPTY and state.minion[1, lane] == EMPTY)
