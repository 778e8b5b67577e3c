"""The rule-based agent: sound habits, in a fixed order. It sees what a network sees."""

import numpy as np

from ttt_core.support.arrays import Array, Flags
from ttt_core.support.compiled import compiled
from ttt_studies.hidden.duel import cards
from ttt_studies.hidden.duel.cards import FLYER, GUARD, ITS_ATTACK, MINION, RAIDER, SACRIFICE
from ttt_studies.hidden.duel.encoding import decode, lane_damage, open_damage
from ttt_studies.hidden.duel.game import Duel, checked_duel
from ttt_studies.hidden.duel.rules import EMPTY, Record, is_blocked, minions, will_attack
from ttt_studies.hidden.games import HiddenGame, Seen
from ttt_studies.hidden.policies import Policy

# The habits, the most pressing first. Ending the turn is worth 0.
FINISH, REMOVE, SUMMON, SUPPORT, NEVER = 4000, 3000, 2000, 1000, -1
WEAK = 3  # a minion with no more attack and health than this, together, may be given up


class RuleBased(Policy):
    game: Duel
    kind = "rule-based"

    def chances(self, seen: Seen) -> Array:
        chances = np.zeros(seen.legal.shape, np.float32)
        _choose(self.game.deck.packed, seen.views, seen.legal, chances)
        return chances


def rule_based(game: HiddenGame) -> Policy:
    """A player of the duel who follows a few fixed rules."""
    return RuleBased(checked_duel(game))


@compiled
def _choose(decks: Array, views: Array, legal: Flags, chances: Array) -> None:
    for i in range(len(views)):
        best, most = 0, 0
        for action in range(1, legal.shape[1]):
            if legal[i, action]:
                card, lane = decode(decks[0], views[i], action)
                worth = _worth(decks[0], views[i], card, lane)
                if worth > most:
                    best, most = action, worth
        chances[i, best] = 1


@compiled
def _worth(deck: Record, view: Record, card: int, lane: int) -> int:
    me, foe = view.turn % 2, 1 - view.turn % 2
    effect = deck.trait[card]
    amount = view.attack[me, lane] if deck.amount[card] == ITS_ATTACK else deck.amount[card]
    given_up = view.attack[me, lane] + view.health[me, lane] if deck.kind[card] == SACRIFICE else 0
    attack, extra = open_damage(deck, view, me), _extra_damage(deck, view, card, lane, amount)
    if attack >= view.life[foe]:
        return NEVER  # the attack will win as it is
    if attack + extra >= view.life[foe] or (extra > 0 and view.turn // 2 + 1 == deck.rounds):
        return FINISH + extra
    if deck.kind[card] == MINION:  # the dearest first
        return int(SUMMON + 20 * deck.cost[card] + _fit(deck, view, card, lane))
    if effect in (cards.DAMAGE, cards.SWEEP):
        killed = 0  # the cost of the visible minions that it would kill
        for each in range(deck.lanes):
            if _kills(view, effect, amount, lane, each):
                killed += deck.cost[view.minion[foe, each]]
        return int(REMOVE + killed) if killed >= max(1, deck.cost[card] + given_up // 2) else NEVER
    useful = (
        (effect == cards.RALLY and minions(deck, view, me) >= min(2, deck.lanes))
        or (effect == cards.HEAL and view.life[me] + amount <= deck.life)
        or (effect == cards.DRAW and view.drawn[me] < deck.size)
        or (effect == cards.MANA and _unlocks(deck, view, view.mana - deck.cost[card] + amount))
        or (effect == cards.BURN and deck.kind[card] != SACRIFICE)
    )
    return int(SUPPORT - given_up) if useful and given_up <= WEAK else NEVER


@compiled
def _extra_damage(deck: Record, view: Record, card: int, lane: int, amount: int) -> int:
    """How much more the enemy hero would surely lose in this turn, with this one card."""
    me, foe, effect = view.turn % 2, 1 - view.turn % 2, deck.trait[card]
    if deck.kind[card] == MINION:
        hits_at_once = effect == RAIDER and view.minion[foe, lane] == EMPTY
        return int(deck.attack[card]) if hits_at_once else 0
    extra = amount if effect == cards.BURN else 0
    for each in range(deck.lanes):
        if deck.kind[card] == SACRIFICE and each == lane:
            extra -= lane_damage(deck, view, me, each)
        elif will_attack(deck, view, me, each) and not is_blocked(deck, view, me, each):
            extra += amount if effect == cards.RALLY else 0
        elif will_attack(deck, view, me, each):
            extra += view.attack[me, each] * _kills(view, effect, amount, lane, each)
    return int(extra)


@compiled
def _kills(view: Record, effect: int, amount: int, aim: int, lane: int) -> bool:
    """Whether the effect would kill a visible enemy in this lane."""
    foe, hits = 1 - view.turn % 2, effect == cards.SWEEP or (effect == cards.DAMAGE and lane == aim)
    return bool(hits and view.minion[foe, lane] >= 0 and view.health[foe, lane] <= amount)


@compiled
def _fit(deck: Record, view: Record, card: int, lane: int) -> int:
    """From 0 to 19. Block an enemy that it can kill or outlive; or else take an open lane."""
    foe = 1 - view.turn % 2
    enemy, trait = view.minion[foe, lane], deck.trait[card]
    if enemy == EMPTY:
        return 2 if trait == GUARD else 6
    if enemy < 0:
        return 5  # face down
    if deck.trait[enemy] == FLYER and trait in (FLYER, GUARD):
        return 1  # they would never meet
    if view.attack[foe, lane] >= view.life[1 - foe] and deck.trait[enemy] != FLYER:
        return 19
    kills = deck.attack[card] >= view.health[foe, lane]
    survives = deck.health[card] > view.attack[foe, lane]
    return int(3 + 5 * kills + 5 * survives)


@compiled
def _unlocks(deck: Record, view: Record, mana: int) -> bool:
    for card in range(deck.kinds):
        if view.hand[view.turn % 2, card] and view.mana < deck.cost[card] <= mana:
            return True
    return False
