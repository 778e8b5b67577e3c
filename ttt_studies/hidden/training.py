"""Learning from play alone: Double DQN, and neural fictitious self-play (NFSP) on top of it.

NFSP has two networks. The Q-network learns a best response from all recent play. The average
network learns to copy all the moves that the Q-network has ever made, and is the one that counts.
"""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from ttt_core.neural.adam import Adam
from ttt_core.neural.dqn import DQN
from ttt_core.neural.mlp import MLP
from ttt_core.neural.replay import ReplayBuffer, Transitions
from ttt_core.support.arrays import Array
from ttt_core.support.errors import InputError
from ttt_core.support.parallel import progress
from ttt_core.support.rules import one_of, whole
from ttt_core.support.threads import one_blas_thread
from ttt_lab.support.interrupts import finishing_first
from ttt_studies.hidden.games import HiddenGame, Seen, checked_game
from ttt_studies.hidden.networks import Network, greedily, new_mlp, revive
from ttt_studies.hidden.playing import Trace, choose, play
from ttt_studies.hidden.policies import Policy, Rule, as_policy
from ttt_studies.hidden.settings import DuelSettings
from ttt_studies.hidden.supervised import Moves, Reservoir, cross_entropy

NFSP, DOUBLE_DQN = "nfsp", "dqn"
LEARNER = 1  # in a seating, the Q-network; 0 is the average policy, or the opponent
REVIVE_EVERY = 200  # updates
STARTING_GAMES = 2000  # that a given network plays, to fill the reservoir


def nfsp(game: HiddenGame, seed: int = 0, **options: Any) -> Network:
    """NFSP's average policy. The options are those of `Training`."""
    return Training(game, NFSP, seed=seed, **options).run().policy


def dqn(game: HiddenGame, seed: int = 0, **options: Any) -> Network:
    """Double DQN's greedy policy. The options are those of `Training`."""
    return Training(game, DOUBLE_DQN, seed=seed, **options).run().policy


