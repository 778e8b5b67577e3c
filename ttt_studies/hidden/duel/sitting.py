"""One duel, a move at a time, told in words."""

import numpy as np

from ttt_core.support.arrays import Array
from ttt_core.support.errors import InputError
from ttt_lab.support.wording import count, listed
from ttt_studies.hidden.duel.batches import copied
from ttt_studies.hidden.duel.cards import MINION
from ttt_studies.hidden.duel.encoding import decode
from ttt_studies.hidden.duel.game import Duel
from ttt_studies.hidden.duel.rules import UNKNOWN, Record, hide_from, is_blocked, will_attack
from ttt_studies.hidden.games import Seen


class DuelSitting:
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
        card, lane = plays.get(action, (0, -1))
        if plays:  # a turn that can only be ended is no choice
            self.choices.append(1 + card * self.game.deck.lanes + lane)
        before, mover = copied(self._states)[0], self.mover
        self._states = self.game.act(self._states, np.array([action]), skipping=False)
        if len(self.story) <= before["turn"]:
            self.story.append([f"Round {before['turn'] // 2 + 1}."])
        told = [self._play(mover, card, lane)] if action else self._attacks(mover, before)
        self.story[-1] += [*told, *self._losses(mover, before)]
        if self.is_over:
            self.story[-1].append(self.result())

    def result(self) -> str:
        life, winner = self.view["life"], self.winner
        if winner is None:
            return f"A draw: after {count(self.game.deck.rounds, 'round')} the heroes are level."
        how = ", with more life left" if min(life) > 0 else ""
        return f"{self._do(winner, 'win')}{how}."

    def _play(self, mover: int, number: int, lane: int) -> str:
        card = self.game.deck.cards[number]
        where = self._where(lane) if card.needs_lane else ""
        if card.kind == MINION:
            name = "a minion" if self.view["minion"][mover, lane] == UNKNOWN else card.name
            return f"{self._do(mover, 'put')} {name} face down{where}."
        text = ""
        if self.viewer not in (None, mover):
            text = f" ({card.text.replace('your', 'its').replace('the other', 'your')})"
        return f"{self._do(mover, 'play')} {card.name}{text}{where}."

    def _attacks(self, mover: int, before: Record) -> list[str]:
        """Every minion that is named here has been turned up by the fight."""
        deck, told = self.game.deck, []
        for lane in range(deck.lanes):
            if will_attack(deck.packed[0], before, mover, lane):
                attacker, blocker = before["minion"][[mover, 1 - mover], lane]
                target = self._name(1 - mover).replace("You", "you").replace("The", "the")
                if is_blocked(deck.packed[0], before, mover, lane):
                    target = deck.cards[blocker].name
                told.append(f"{deck.cards[attacker].name} attacks {target}{self._where(lane)}.")
        return [f"{self._do(mover, 'end')} the turn.", *told]

    def _losses(self, mover: int, before: Record) -> list[str]:
        """Discards and life, which both players can see."""
        after, told = self.view, []
        for player in (1 - mover, mover):
            gone = zip(
                self.game.deck.cards, after["gone"][player] - before["gone"][player], strict=False
            )
            lost = [card.name for card, n in gone for _ in range(n) if card.kind == MINION]
            life = int(after["life"][player] - before["life"][player])
            if life < 0:
                lost.append(f"{-life} life")
            if lost:
                told.append(f"{self._do(player, 'lose')} {listed(lost)}.")
            if life > 0:
                told.append(f"{self._do(player, 'gain')} {life} life.")
        return told

    def _where(self, lane: int) -> str:
        return f" in lane {lane + 1}" if self.game.deck.lanes > 1 else ""

    def _name(self, player: int) -> str:
        if self.viewer is None:
            return f"Player {player + 1}"
        return "You" if player == self.viewer else "The opponent"

    def _do(self, player: int, verb: str) -> str:
        ending = "" if player == self.viewer else "s"
        return f"{self._name(player)} {verb}{ending}"
