"""How a two-player, zero-sum game with secrets is written down. `tree.build` does the rest."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Protocol

CHANCE, OVER = 2, 3  # whose turn it is, if not that of player 0 or player 1
State = Any  # all that has happened, secrets included; it is never changed in place


class HiddenRules(Hashable, Protocol):
    @property
    def name(self) -> str: ...

    @property
    def actions(self) -> tuple[str, ...]:
        """The name of each numbered action."""

    @property
    def advice(self) -> str:
        """What to do if the game is too big to list."""

    def start(self) -> State: ...

    def turn(self, state: State) -> int: ...

    def luck(self, state: State) -> Mapping[State, float]:
        """What chance can bring, and how likely each is."""

    def moves(self, state: State) -> Mapping[int, State]:
        """The legal actions in rising order, and where each leads."""

    def payoff(self, state: State) -> float:
        """What player 0 has won from player 1."""

    def knowledge(self, state: State) -> str:
        """All that the player to move has seen and done. It names an information set."""


class ListedRules(HiddenRules, Protocol):
    def features(self, state: State) -> Sequence[int]:
        """The same knowledge as a network's inputs, each 0 or 1."""


def one_hot(value: object, among: Sequence[object]) -> list[int]:
    return [int(value == each) for each in among]
