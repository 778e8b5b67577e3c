"""Policies: the chance of each action, given what a player sees. One policy plays both seats."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from os import PathLike
from typing import Any, ClassVar

import numpy as np

from ttt_core.support.arrays import Array, Floats, uniform_policy
from ttt_core.support.errors import InputError, expect
from ttt_studies.hidden.games import HiddenGame, ListedGame, Seen, checked_game

Rule = Callable[[Any, tuple[str, ...]], str | int | Sequence[float] | Mapping[str, float]]


class Policy(ABC):
    kind: ClassVar[str]

    def __init__(self, game: HiddenGame) -> None:
        self.game = game

    @abstractmethod
    def chances(self, seen: Seen) -> Array:
        """[row, action]"""

    def probabilities(self, information_set: str) -> dict[str, float]:
        """The chance of each legal action, by name."""
        seen = self.game.seen_in(information_set)
        chances = self.chances(seen)[0]
        return {self.game.actions[a]: float(chances[a]) for a in np.flatnonzero(seen.legal)}

    def save(self, path: str | PathLike[str]) -> None:
        raise InputError(
            f"Only a network or a policy of belief_cfr can be saved, not a {self.kind} one."
        )

    def __repr__(self) -> str:
        return f"<{self.kind} policy for {self.game.name!r}>"


class Uniform(Policy):
    kind = "random"

    def chances(self, seen: Seen) -> Array:
        return uniform_policy(seen.legal)

    def probabilities(self, information_set: str) -> dict[str, float]:
        legal = self.game.legal_in(information_set)
        return {self.game.actions[action]: 1 / len(legal) for action in legal}


class TabularPolicy(Policy):
    """A row of chances for each information set."""

    kind = "tabular"

    def __init__(self, game: HiddenGame, table: Floats) -> None:
        super().__init__(game)
        self._table = table

    def chances(self, seen: Seen) -> Array:
        return self._table[self.game.sets_of(seen.views)]


class Function(Policy):
    """A user's function of what the player knows, and of the legal actions' names."""

    kind = "function"

    def __init__(self, game: HiddenGame, rule: Rule) -> None:
        super().__init__(game)
        self._rule = rule

    def chances(self, seen: Seen) -> Array:
        table = np.zeros(seen.legal.shape)
        for known, row, legal in zip(
            self.game.in_plain(seen.views), table, seen.legal, strict=True
        ):
            actions = tuple(self.game.actions[action] for action in np.flatnonzero(legal))
            row[legal] = distribution(self._rule(known, actions), known, actions)
        return table


def uniform(game: HiddenGame) -> Policy:
    """The random player: every legal action is equally likely."""
    return Uniform(checked_game(game))


def as_policy(game: HiddenGame, policy: Policy | Rule) -> Policy:
    """A policy for this very game. A listed game asks a function once about each set."""
    checked_game(game)
    if isinstance(policy, Policy):
        game.check_stamp(policy.game.stamp, "That policy")
        return policy
    asked = Function(game, expect(policy, Callable, "Give a policy or a function"))
    return (
        TabularPolicy(game, asked.chances(game.every_set()))
        if isinstance(game, ListedGame)
        else asked
    )


def by_name(opponents: Mapping[str, Policy | Rule]) -> dict[str, Policy | Rule]:
    """Those whom a person may choose to play."""
    if not isinstance(opponents, Mapping) or not opponents:
        raise InputError('Give a dictionary of opponents, such as {"mine": a policy}.')
    return {str(name): policy for name, policy in opponents.items()}


def distribution(answer: object, known: object, actions: tuple[str, ...]) -> Floats:
    given = {str(answer): 1} if isinstance(answer, str | Integral) else answer
    if isinstance(given, Mapping) and set(given) <= set(actions):
        given = [given.get(action, 0) for action in actions]
    try:
        chances = np.array(given, float)
        fits = chances.shape == (len(actions),) and chances.min() >= 0
        if fits and abs(chances.sum() - 1) < 1e-6:
            return np.asarray(chances / chances.sum())
    except (TypeError, ValueError):
        pass
    raise InputError(
        f"In {known!r} the policy returned {answer!r:.80}. It must return one of the actions "
        f"{actions}, or a chance for each that add up to 1."
    )
