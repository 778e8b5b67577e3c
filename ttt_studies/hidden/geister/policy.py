"""A policy over belief states, and its file. docs/files.md describes the format."""

from functools import cache
from os import PathLike
from typing import NamedTuple

import numpy as np

from ttt_core.support.arrays import Array
from ttt_core.support.errors import InputError
from ttt_studies.archives import write_archive
from ttt_studies.hidden.games import Seen
from ttt_studies.hidden.geister import beliefs
from ttt_studies.hidden.geister.beliefs import Machine, States
from ttt_studies.hidden.geister.game import Geister
from ttt_studies.hidden.geister.graph import WIDEST, GeisterPosition, edges, mirrored, opening
from ttt_studies.hidden.geister.rules import (
    ACTIONS,
    NAMES,
    STEPS,
    GeisterHistory,
    Pair,
)
from ttt_studies.hidden.geister.settings import LEVELS
from ttt_studies.hidden.policies import Policy

KIND = "belief-policy"
_ACTION = {step: number for number, step in enumerate(STEPS)}


class Place(NamedTuple):
    """Where the moves so far have led, in the graph and in a machine."""

    position: GeisterPosition
    is_mirrored: bool
    state: int

    def real(self, squares: Pair) -> Pair:
        return (mirrored(squares[0]), mirrored(squares[1])) if self.is_mirrored else squares

    def actions(self) -> list[int]:
        return _actions(self._replace(state=0))


@cache
def _actions(place: Place) -> list[int]:
    return [_ACTION[place.real(edge.step)] for edge in edges(place.position)]


class BeliefPolicy(Policy):
    kind = "belief-state"
    game: Geister

    def __init__(self, game: Geister, states: States, counts: Array, updated: Array) -> None:
        """Each move's chance is in proportion to its count; even, where there are none."""
        super().__init__(game)
        self._rules, self._counts, self._updated = game.rules, counts.copy(), updated
        self.levels = states.levels
        chances = np.where(counts.any(axis=2, keepdims=True), counts, beliefs.legal(states))
        chances = chances.astype(float)
        chances /= chances.sum(axis=2, keepdims=True).clip(1e-99)  # a finished game has no moves
        self.machine = Machine(game.rules.plies, states, chances, beliefs.links(states, updated))

    @property
    def states_met(self) -> int:
        """In training."""
        return int(self._counts.any(axis=(1, 2)).sum())

    def chances(self, seen: Seen) -> Array:
        histories = self.game.tree.examples
        rows = [self.chances_after(histories[view]) for view in seen.views]
        return np.reshape(rows, seen.legal.shape)

    def chances_after(self, history: GeisterHistory) -> Array:
        """[action]. Of the two secrets, only the mover's own is looked at."""
        place = self._place(history)
        secret = place.real(place.position.own).index(history.ghosts[history.mover][0])
        chances, actions = np.zeros(len(ACTIONS)), place.actions()
        chances[actions] = self.machine.chances[place.state, secret, : len(actions)]
        return chances

    def probabilities(self, information_set: str) -> dict[str, float]:
        history = self._rules.known_as(information_set)
        chances = self.chances_after(history)
        return {ACTIONS[action]: float(chances[action]) for action in history.legal()}

    def beliefs(self, information_set: str) -> dict[str, float]:
        """For each ghost's square, the chance that it is good, for one who sees only the moves."""
        found = self.beliefs_after(self._rules.known_as(information_set))
        return {NAMES[square]: chance for square, chance in found.items()}

    def beliefs_after(self, history: GeisterHistory) -> dict[int, float]:
        place = self._place(history)
        levels, found = (
            list(divmod(int(place.state) % self.levels**2, self.levels)),
            dict[int, float](),
        )
        if (escapes := self.machine.states.result[place.state]).any():  # and yet the game goes on
            levels[0] = self.levels - 1 if escapes[0] else 0
        for squares, level in zip((place.position.own, place.position.other), levels, strict=True):
            means = (self.levels - level - 0.5) / self.levels, (level + 0.5) / self.levels
            found |= dict(zip(place.real(squares), means, strict=True))
        return dict(sorted(found.items()))

    def save(self, path: str | PathLike[str]) -> None:
        """If this fails, an older file stays as it was."""
        tables = {"counts": self._counts, "updated": self._updated}
        write_archive(path, KIND, **self.game.stamp, levels=self.levels, **tables)

    def _place(self, history: GeisterHistory) -> Place:
        """Of a game that is not over."""
        place = Place(*opening(self._rules.squares), self.machine.states.start)
        for action in history.moves:
            move = place.actions().index(action)
            edge, link = edges(place.position)[move], self.machine.onward[place.state, move]
            assert edge.position
            place = Place(edge.position, place.is_mirrored != edge.mirrors, link >> 2)
        return place


def random_play(game: Geister) -> BeliefPolicy:
    states = beliefs.all_states(1, game.rules.squares)
    counts = np.zeros((len(states.moves), 2, WIDEST), np.float32)
    return BeliefPolicy(game, states, counts, beliefs.unmoved(states))


def parse(stored: np.lib.npyio.NpzFile, game: Geister) -> BeliefPolicy:
    levels = LEVELS.check("its number of levels", stored["levels"].item())
    states = beliefs.all_states(levels, game.rules.squares)
    counts, updated = stored["counts"].astype(np.float32), stored["updated"]
    legal = beliefs.legal(states)
    if counts.shape != (len(legal), 2, WIDEST) or updated.shape != (len(legal), WIDEST):
        raise InputError("its tables don't fit its levels.")
    if not (np.isfinite(counts) & (counts >= 0) & (legal | (counts == 0))).all():
        raise InputError("some of its counts are negative, not finite, or of illegal moves.")
    if not np.isin(updated, range(levels)).all():
        raise InputError("some of its beliefs are not among its levels.")
    return BeliefPolicy(game, states, counts, updated.astype(np.int8))
