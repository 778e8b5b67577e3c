"""CFR on belief states: rounds of sampling, each followed by a new fit of the beliefs."""

from typing import Any, Self

import numpy as np

from ttt_core.support.parallel import progress
from ttt_core.support.rules import whole
from ttt_core.support.streams import streams
from ttt_lab.support.interrupts import finishing_first
from ttt_studies.hidden.games import HiddenGame
from ttt_studies.hidden.geister import beliefs, sampling
from ttt_studies.hidden.geister.game import checked_geister
from ttt_studies.hidden.geister.graph import WIDEST
from ttt_studies.hidden.geister.policy import BeliefPolicy
from ttt_studies.hidden.geister.settings import LEAVES, GeisterSettings

ROUNDS = 200
PIECE = 2**18  # visits between two chances for Ctrl-C
FITS = 170  # rounds; a new fit leads to states that are little trained, so the last ones have none
PRIOR = 0.01  # a level's own counts weigh this much, beside one move of the latest round
SHORT = 12  # plies; a longer game needs more secrecy, as an opponent has longer to gather hints


def belief_cfr(game: HiddenGame, seed: int = 0, **settings: Any) -> BeliefPolicy:
    """The average policy, with the beliefs that go with it."""
    return BeliefCFR(game, seed, **settings).run().policy


class BeliefCFR:
    """A run that can be stopped and taken up again."""

    def __init__(self, game: HiddenGame, seed: int = 0, **settings: Any) -> None:
        self.game, self.settings = checked_geister(game), GeisterSettings(seed=seed, **settings)
        self.rounds = self.visits = 0  # so far
        plies, given = self.game.plies, self.settings
        self._states = states = beliefs.all_states(given.levels, self.game.rules.squares)
        self._updated, self._rng = beliefs.unmoved(states), streams(given.seed)[0]
        regret, counts = np.zeros((2, len(self._updated), 2, WIDEST), np.float32)
        values = np.tile(states.result.repeat(2, axis=1), (plies // 2 + 1, 1, 1))
        nodes = np.zeros(3 * WIDEST ** (given.depth // 2) + 3, sampling.NODE)
        scratch = np.zeros((3, WIDEST), np.float32), np.zeros((4, WIDEST), np.float32)
        onward = beliefs.links(states, self._updated)
        self._tables = sampling.Tables(regret, counts, onward, values, nodes, *scratch)
        secrecy = given.secrecy * max(1, plies / SHORT) ** 2
        sizes = secrecy, given.softness, given.exploration, given.slips
        self._how = sampling.Recipe(plies, given.depth, LEAVES.index(given.leaves), *sizes)

    @property
    def policy(self) -> BeliefPolicy:
        """As it stands now. Further training leaves this copy alone."""
        return BeliefPolicy(self.game, self._states, self._tables.counts, self._updated.copy())

    def run(self, until: int = ROUNDS) -> Self:
        """Go on to the end of this round, out of 200."""
        until = whole(0, ROUNDS).check("until", until)
        with progress(ROUNDS, "rounds") as advance:
            advance(self.rounds)
            while (before := self.rounds) < until:
                with finishing_first():  # so that the run can go on as if it had never stopped
                    self._piece_of(before + 1)
                advance(self.rounds - before)
        return self

    def _piece_of(self, number: int) -> None:
        """Go on with the round of this number, and end it if its work is done."""
        states, tables, age = self._states, self._tables, float(number**2)
        goal = self.settings.visits_per_ply * self.game.plies * number // ROUNDS
        visits = min(PIECE, goal - self.visits)
        self.visits += sampling.walk(states, tables, self._how, visits, age, self._rng)
        if self.visits < goal:
            return
        if number <= FITS:
            beliefs.fit_beliefs(states, tables.counts, PRIOR * age, self._updated)
            tables.onward[:] = beliefs.links(states, self._updated)
        self.rounds = number
