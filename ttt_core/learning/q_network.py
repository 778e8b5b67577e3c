"""Deep Q-learning on tic-tac-toe: play some games, remember their moves, learn from a sample."""

import numpy as np

from ttt_core.game.board import tic_tac_toe
from ttt_core.game.listing import Graph
from ttt_core.game.squares import entries, move_entries
from ttt_core.learning.agent import Agent
from ttt_core.learning.features import network_inputs
from ttt_core.learning.history import History, as_frame, epsilon_schedule
from ttt_core.learning.measures import overestimate
from ttt_core.learning.network_settings import ONLY_TIC_TAC_TOE, NetworkSettings
from ttt_core.learning.opponents import scripted_opponent
from ttt_core.learning.q_learning import (
    OPENING,
    Opponent,
    after_replies,
    epsilon_greedy,
    is_over,
)
from ttt_core.learning.training import Run, run_of_user_learner
from ttt_core.neural.dqn import DQN, good_move_weights
from ttt_core.neural.lookup import Lookup
from ttt_core.neural.mlp import MLP
from ttt_core.neural.replay import ReplayBuffer, Transitions
from ttt_core.support.arrays import Floats, Indices
from ttt_core.support.compiled import compiled
from ttt_core.support.errors import InputError, expect
from ttt_core.support.parallel import Progress, progress
from ttt_core.support.streams import Stream, streams
from ttt_core.support.threads import one_blas_thread

GAMES_AT_ONCE = 400  # the number of games that are played with the same weights
MAX_MOVES = 5  # of one player in a game of tic-tac-toe
DIVERGED = 3  # an error this many times the range of the rewards means that training has diverged


def train_network(settings: NetworkSettings | None = None) -> Run[NetworkSettings]:
    """Train a Q-network. On one machine, the same settings always give the same run."""
    settings = NetworkSettings() if settings is None else settings
    expect(settings, NetworkSettings, "train_network takes a NetworkSettings")
    if settings.learner:
        return run_of_user_learner(settings)
    if not settings.can_play:
        raise InputError(ONLY_TIC_TAC_TOE)
    with one_blas_thread(), progress(settings.games) as advance:
        return _learn(settings, advance)


def _learn(settings: NetworkSettings, on_progress: Progress) -> Run[NetworkSettings]:
    playing, testing = streams(settings.seed)
    learner = NetworkLearner(settings, playing)
    game, entry = tic_tac_toe(), move_entries(settings.symmetry)
    history = History(game, settings, testing, entry, settings.symmetry)
    losses, overestimates = [np.nan], []
    for epoch, epsilon in enumerate(epsilon_schedule(settings)):
        if epoch > 0:
            losses.append(learner.run_epoch(epsilon, on_progress))
        history.record(learner.q)
        overestimates.append(overestimate(learner.q, settings))
    losses[0] = learner.first_loss
    agent = Agent(game, learner.q[entry], settings, learner.dqn.online.parameters)
    frame = as_frame(history.columns()).assign(loss=losses, overestimate=overestimates)
    return Run(settings, agent, frame)