class Training:
    """A run that can be stopped and taken up again.

    Double DQN plays itself, or `opponent`. NFSP starts from nothing, or from the network `start`.
    Settings that are not given have the game's defaults, which are those of `game.Settings()`.
    """

    def __init__(
        self,
        game: HiddenGame,
        method: str = NFSP,
        *,
        opponent: Policy | Rule | None = None,
        start: Network | None = None,
        **settings: Any,
    ) -> None:
        self.game, self.settings = game, checked_game(game).Settings(**settings)
        self._fictitious = one_of(NFSP, DOUBLE_DQN).check("method", method) == NFSP
        if (opponent if self._fictitious else start) is not None:
            raise InputError("Only Double DQN takes an opponent, and only NFSP a start.")
        self.games = self.moves = 0  # so far
        self._rng = rng = np.random.default_rng(self.settings.seed)
        q, self._average = (new_mlp(game, self.settings.hidden, rng) for _ in range(2))
        self._replay = ReplayBuffer(self.settings.replay_size)
        self._reservoir = Reservoir(self.settings.reservoir_size, self.settings.recency)
        self._opponent = None if opponent is None else as_policy(game, opponent)
        self._updates, self._updates_due = 0, 0.0
        if start is not None:
            self._start_from(start)
        self._dqn = DQN(q, discount=1.0, target_every=self.settings.target_every, double=True)
        self._adam = Adam(self._average.parameters)

    @property
    def policy(self) -> Network:
        """As it stands now. Further training leaves this copy alone."""
        mlp = self._average if self._fictitious else self._dqn.online
        return Network(self.game, mlp.copy(), greedy=not self._fictitious, games=self.games)

    def run(self, until: int | None = None) -> Self:
        """Train on, to the end or to the first round that brings it to `until` games."""
        total = self.settings.games
        until = total if until is None else whole(0, total).check("until", until)
        with (
            progress(total) as advance,
            one_blas_thread(),
            np.errstate(over="ignore", invalid="ignore"),
        ):
            advance(self.games)
            while self.games < until:
                count = min(self.settings.games_at_once, total - self.games)
                left = 1 - self.games / total  # ε and the learning rates fall evenly to 0
                with finishing_first():  # so that the run can go on as if it had never stopped
                    moves = self._play(count, self.settings.epsilon * left)
                    self.games, self.moves = self.games + count, self.moves + moves
                    self._learn(moves, left)
                advance(count)
        return self

    def stages(self, count: int) -> Iterator[Network]:
        """Train to the end, and give the policy `count` times, each after twice the games.

        In a very short run, stages that would end with the same round of play come only once.
        """
        total, last = self.settings.games, None
        for halvings in reversed(range(whole(1, 64).check("count", count))):
            self.run(min(total, max(1, total >> halvings)))
            if self.games != last:
                last = self.games
                yield self.policy

    def _play(self, count: int, epsilon: float) -> int:
        game, rng = self.game, self._rng
        if self._fictitious:  # each player decides for a whole game which network to follow
            seating = (rng.random((count, 2)) < self.settings.anticipation).astype(int)
        elif self._opponent:
            seating = (self.games + np.arange(count)[:, None] + [1, 0]) % 2
        else:
            seating = np.full((count, 2), LEARNER)
        other = self._opponent or Network(game, self._average, greedy=False)
        players = [other, _Exploring(game, self._dqn.online, epsilon)]
        trace = play(game, game.deal(count, rng), players, seating, rng)
        by_learner = np.flatnonzero(seating[trace.game, trace.seat] == LEARNER)
        own = by_learner if self._opponent else np.arange(len(trace.action))
        shaping = self.settings.shaping if isinstance(self.settings, DuelSettings) else 0
        self._replay.add(steps_of(game, trace, own, shaping))
        if self._fictitious:
            # What is kept is the best response itself, and not an experiment that took its place.
            features, legal, _ = moves_of(trace).rows(by_learner)
            best = choose(greedily(self._dqn.online(features), legal), rng)
            self._reservoir.add(Moves(features, legal, best), rng)
        return len(own)

    def _learn(self, moves: int, left: float) -> None:
        settings, rng = self.settings, self._rng
        updates, self._updates_due = divmod(
            self._updates_due + moves / settings.moves_per_update, 1
        )
        for _ in range(int(updates)):
            self._updates += 1
            reviving = self._updates % REVIVE_EVERY == 0
            batch = self._replay.sample(settings.batch_size, rng)
            if reviving:
                revive(self._dqn.online, batch.state, rng)
            self._dqn.update(batch, settings.learning_rate * left)
            if len(self._reservoir):
                copied = self._reservoir.sample(settings.batch_size, rng)
                if reviving:
                    revive(self._average, copied.features, rng)
                _, gradient = cross_entropy(self._average, copied)
                self._adam.step(gradient, settings.average_learning_rate * left)

    def _start_from(self, start: Network) -> None:
        """Take over its weights, and its moves too, or the first best responses would erase it."""
        game, rng = self.game, self._rng
        is_network = isinstance(as_policy(game, start), Network)
        if not is_network or start.mlp.sizes != self._average.sizes:
            raise InputError(f"start must be a network with hidden={self.settings.hidden}.")
        self._average = start.mlp.copy()
        count = STARTING_GAMES
        with one_blas_thread():
            trace = play(game, game.deal(count, rng), [start], np.zeros((count, 2), int), rng)
        self._reservoir.add(moves_of(trace), rng)


class _Exploring(Policy):
    def __init__(self, game: HiddenGame, q: MLP, epsilon: float) -> None:
        super().__init__(game)
        self._q, self._epsilon = q, epsilon

    def chances(self, seen: Seen) -> Array:
        return greedily(self._q(seen.features), seen.legal, self._epsilon)


def moves_of(trace: Trace) -> Moves:
    return Moves(trace.seen.features, trace.seen.legal, trace.action)


def steps_of(game: HiddenGame, trace: Trace, rows: Array, shaping: float) -> Transitions:
    """These decisions, each joined to the same player's next one, after the opponent has replied.

    A shaped reward adds the change in the player's lead. That counts as 0 once the game is over,
    so the changes of a whole game add up to a constant, and the best policy stays the same.
    """
    players = 2 * trace.game[rows] + trace.seat[rows]
    order = np.argsort(players, kind="stable")
    rows, players = rows[order], players[order]
    last = players != np.append(players[1:], -1)
    seen = trace.seen.rows(rows)
    reward = last * (1 - 2 * trace.seat[rows]) * trace.payoffs[trace.game[rows]]
    if shaping:
        lead = game.leads(seen.views)
        reward += shaping * (~last * np.roll(lead, -1) - lead)
    following, legal = (np.roll(column, -1, axis=0) for column in (seen.features, seen.legal))
    legal[last] = False
    return Transitions(
        seen.features, trace.action[rows], reward.astype(np.float32), following, legal
    )
