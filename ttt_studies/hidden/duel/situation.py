"""A view in plain Python, for the agents that users write. docs/duel.md describes the fields."""

from dataclasses import dataclass

from ttt_studies.hidden.duel.cards import Deck
from ttt_studies.hidden.duel.encoding import lane_at
from ttt_studies.hidden.duel.rules import EMPTY, UNKNOWN, Record


@dataclass(frozen=True)
class Minion:
    name: str | None  # None for an enemy that lies face down, whose numbers then read 0
    attack: int
    health: int
    face_down: bool


@dataclass(frozen=True)
class Side:
    life: int
    held: int
    minions: tuple[Minion | None, ...]  # in the mover's order of the lanes
    discards: tuple[str, ...]


@dataclass(frozen=True)
class Situation:
    round: int
    mana: int
    hand: tuple[str, ...]
    own: Side
    enemy: Side


def situation(deck: Deck, view: Record) -> Situation:
    mover, lanes = view["turn"] % 2, [lane_at(deck.packed[0], view, n) for n in range(deck.lanes)]

    def minion(player: int, lane: int) -> Minion | None:
        card, attack, health, face_down = (
            int(view[field][player, lane]) for field in ("minion", "attack", "health", "face_down")
        )
        if card == EMPTY:
            return None
        name = None if card == UNKNOWN else deck.cards[card].name
        return Minion(name, attack, health, bool(face_down))

    own, enemy = (
        Side(
            int(view["life"][player]),
            int(view["held"][player]),
            tuple(minion(player, lane) for lane in lanes),
            deck.names(view["gone"][player]),
        )
        for player in (mover, 1 - mover)
    )
    hand = deck.names(view["hand"][mover])
    return Situation(int(view["turn"]) // 2 + 1, int(view["mana"]), hand, own, enemy)
