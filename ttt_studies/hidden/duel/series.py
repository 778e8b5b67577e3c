"""A person's games against the agents: the one in progress, the tally, and the recording."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from ttt_core.support.errors import InputError
from ttt_studies.hidden.duel.game import Duel
from ttt_studies.hidden.duel.records import Recording, padded
from ttt_studies.hidden.duel.sitting import DuelSitting
from ttt_studies.hidden.playing import choose
from ttt_studies.hidden.policies import Policy

PERSON = "person"  # as a player's name in a recording


class Series:
    """The person changes seats after each finished game."""

    def __init__(self, game: Duel, opponents: Mapping[str, Policy], seed: int | None) -> None:
        self.game, self.opponents, self._rng = game, opponents, np.random.default_rng(seed)
        self.finished: list[tuple[DuelSitting, str]] = []
        for policy in opponents.values():  # so that no click has to wait for Numba
            policy.chances(game.look(game.deal(0, self._rng)))
        self.begin(next(iter(opponents)))

    def begin(self, opponent: str) -> None:
        self.opponent, self.seat = opponent, len(self.finished) % 2
        self.sitting = DuelSitting(self.game, self.game.shuffle(1, self._rng)[0], self.seat)
        self._carry_on()

    def act(self, action: int) -> None:
        """The person's action, and the opponent's whole turn if that comes next."""
        self.sitting.act(action)
        self._carry_on()

    def tally(self) -> tuple[int, int, int]:
        """The person's wins, draws and losses against the present opponent."""
        games = [sitting for sitting, name in self.finished if name == self.opponent]
        results = Counter(None if s.winner is None else s.winner == s.viewer for s in games)
        return results[True], results[None], results[False]

    def recording(self) -> Recording:
        if not self.finished:
            raise InputError("Finish a game first.")
        games = [sitting for sitting, _ in self.finished]
        choices = np.array([action for sitting in games for action in sitting.choices])
        actions = padded(choices, np.array([len(sitting.choices) for sitting in games]))
        names = [[PERSON, name][:: 1 if s.viewer == 0 else -1] for s, name in self.finished]
        return Recording(self.game, np.array([s.piles for s in games]), actions, np.array(names))

    def _carry_on(self) -> None:
        sitting, policy = self.sitting, self.opponents[self.opponent]
        while not sitting.is_over and sitting.mover != self.seat:
            free = sitting.has_choice
            sitting.act(int(choose(policy.chances(sitting.seen), self._rng)[0]) if free else 0)
        if sitting.is_over:
            self.finished.append((sitting, self.opponent))