class NetworkLearner:
    def __init__(self, settings: NetworkSettings, playing: Stream) -> None:
        self._settings, self._playing = settings, playing
        self._inputs = network_inputs(settings.symmetry)
        self._opponent = scripted_opponent(tic_tac_toe(), "random")
        self._rng = np.random.default_rng(np.random.SeedSequence(settings.seed).spawn(1)[0])
        self._replay = ReplayBuffer(min(settings.replay_size, MAX_MOVES * settings.games))
        self._largest_loss = (DIVERGED * max(1.0, np.ptp([0, *settings.rewards]))) ** 2
        self._updates, self.first_loss = 0, np.nan
        weights = MLP.random(settings.layers, self._rng).parameters
        self.dqn = DQN(
            Lookup(settings.layers, weights, self._inputs.features),
            discount=settings.discount,
            target_every=settings.target_every,
            double=settings.double,
            loss_weights=good_move_weights(max(0, *settings.rewards), settings.focus),
        )
        self._games, self.q = 0, self._values()

    def run_epoch(self, epsilon: float, on_progress: Progress) -> float:
        """Play and learn in turn. Return the mean loss."""
        length, every = self._settings.episodes_per_epoch, self._settings.games_per_update
        total, updates = 0.0, 0
        for played in range(0, length, GAMES_AT_ONCE):
            games = min(GAMES_AT_ONCE, length - played)
            self._replay.add(self._play(games, epsilon))
            while updates * every < played + games:
                total, updates = total + self._update(), updates + 1
                on_progress(0)  # lets Ctrl-C stop a large network between updates
            self.q = self._values()
            on_progress(games)
        return total / updates

    def _values(self) -> Floats:
        """The network's answers for all boards in one batch, laid out as a Q-matrix is."""
        network = MLP(self._settings.layers, self.dqn.online.parameters)
        *_, last_hidden, outputs = network.forward(self._inputs.features)
        if self._updates and not last_hidden.any():  # no gradient can reach those units again
            symptom = "its hidden units have died, so it gives every board the same values"
            raise InputError(_divergence(self._settings, self._games, symptom))
        return np.asarray(outputs, np.float64).ravel()

    def _play(self, games: int, epsilon: float) -> Transitions:
        """The moves of some games. A state is given as its row of the network's inputs."""
        game, symmetry = tic_tac_toe(), self._settings.symmetry
        graph, entry, numbers = game.graph, move_entries(symmetry), (self._games, games)
        moves = np.empty((MAX_MOVES * games, 3), np.uint32)
        made = _play(self.q, entry, graph, self._opponent, *numbers, epsilon, self._playing, moves)
        self._games += games
        state, action, next_state = moves[:made].T
        row, output = np.divmod(entry[action], 9)
        next_row = entries(symmetry)[next_state, 0] // 9
        rewards = np.array(self._settings.rewards, np.float32)
        reward = rewards[graph.result[graph.mover[state], next_state]]
        reward[game.unfinished[next_state]] = 0
        return Transitions(row, output, reward, next_row, self._inputs.legal[next_row])

    def _update(self) -> float:
        settings = self._settings
        rate = settings.learning_rate * (1 - self._updates / settings.updates)
        loss = self.dqn.update(self._replay.sample(settings.batch_size, self._rng), rate)
        self.first_loss = self.first_loss if self._updates else loss
        self._updates += 1
        if not loss <= self._largest_loss:  # true for NaN too
            size = f"{loss**0.5:,.0f}, far beyond any reward" if loss < np.inf else "not a number"
            raise InputError(_divergence(settings, self._games, f"its typical error is {size}"))
        return loss


@compiled
def _play(
    q: Floats,
    entry: Indices,
    game: Graph,
    opponent: Opponent,
    first: int,
    games: int,
    epsilon: float,
    rng: Stream,
    moves: Indices,
) -> int:
    """Play ε-greedily against a random opponent. Store each (s, a, s′); return their number."""
    made = 0
    for number in range(first, first + games):
        seat = number % 2
        state = after_replies(game, opponent, OPENING, seat, rng)
        while not is_over(game, state):
            action, _ = epsilon_greedy(q, entry, game.first, state, epsilon, rng)
            next_state = after_replies(game, opponent, game.child[action], seat, rng)
            moves[made, 0], moves[made, 1], moves[made, 2] = state, action, next_state
            state, made = next_state, made + 1
    return made


def _divergence(settings: NetworkSettings, games: int, symptom: str) -> str:
    usual = NetworkSettings()
    # A high learning rate is the usual cause. These settings add noise or feed errors back.
    others = [
        f"{name} = {getattr(settings, name):,} (the default is {getattr(usual, name):,})"
        for name in ("target_every", "batch_size", "replay_size")
        if getattr(settings, name) < getattr(usual, name)
    ]
    if min(settings.hidden) < min(usual.hidden):
        others.append(f"hidden = {list(settings.hidden)}")
    return (
        f"The network diverged by game {games:,} with seed {settings.seed}: {symptom}. "
        f"The likely cause is learning_rate = {settings.learning_rate:g}; try "
        f"{min(usual.learning_rate, settings.learning_rate / 5):g}."
        + (f" It also helps to raise {' or '.join(others)}." if others else "")
    )
