"""Counterfactual regret minimisation: CFR+ on the whole tree, and Monte Carlo CFR on samples.

Both are solvers rather than learners: they use the rules to try every action from the same spot.
"""

import numpy as np

from ttt_core.support.arrays import Array, Floats, uniform_policy
from ttt_core.support.compiled import compiled
from ttt_core.support.parallel import progress
from ttt_core.support.ranges import SEED
from ttt_core.support.rules import whole
from ttt_core.support.streams import Stream, streams
from ttt_studies.hidden.games import HiddenGame, checked_game
from ttt_studies.hidden.judge import collect_payoffs, make_plan
from ttt_studies.hidden.policies import Policy, TabularPolicy
from ttt_studies.hidden.rules import CHANCE, OVER
from ttt_studies.hidden.tree import Histories, Sequences, draw

ITERATIONS = whole(0, 10**9)
VISITS_AT_ONCE = 5_000_000  # compiled code can't hear Ctrl-C, so it returns after about these


def cfr_plus(game: HiddenGame, iterations: int = 1000) -> Policy:
    """The average policy of CFR+. In each iteration both players are updated, one after another."""
    return _solved(CFRPlus(game), iterations)


def mccfr(game: HiddenGame, iterations: int = 1_000_000, seed: int = 0) -> Policy:
    """The average policy of external-sampling Monte Carlo CFR."""
    return _solved(MonteCarloCFR(game, seed), iterations)


class CFRPlus:
    def __init__(self, game: HiddenGame) -> None:
        self._game, self._tree = game, checked_game(game).tree
        self.iterations = self.visits = 0  # a visit is to one history
        self._current = self._tree.to_slots(uniform_policy(self._tree.legal))
        self._regret, self._total, self._values = np.zeros((3, len(self._current)))

    @property
    def policy(self) -> Policy:
        return TabularPolicy(self._game, self._tree.to_chances(self._total))

    def run(self, until: int) -> None:
        """Go on to this number of iterations."""
        until = ITERATIONS.check("iterations", until)
        with progress(until - self.iterations, "iterations") as advance:
            while self.iterations < until:
                each = self.visits // self.iterations if self.iterations else self._tree.size
                count = min(until - self.iterations, max(1, VISITS_AT_ONCE // each))
                self.visits += self._iterate(count)
                self.iterations += count
                advance(count)

    def _iterate(self, count: int) -> int:
        arrays = self._current, self._regret, self._total, self._values, np.ones_like(self._total)
        _sweeps(self._tree.sequences, self.iterations + 1, count, *arrays)
        return 2 * count * self._tree.size


class MonteCarloCFR(CFRPlus):
    def __init__(self, game: HiddenGame, seed: int) -> None:
        super().__init__(game)
        self._rng = streams(SEED.check("seed", seed))[0]
        self._visited = np.empty((self._tree.size, 2), np.intc)
        self._values = np.empty(self._tree.size)

    def _iterate(self, count: int) -> int:
        tree, arrays = self._tree, (self._current, self._regret, self._total, self._values)
        first_slot = tree.sequences.first_slot
        return _samples(tree.histories, first_slot, count, *arrays, self._visited, self._rng)


def _solved(solver: CFRPlus, iterations: int) -> Policy:
    solver.run(iterations)
    return solver.policy


@compiled
def match_regrets(regret: Floats, first: int, end: int, policy: Floats) -> None:
    """Play each action in proportion to its positive regret; evenly, if none has any."""
    total = 0.0
    for slot in range(first, end):
        total += max(regret[slot], 0.0)
    for slot in range(first, end):
        policy[slot] = max(regret[slot], 0.0) / total if total > 0 else 1 / (end - first)


@compiled
def _sweeps(
    game: Sequences,
    start: int,
    count: int,
    policy: Floats,
    regret: Floats,
    total: Floats,
    values: Floats,
    plan: Floats,
) -> None:
    make_plan(game, 0, policy, plan)
    make_plan(game, 1, policy, plan)
    for iteration in range(start, start + count):
        for player in range(2):
            values[:] = 0.0
            collect_payoffs(game, player, plan, values)
            for s in range(len(game.owner) - 1, -1, -1):
                if game.owner[s] != player:
                    continue
                first, end, expected = game.first_slot[s], game.first_slot[s + 1], 0.0
                for slot in range(first, end):
                    expected += policy[slot] * values[slot]
                values[game.parent[s]] += expected
                for slot in range(first, end):
                    regret[slot] = max(regret[slot] + values[slot] - expected, 0.0)  # the "+"
                    total[slot] += iteration * plan[slot]  # later iterations weigh more
                match_regrets(regret, first, end, policy)
            make_plan(game, player, policy, plan)  # the other player answers the new policy


@compiled
def _samples(
    tree: Histories,
    first_slot: Array,
    count: int,
    policy: Floats,
    regret: Floats,
    total: Floats,
    values: Floats,
    visited: Array,
    rng: Stream,
) -> int:
    """A row of `visited` has a history, and the row of its first child. Return the visits."""
    visits = 0
    for walk in range(2 * count):
        player = walk % 2
        size = _sample_tree(tree, first_slot, player, policy, total, visited, rng)
        for row in range(size - 1, -1, -1):
            history, below = visited[row, 0], visited[row, 1]
            if tree.turn[history] == OVER:
                values[row] = (1 - 2 * player) * tree.payoff[history]
            elif tree.turn[history] != player:
                values[row] = values[below]
            else:
                first, end = first_slot[tree.set[history]], first_slot[tree.set[history] + 1]
                values[row] = 0.0
                for slot in range(first, end):
                    values[row] += policy[slot] * values[below + slot - first]
                for slot in range(first, end):
                    regret[slot] += values[below + slot - first] - values[row]
                match_regrets(regret, first, end, policy)
        visits += size
    return visits


@compiled
def _sample_tree(
    tree: Histories,
    first_slot: Array,
    player: int,
    policy: Floats,
    total: Floats,
    visited: Array,
    rng: Stream,
) -> int:
    """List the histories that follow from all the player's actions, and one of each other turn."""
    visited[0, 0], row, size = 0, 0, 1
    while row < size:
        history = visited[row, 0]
        child, beyond = np.intp(tree.first_child[history]), np.intp(tree.first_child[history + 1])
        if tree.turn[history] == CHANCE:
            child = np.intp(draw(tree.chance, int(child), int(beyond), rng))
            beyond = child + 1
        elif tree.turn[history] == 1 - player:
            first, end = first_slot[tree.set[history]], first_slot[tree.set[history] + 1]
            for slot in range(first, end):
                total[slot] += policy[slot]  # it comes here as often as its own policy leads here
            child += draw(policy, first, end, rng) - first
            beyond = child + 1
        visited[row, 1] = size
        for each in range(child, beyond):
            visited[size, 0] = each
            size += 1
        row += 1
    return size
