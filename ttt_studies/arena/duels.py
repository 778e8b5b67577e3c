"""The card duel over the line: the mover is sent its view as JSON, and nobody anything else."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from ttt_core.games import PAGES
from ttt_core.support.arrays import Array
from ttt_core.support.errors import InputError, suggestion
from ttt_studies.arena.games import GameInProgress, HostedGame
from ttt_studies.arena.protocol import LIFE
from ttt_studies.hidden.duel.card_file import read_decks
from ttt_studies.hidden.duel.encoding import lane_at
from ttt_studies.hidden.duel.game import Duel
from ttt_studies.hidden.duel.rules import EMPTY, STATE, UNKNOWN
from ttt_studies.hidden.games import Seen


class Cards(HostedGame):
    def __init__(self, duel: Duel, shuffle: Callable[[str], Array] | None = None) -> None:
        """By default the piles come from the system's entropy, which no client can work out."""
        self.duel, self.name = duel, duel.name
        self._shuffle = shuffle or (lambda _: duel.shuffle(1, np.random.default_rng())[0])
        warm_up = Dealt(duel, np.tile(duel.deck.unshuffled, (2, 1)))  # before any clock runs
        warm_up.prompt()

    @property
    def terms(self) -> dict[str, str]:
        """Moves name their cards, so here the names matter as well as the numbers."""
        deck = json.dumps([self.duel.identity, self.duel.actions]).encode()
        return {"Game": self.name, "Deck": hashlib.sha256(deck).hexdigest()[:12]}

    def start(self, meeting: str = "") -> "Dealt":
        return Dealt(self.duel, self._shuffle(meeting))

    def seeded(self, seed: int) -> "Cards":
        def shuffle(meeting: str) -> Array:
            piles: Array = self.duel.shuffle(1, np.random.default_rng([seed, *meeting.encode()]))[0]
            return piles

        return Cards(self.duel, shuffle)


class Dealt(GameInProgress):
    """A player who can only end the turn is asked all the same, or the haste would show it."""

    is_open = False

    def __init__(self, duel: Duel, piles: Array) -> None:
        self._duel = duel
        self.piles = [[duel.deck.cards[card].name for card in pile] for pile in piles]
        self._reach(duel.begin(piles[None], skipping=False))

    def move(self, text: str) -> bool:
        if self.ending or text not in self._actions:
            return False
        self._reach(self._duel.act(self._states, np.array([self._actions[text]]), skipping=False))
        return True

    def prompt(self) -> list[str]:
        deck, view = self._duel.deck, self.seen.views[0]
        lanes = [lane_at(deck.packed[0], view, place) for place in range(deck.lanes)]
        message = {
            "situation": asdict(self._duel.in_plain(self.seen.views)[0]),
            "arrived": [bool(view["fresh"][self.mover, lane]) for lane in lanes],
            "actions": list(self._actions),
        }
        return [json.dumps(message)]

    def _reach(self, states: Array) -> None:
        duel = self._duel
        self._states, self.seen = states, duel.look(states)
        self._actions = {duel.actions[action]: action for action in np.flatnonzero(self.seen.legal)}
        self.mover = int(states["turn"][0] % 2)
        if states["over"][0]:
            self.ending = LIFE, float(duel.payoffs(states)[0] + 1) / 2


def seen_from(duel: Duel, seat: int, message: dict[str, Any]) -> Seen:
    """What our own policies take, rebuilt from a prompt. The lanes stay in the mover's order."""
    told, states = message["situation"], np.zeros(1, STATE)
    numbers = {card.name: number for number, card in enumerate(duel.deck.cards)} | {None: UNKNOWN}
    view = states[0]
    view["turn"], view["mana"], view["minion"] = 2 * (told["round"] - 1) + seat, told["mana"], EMPTY
    view["fresh"][seat, : duel.deck.lanes] = message["arrived"]
    for name in told["hand"]:
        view["hand"][seat, numbers[name]] += 1
    for player, side in ((seat, told["own"]), (1 - seat, told["enemy"])):
        minions = {lane: minion for lane, minion in enumerate(side["minions"]) if minion}
        view["life"][player], view["held"][player] = side["life"], side["held"]
        view["drawn"][player] = side["held"] + len(minions) + len(side["discards"])
        for name in side["discards"]:
            view["gone"][player, numbers[name]] += 1
        for lane, minion in minions.items():
            view["minion"][player, lane] = numbers[minion["name"]]
            for field in ("attack", "health", "face_down"):
                view[field][player, lane] = minion[field]
    return duel.look(states)


def load_cards(name: str, cards: str | Path | None) -> Cards:
    decks, wanted = read_decks(cards), " ".join(name.lower().split())
    if wanted not in decks:
        raise InputError(
            "A game is three numbers, as in 3,3,3, a name such as nim or game.py:Mine, or a deck "
            f"of the card duel, and there is no game or deck called {name[:40]!r}. "
            f"{suggestion(wanted, [*decks, *PAGES])}"
        )
    return Cards(Duel(decks[wanted]))
