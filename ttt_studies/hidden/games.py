"""A game as learners meet it: many copies at once, of which each player sees only its part."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ttt_core.neural.lookup import Lookup
from ttt_core.neural.mlp import MLP
from ttt_core.support.arrays import Array, Flags, Floats
from ttt_core.support.compiled import compiled
from ttt_core.support.errors import InputError, expect
from ttt_core.support.streams import Stream
from ttt_studies.hidden.rules import CHANCE, HiddenRules, ListedRules
from ttt_studies.hidden.settings import BluffingSettings
from ttt_studies.hidden.tree import GameTree, Histories, build, draw


class Seen(NamedTuple):
    """What the players to move can see, a row each. A policy gets nothing else."""

    views: Array  # in the game's own terms
    features: Array  # what the game's networks take
    legal: Flags  # [row, action]

    def rows(self, which: Array) -> "Seen":
        return Seen(*(column.take(which, axis=0) for column in self))


class HiddenGame(ABC):
    """`states` is an array with an entry for each copy. Chance has always had its turn."""

    Settings: type[BluffingSettings] = BluffingSettings  # whose defaults suit it

    def __init__(self, rules: HiddenRules) -> None:
        self.rules, self.name, self.actions = rules, rules.name, rules.actions

    @property
    def tree(self) -> GameTree:
        return build(self.rules)

    @property
    def information_sets(self) -> tuple[str, ...]:
        return tuple(self.tree.sets)

    @property
    def identity(self) -> str:
        """The same for two games if their policies can be exchanged."""
        return self.name

    @property
    def stamp(self) -> dict[str, Any]:
        """What ties a saved file to this game."""
        return {"game": self.name, "identity": self.identity}

    def check_stamp(self, stamp: Mapping[str, Any], subject: str) -> None:
        if str(stamp["identity"]) == self.identity:
            return
        if (name := str(stamp["game"])[:80]) == self.name:
            cause = f"{subject} is for another version of {name!r}: its cards or its rules differ."
            if "cards" in stamp:
                cause += f" A saved file has its own deck: hidden.load({name!r}, cards=FILE)."
            raise InputError(cause)
        raise InputError(f"{subject} is for the game {name!r}, not {self.name!r}.")

    def seen_in(self, information_set: str) -> Seen:
        sets = self.tree.sets
        if not isinstance(information_set, str) or information_set not in sets:
            some = ", ".join(map(repr, list(sets)[:: max(1, len(sets) // 3)][:3]))
            raise InputError(
                f"{self.name} has no information set {information_set!r}. "
                f"game.information_sets lists them, such as {some}."
            )
        return self.every_set().rows(np.array([sets[information_set]]))

    def legal_in(self, information_set: str) -> list[int]:
        return [int(action) for action in np.flatnonzero(self.seen_in(information_set).legal)]

    @property
    @abstractmethod
    def inputs(self) -> int:
        """How many a network has."""

    @abstractmethod
    def deal(self, count: int, rng: np.random.Generator) -> Array: ...

    @abstractmethod
    def turns(self, states: Array) -> Array: ...

    @abstractmethod
    def look(self, states: Array) -> Seen: ...

    @abstractmethod
    def step(self, states: Array, actions: Array, rng: np.random.Generator) -> Array: ...

    @abstractmethod
    def payoffs(self, states: Array) -> Floats: ...

    @abstractmethod
    def every_set(self) -> Seen:
        """What is seen in each information set of the tree."""

    @abstractmethod
    def sets_of(self, views: Array) -> Array: ...

    @abstractmethod
    def in_plain(self, views: Array) -> Sequence[object]:
        """As a user's function gets them."""

    def network(self, sizes: Sequence[int], parameters: Array) -> MLP:
        return MLP(sizes, parameters)

    def leads(self, views: Array) -> Floats:
        """A rough guess at how well the player stands, for a shaped reward."""
        return np.zeros(len(views))

    def __repr__(self) -> str:
        return f"<the game {self.name!r}>"


def checked_game(game: HiddenGame) -> HiddenGame:
    return expect(game, HiddenGame, 'Give a game, such as hidden.load("kuhn")')


class ListedGame(HiddenGame):
    """Played on its tree: a state is a history's number, and a view is its set's."""

    rules: ListedRules

    @property
    def inputs(self) -> int:
        return int(_tables(self.rules).inputs.shape[1])

    def network(self, sizes: Sequence[int], parameters: Array) -> MLP:
        return Lookup(sizes, parameters, _tables(self.rules).inputs)

    def deal(self, count: int, rng: np.random.Generator) -> Array:
        return self._settled(np.zeros(count, np.intc), rng)

    def turns(self, states: Array) -> Array:
        return self.tree.histories.turn.take(states)

    def look(self, states: Array) -> Seen:
        return self.every_set().rows(self.tree.histories.set.take(states))

    def step(self, states: Array, actions: Array, rng: np.random.Generator) -> Array:
        histories = self.tree.histories
        child = _tables(self.rules).child[histories.set.take(states), actions]
        return self._settled(histories.first_child.take(states) + child, rng)

    def payoffs(self, states: Array) -> Floats:
        return self.tree.histories.payoff[states]

    def every_set(self) -> Seen:
        return _tables(self.rules).seen

    def sets_of(self, views: Array) -> Array:
        return views

    def in_plain(self, views: Array) -> list[str]:
        names = self.information_sets
        return [names[view] for view in views]

    def _settled(self, states: Array, rng: np.random.Generator) -> Array:
        _let_chance_play(self.tree.histories, states, new_stream(rng))
        return states


def new_stream(rng: np.random.Generator) -> Stream:
    return np.array([rng.bit_generator.random_raw()], np.uint64)


class _Tables(NamedTuple):
    seen: Seen  # by each set; its features are a row number of `inputs`
    inputs: Array
    child: Array  # [set, action]: which of a history's children the action leads to


@lru_cache(maxsize=6)
def _tables(rules: ListedRules) -> _Tables:
    tree = build(rules)
    features = np.array([rules.features(state) for state in tree.examples], np.uint8)
    inputs, rows = np.unique(features, axis=0, return_inverse=True)
    seen = Seen(np.arange(len(features)), rows.ravel(), tree.legal)
    return _Tables(seen, inputs.astype(np.float32), tree.legal.cumsum(axis=1, dtype=np.intc) - 1)


@compiled
def _let_chance_play(histories: Histories, states: Array, rng: Stream) -> None:
    children = histories.first_child
    for i in range(len(states)):
        while histories.turn[states[i]] == CHANCE:
            states[i] = draw(histories.chance, children[states[i]], children[states[i] + 1], rng)
