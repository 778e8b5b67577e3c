"""The duel in numbers for a network: its inputs, and the numbered actions. Both come from a view.

Lanes are all alike, so they are presented in a standard order, the most urgent first. Action 0 ends
the turn, and action 1 + card × lanes + place plays a card in the lane that has that place.
Saved networks depend on all of this.
"""

import numpy as np

from ttt_core.support.arrays import Array, Flags
from ttt_core.support.compiled import compiled
from ttt_studies.hidden.duel.cards import MOST_LANES
from ttt_studies.hidden.duel.rules import EMPTY, UNKNOWN, Record, can_play, is_blocked, will_attack

GENERAL, PER_CARD, PER_MINION, PER_LANE = 12, 2, 9, 20  # inputs
TYPICAL = 4.0  # a minion's attack or health, by which they are scaled


@compiled
def lane_at(deck: Record, view: Record, place: int) -> int:
    for lane in range(deck.lanes):
        ahead = 0
        for other in range(deck.lanes):
            ahead += _urgency(view, other) > _urgency(view, lane)
        if ahead == place:
            return lane
    return 0


@compiled
def _urgency(view: Record, lane: int) -> int:
    """Lanes that are free for the mover come first; then by the enemy's attack, and by its own."""
    me = view.turn % 2
    free, theirs = view.minion[me, lane] == EMPTY, view.minion[1 - me, lane]
    threat = 0 if theirs == EMPTY else 1 if theirs == UNKNOWN else 2 + view.attack[1 - me, lane]
    rank = (8192 * free + threat) * 8192 - (0 if free else view.attack[me, lane])
    return int(rank * MOST_LANES - lane)


@compiled
def decode(deck: Record, view: Record, action: int) -> tuple[int, int]:
    """The card and the lane of an action other than 0."""
    card, place = (action - 1) // deck.lanes, (action - 1) % deck.lanes
    return card, lane_at(deck, view, place) if deck.needs_lane[card] else place


@compiled
def mark_legal(deck: Record, view: Record, legal: Flags) -> None:
    legal[0] = True
    for place in range(deck.lanes):
        lane = lane_at(deck, view, place)
        for card in range(deck.kinds):
            aim = lane if deck.needs_lane[card] else place
            legal[1 + card * deck.lanes + place] = can_play(deck, view, card, aim)


@compiled
def describe(deck: Record, view: Record, inputs: Array) -> None:
    """Fill in `inputs`, which starts as zeros. Most lie between 0 and 1."""
    me, foe = view.turn % 2, 1 - view.turn % 2
    inputs[0], inputs[1] = me, view.turn / (2 * deck.rounds)
    inputs[2], inputs[3] = view.mana / TYPICAL, min(view.turn // 2, deck.most_mana) / TYPICAL
    for side in range(2):
        player = (me + side) % 2
        life, coming = view.life[player], open_damage(deck, view, 1 - player)
        inputs[4 + 4 * side], inputs[5 + 4 * side] = life / deck.life, view.held[player] / TYPICAL
        inputs[6 + 4 * side] = max(0, 1 - max(0, life - coming) / (2 * TYPICAL))  # its danger
        inputs[7 + 4 * side] = coming >= life
    at = GENERAL
    for card in range(deck.kinds):
        inputs[at] = view.hand[me, card]
        inputs[at + 1] = view.gone[foe, card] / deck.copies[card] / 2
        at += PER_CARD
    for place in range(deck.lanes):
        lane = lane_at(deck, view, place)
        for side in range(2):
            _describe_minion(deck, view, (me + side) % 2, lane, inputs[at + side * PER_MINION :])
        if view.minion[me, lane] >= 0 and view.minion[foe, lane] >= 0:
            inputs[at + PER_LANE - 2] = view.attack[me, lane] >= view.health[foe, lane]
            inputs[at + PER_LANE - 1] = view.attack[foe, lane] >= view.health[me, lane]
        at += PER_LANE


@compiled
def open_damage(deck: Record, view: Record, player: int) -> int:
    """What a player's visible minions would deal to the other hero, as the lanes stand."""
    total = 0
    for lane in range(deck.lanes):
        total += lane_damage(deck, view, player, lane)
    return total


@compiled
def lane_damage(deck: Record, view: Record, player: int, lane: int) -> int:
    gets_through = will_attack(deck, view, player, lane) and not is_blocked(
        deck, view, player, lane
    )
    return int(view.attack[player, lane]) if gets_through else 0


@compiled
def _describe_minion(deck: Record, view: Record, owner: int, lane: int, inputs: Array) -> None:
    card = view.minion[owner, lane]
    inputs[0] = card != EMPTY
    inputs[1] = view.fresh[owner, lane] if owner == view.turn % 2 else card == UNKNOWN
    inputs[2], inputs[3] = view.attack[owner, lane] / TYPICAL, view.health[owner, lane] / TYPICAL
    if card >= 0:
        inputs[4 + deck.trait[card]] = 1


def input_count(kinds: int, lanes: int) -> int:
    return GENERAL + PER_CARD * kinds + PER_LANE * lanes


def leads(views: Array, life: int) -> Array:
    """The mover's lead in life, visible minions and cards, where a whole hero's life is 1."""
    minions = (views["attack"] + views["health"]) / 2 + TYPICAL * (
        views["minion"] == UNKNOWN
    ) * 0.75
    standing = views["life"] + minions.sum(axis=2) + 1.5 * views["held"]
    return np.asarray((standing[:, 0] - standing[:, 1]) * (1 - 2 * (views["turn"] % 2)) / life)
