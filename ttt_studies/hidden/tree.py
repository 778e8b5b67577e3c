"""A game's rules, built into arrays: every history, and the same game in sequence form.

A *set* is an information set: the histories that the player to move can't tell apart. A *slot* is
one legal action in one set. Since players forget nothing, each set follows exactly one slot of its
owner, so a slot stands for a whole sequence of that player's actions. Slots 0 and 1 are the two
players' empty sequences.
"""

from array import array
from collections import defaultdict, deque
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ttt_core.support.arrays import Array, Flags, Floats
from ttt_core.support.compiled import compiled
from ttt_core.support.errors import InputError
from ttt_core.support.parallel import progress
from ttt_core.support.streams import Stream, random
from ttt_lab.support.wording import roughly
from ttt_studies.hidden.rules import CHANCE, OVER, HiddenRules, State

MOST_HISTORIES = 1_000_000
PROBES = 200  # random games, from which the size is estimated beforehand


class Histories(NamedTuple):
    """Level by level, so that a history's children stand together."""

    turn: Array
    set: Array  # −1 unless a player is to move
    first_child: Array  # one longer than the others, so that the next entry ends the children
    chance: Floats  # of coming here, if the parent is chance's turn
    payoff: Floats  # for player 0


class Sequences(NamedTuple):
    """A set comes after the one that it follows."""

    owner: Array  # [set]
    parent: Array  # [set]: the slot that it follows
    first_slot: Array  # [set + 1]
    ends: Array  # [end, player]: a pair of sequences that can end the game
    worth: Floats  # [end]: player 0's payoffs there, each times the chance that luck allows it


@dataclass(frozen=True, eq=False)
class GameTree:
    histories: Histories
    sequences: Sequences
    legal: Flags  # [set, action]; row by row, its true entries are the slots from 2 on
    sets: dict[str, int]  # by name
    examples: list[State]  # [set]: one of its histories

    @property
    def size(self) -> int:
        return len(self.histories.turn)

    def to_slots(self, chances: Floats) -> Floats:
        return np.concatenate([[1.0, 1.0], chances[self.legal]])

    def to_chances(self, weights: Floats) -> Floats:
        """[set, action], in proportion to the slots' weights; even where a set has none."""
        table = np.zeros(self.legal.shape)
        table[self.legal] = weights[2:]
        table = np.where(table.any(axis=1, keepdims=True), table, self.legal)
        return np.asarray(table / table.sum(axis=1, keepdims=True))


@lru_cache(maxsize=6)
def build(rules: HiddenRules) -> GameTree:
    if (estimate := estimate_size(rules)) > 1.5 * MOST_HISTORIES:
        raise too_big(rules, f"roughly {roughly(estimate):,}" if estimate < 1e9 else "far more")
    turns, set_of, first_child = array("i"), array("i"), array("i", [1])
    chances, payoffs, sets = array("d", [1.0]), array("d"), _Sets(rules)
    ends: dict[tuple[int, ...], float] = defaultdict(float)
    waiting: deque[tuple[State, tuple[int, ...], float]] = deque([(rules.start(), (0, 1), 1.0)])
    with progress(round(estimate), "histories") as advance:
        while waiting:
            state, slots, luck = waiting.popleft()
            turn, number, payoff = rules.turn(state), -1, 0.0
            if turn == OVER:
                payoff = rules.payoff(state)
                ends[slots] += luck * payoff
            elif turn == CHANCE:
                for child, chance in rules.luck(state).items():
                    waiting.append((child, slots, luck * chance))
                    chances.append(chance)
            else:
                moves = rules.moves(state)
                number = sets.number(state, turn, slots[turn], tuple(moves))
                for slot, child in enumerate(moves.values(), sets.first_slot[number]):
                    waiting.append((child, (slots[0], slot) if turn else (slot, slots[1]), luck))
                    chances.append(1.0)
            if len(chances) > MOST_HISTORIES:
                raise too_big(rules, "more")
            turns.append(turn)
            set_of.append(number)
            payoffs.append(payoff)
            first_child.append(len(chances))
            advance(1)
    histories = Histories(*map(np.array, (turns, set_of, first_child, chances, payoffs)))
    return sets.tree(histories, ends)


def estimate_size(rules: HiddenRules) -> float:
    """Knuth's estimate: suppose that all histories branch as those of one random game do."""
    rng, total = np.random.default_rng(0), 0.0
    for probe in range(PROBES):
        state, width = rules.start(), 1.0
        total += 1
        while (turn := rules.turn(state)) != OVER and total < 1e100:
            children = list(rules.luck(state) if turn == CHANCE else rules.moves(state).values())
            state, width = children[rng.integers(len(children))], width * len(children)
            total += width
        if total > 1e12 * PROBES:
            return total / (probe + 1)
    return total / PROBES


def too_big(rules: HiddenRules, size: str) -> InputError:
    return InputError(
        f"The game {rules.name!r} is too big to grade exactly: the limit is {MOST_HISTORIES:,} "
        f"histories, and it has {size}. {rules.advice}"
    )


class _Sets:
    """The information sets, as they are found."""

    def __init__(self, rules: HiddenRules) -> None:
        self._rules, self.first_slot = rules, [2]
        self._numbers: dict[str, int] = {}
        self._facts: list[tuple[int, int, tuple[int, ...]]] = []
        self._examples: list[State] = []

    def number(self, state: State, owner: int, parent: int, legal: tuple[int, ...]) -> int:
        name = self._rules.knowledge(state)
        number = self._numbers.setdefault(name, len(self._numbers))
        if number == len(self._facts):
            self._facts.append((owner, parent, legal))
            self._examples.append(state)
            self.first_slot.append(self.first_slot[-1] + len(legal))
        elif self._facts[number] != (owner, parent, legal):
            raise InputError(
                f"The rules of {self._rules.name} are faulty: a player who knows {name!r} has "
                "forgotten an earlier choice, or can't tell which actions are legal."
            )
        return number

    def tree(self, histories: Histories, ends: dict[tuple[int, ...], float]) -> GameTree:
        legal = np.zeros((len(self._facts), len(self._rules.actions)), bool)
        for row, (_, _, actions) in zip(legal, self._facts, strict=True):
            row[list(actions)] = True
        owner, parent = ([facts[n] for facts in self._facts] for n in (0, 1))
        numbers = (np.array(each, np.intc) for each in (owner, parent, self.first_slot, list(ends)))
        sequences = Sequences._make([*numbers, np.array(list(ends.values()))])
        return GameTree(histories, sequences, legal, self._numbers, self._examples)


@compiled
def draw(chances: Floats, first: int, end: int, rng: Stream) -> int:
    """An index from `first` up to `end`, by the chances that stand there."""
    left = random(rng)
    for index in range(first, end - 1):
        left -= chances[index]
        if left < 0:
            return index
    return end - 1
