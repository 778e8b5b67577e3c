"""One duel, a move at a time, told in words."""

import numpy as np

from ttt_core.errors import InputError
from ttt_core.neural.mlp import Array
from ttt_core.wording import count, listed
from ttt_studies.hidden.duel.cards import MINION, SACRIFICE
from ttt_studies.hidden.duel.encoding import decode
from ttt_studies.hidden.duel.game import Duel, copied
from ttt_studies.hidden.duel.rules import UNKNOWN, Record, hide_from
from ttt_studies.hidden.games import Seen


class Sitting:
    """With a `viewer`, both `view` and `story` hold only what that seat may know."""

    def __init__(self, game: Duel, piles: Array, viewer: int | None = None) -> None:
        self.game, self.piles, self.viewer = game, piles, viewer
        self._states = game.begin(piles[None], skipping=False)
        self.choices: list[int] = []  # as a recording has them
        self.story: list[list[str]] = []  # sentences, turn by turn

    @property
    def view(self) -> Record:
        record = copied(self._states)[0]
        if self.viewer is not None:
            hide_from(record, self.viewer)
        return record

    @property
    def mover(self) -> int:
        return int(self._states["turn"][0] % 2)

    @property
    def is_over(self) -> bool:
        return bool(self._states["over"][0])

    @property
    def winner(self) -> int | None:
        return {1: 0, -1: 1, 0: None}[int(self.game.payoffs(self._states)[0])]

    @property
    def seen(self) -> Seen:
        """By the player to move."""
        return self.game.look(self._states)

    @property
    def has_choice(self) -> bool:
        return bool(self.plays)

    @property
    def plays(self) -> dict[tuple[int, int], int]:
        """The action for each card and lane that the mover can play."""
        seen, deck = self.seen, self.game.deck.packed[0]
        actions = [] if self.is_over else np.flatnonzero(seen.legal)[1:].tolist()
        return {decode(deck, seen.views[0], action): action for action in actions}

    def act(self, action: int) -> None:
        plays = {number: play for play, number in self.plays.items()}
        if self.is_over or (action and action not in plays):
            raise InputError("The game is over." if self.is_over else "That move is not legal.")
        self.choices += [action] * bool(plays)
        before, mover = self.view, self.mover
        self._states = self.game.act(self._states, np.array([action]), skipping=False)
        if len(self.story) <= before["turn"]:
            self.story.append([f"Round {before['turn'] // 2 + 1}."])
        told = (
            self._play(before, *plays[action]) if action else self._do(mover, "end") + " the turn."
        )
        self.story[-1] += [told, *self._changes(before)]

    def name(self, player: int) -> str:
        if self.viewer is None:
            return f"Player {player + 1}"
        return "You" if player == self.viewer else "The opponent"

    def result(self) -> str:
        life, winner = self.view["life"], self.winner
        if winner is None:
            return f"A draw: after {count(self.game.deck.rounds, 'round')} the heroes are level."
        return f"{self._do(winner, 'win')}{', with more life left' * bool(min(life) > 0)}."

    def _play(self, before: Record, number: int, lane: int) -> str:
        mover, cards = before["turn"] % 2, self.game.deck.cards
        card = cards[number]
        where = f" in lane {lane + 1}" * (card.needs_lane and self.game.deck.lanes > 1)
        if card.kind == MINION:
            name = "a minion" if self.view["minion"][mover, lane] == UNKNOWN else card.name
            return f"{self._do(mover, 'put')} {name} face down{where}."
        return (
            f"{self._do(mover, 'play' if card.kind == SACRIFICE else 'cast')} {card.name}{where}."
        )

    def _changes(self, before: Record) -> list[str]:
        after, cards, told = self.view, self.game.deck.cards, []
        for player in (1 - before["turn"] % 2, before["turn"] % 2):
            gone = after["gone"][player] - before["gone"][player]
            lost = [
                c.name
                for c, n in zip(cards, gone, strict=False)
                for _ in range(n)
                if c.kind == MINION
            ]
            life = int(after["life"][player] - before["life"][player])
            lost += [f"{-life} life"] * (life < 0)
            told += [f"{self._do(player, 'lose')} {listed(lost)}."] * bool(lost)
            told += [f"{self._do(player, 'gain')} {life} life."] * (life > 0)
        return told + [self.result()] * self.is_over

    def _do(self, player: int, verb: str) -> str:
        return f"{self.name(player)} {verb}{'s' * (player != self.viewer)}"
