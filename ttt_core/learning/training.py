"""A training run: epochs of games, each followed by test games and by the exact grade."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

import numpy as np

from ttt_core.game.listing import Graph
from ttt_core.learning.agent import Agent, load_agent
from ttt_core.learning.history import Columns, History, as_frame, epsilon_schedule
from ttt_core.learning.learner_source import LearnerError, hash_of
from ttt_core.learning.network_settings import AnySettings, NetworkSettings
from ttt_core.learning.opponents import opponent_of, with_saved_opponent
from ttt_core.learning.q_learning import Learner, Opponent, learn_from_game
from ttt_core.learning.settings import Kind, Settings, game_of, with_sources
from ttt_core.learning.user_learner import NanGuard, TrainingSession
from ttt_core.support.arrays import Floats
from ttt_core.support.compiled import compiled
from ttt_core.support.errors import InputError, expect
from ttt_core.support.parallel import progress
from ttt_core.support.streams import Stream, streams
from ttt_core.support.threads import one_blas_thread

if TYPE_CHECKING:
    import pandas as pd

GAMES_AT_ONCE = 100_000  # Ctrl-C can't interrupt compiled code, so that returns after so many
USER_GAMES_AT_ONCE = 500  # a user's learner plays so many between updates of the progress bar

SettingsType = TypeVar("SettingsType", bound=AnySettings, covariant=True)
Trained = TypeVar("Trained", bound=AnySettings)


@dataclass(frozen=True, eq=False)
class Run(Generic[SettingsType]):
    settings: SettingsType
    agent: Agent = field(repr=False)  # as it stands after the last epoch
    history: "pd.DataFrame" = field(repr=False)  # a row per epoch; epoch 0 is the untrained agent


def train(settings: Settings | None = None) -> Run[Settings]:
    """Train an agent. The same settings, seed included, always give the same run."""
    settings = Settings() if settings is None else settings
    expect(settings, Settings, "For a network, use train_network. train takes a Settings")
    if settings.learner:
        return run_of_user_learner(settings)
    fixed = self_contained(settings)
    learner, history = train_compiled(fixed)
    agent = Agent(game_of(fixed), learner.q[learner.entry], settings)
    return Run(settings, agent, as_frame(history))


def run_of_user_learner(settings: Trained) -> Run[Trained]:
    fixed = self_contained(settings)
    q, history = train_user_learner(fixed)
    agent = Agent(game_of(fixed), q, settings, source_hash=hash_of(fixed.learner))
    return Run(settings, agent, as_frame(history))


def self_contained(settings: Kind, load: Callable[[Path], Agent] = load_agent) -> Kind:
    """The same settings, with the present contents of every file that they name."""
    return with_saved_opponent(with_sources(settings), load)


@one_blas_thread()
def train_user_learner(settings: AnySettings) -> tuple[Floats, Columns]:
    """Run all the epochs with a user's learner. Return its `q[edge]` and the history."""
    session = TrainingSession(settings)
    try:
        return _run_epochs(session, settings)
    except LearnerError as error:
        failure = error
    # A NaN is noticed long after it was learned. Repeat the same games to find where that was.
    if session.has_nan():
        again = TrainingSession(settings)
        again.learners = list(map(NanGuard, again.learners))
        _run_epochs(again, settings)
    raise failure


def _run_epochs(session: TrainingSession, settings: AnySettings) -> tuple[Floats, Columns]:
    game, testing = session.game, streams(settings.seed)[1]
    history = History(game, settings, testing, game.entries(False), symmetry=False)
    losses = []
    with progress(settings.games) as advance:
        for epoch, epsilon in enumerate(epsilon_schedule(settings).tolist()):
            end_of_epoch = epoch * settings.episodes_per_epoch
            while session.games < end_of_epoch:
                games = min(USER_GAMES_AT_ONCE, end_of_epoch - session.games)
                session.play(games, epsilon)
                advance(games)
            history.record(session.reachable_values())
            losses.append(session.take_loss())
    columns = history.columns()
    if isinstance(settings, NetworkSettings):
        columns["loss"] = np.array(losses)
    return session.table(), columns


def check_finite(finite: bool, when: str) -> None:
    if not finite:
        raise InputError(
            f"The Q-values stopped being finite numbers by {when}. "
            "Check the update rule in ttt_core/learning/update.py."
        )


def train_compiled(settings: Settings) -> tuple[Learner, Columns]:
    """Run all the epochs with the compiled learner."""
    game, learner, opponent = game_of(settings), new_learner(settings), opponent_of(settings)
    rng, testing = streams(settings.seed)
    epsilons, length = epsilon_schedule(settings), settings.episodes_per_epoch
    history = History(game, settings, testing, learner.entry, settings.symmetry)
    snapshots = np.empty((history.epochs_at_once, learner.q.size))
    with progress(settings.games) as advance:
        history.record_all(learner.q[None])
        batch = min(GAMES_AT_ONCE, len(snapshots) * length)
        for first in range(0, settings.games, batch):
            last = min(first + batch, settings.games)
            ended = _play(
                learner, game.graph, opponent, first, last, length, epsilons, rng, snapshots
            )
            check_finite(ended >= 0, f"game {last:,}")
            history.record_all(snapshots[:ended])
            advance(last - first)
    return learner, history.columns()


def new_learner(settings: Settings) -> Learner:
    entry = game_of(settings).entries(settings.symmetry)
    size = int(entry.max()) + 1
    return Learner(
        q=np.full(size, settings.initial_q),
        entry=entry,
        visits=np.zeros(size),
        rewards=np.array(settings.rewards),
        eta=settings.learning_rate,
        decay=settings.learning_rate_decay,
        gamma=settings.discount,
        sarsa=settings.algorithm == "sarsa",
        self_play=settings.opponent == "self",
    )


@compiled
def _play(
    learner: Learner,
    game: Graph,
    opponent: Opponent,
    first: int,
    last: int,
    epoch_length: int,
    epsilons: Floats,
    rng: Stream,
    snapshots: Floats,
) -> int:
    """Learn from these games, X first, and copy Q as each epoch ends.

    Return the number of epochs that ended, or -1 if a Q-value is no longer finite.
    """
    q, ended = learner.q, 0
    for epoch in range(first // epoch_length, (last - 1) // epoch_length + 1):
        start, end = epoch * epoch_length, (epoch + 1) * epoch_length
        for number in range(max(start, first), min(end, last)):
            learn_from_game(learner, game, opponent, number % 2, epsilons[epoch + 1], rng)
        if end <= last:
            for i in range(len(q)):
                snapshots[ended, i] = q[i]
            ended += 1
    for value in q:
        if not np.isfinite(value):
            return -1
    return ended
