"""A training run: epochs of games, each followed by test games and by the exact grade."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from tqdm import tqdm

from ttt_core.compiled import compiled
from ttt_core.errors import InputError
from ttt_core.game.judge import grade_greedy
from ttt_core.game.positions import START, Choices, Floats, Game, Indices, choices, entries, game
from ttt_core.game.solver import optimal_moves
from ttt_core.learning.agent import Agent
from ttt_core.learning.q_learning import Learner, Stream, epsilon_greedy, learn_from_game, pick
from ttt_core.learning.settings import Settings

# Compiled code can't hear Ctrl-C, so it returns to Python after this much work.
GAMES_AT_ONCE = 100_000
EPOCHS_AT_ONCE = 16


@dataclass(frozen=True, eq=False)
class Run:
    settings: Settings
    agent: Agent = field(repr=False)  # as it stands after the last epoch
    history: pd.DataFrame = field(repr=False)  # a row per epoch; epoch 0 is the untrained agent


def train(settings: Settings | None = None) -> Run:
    """Train an agent. The same settings, seed included, always give the same run."""
    settings = Settings() if settings is None else settings
    if not isinstance(settings, Settings):
        raise InputError(f"train takes a Settings, not {type(settings).__name__}.")
    with tqdm(total=settings.games, unit=" games", unit_scale=True, delay=1, leave=False) as bar:
        learner, history = learn(settings, on_progress=bar.update)
    return Run(settings, Agent(learner.q[learner.entry], settings), history)


def learn(
    settings: Settings, on_progress: Callable[[int], object] = lambda games: None
) -> tuple[Learner, pd.DataFrame]:
    """Run all the epochs, telling `on_progress` of each batch of games."""
    learner, opponent = new_learner(settings), opponent_moves(settings)
    # Two streams, so that testing can't change what is learned.
    training, testing = np.random.SeedSequence(settings.seed).generate_state(2, np.uint64)[:, None]
    epsilons, length = epsilon_schedule(settings), settings.episodes_per_epoch
    snapshots = np.empty((EPOCHS_AT_ONCE, learner.q.size))

    def measure(tables: Floats) -> tuple[np.ndarray, ...]:
        scores = np.empty(len(tables))
        _test(tables, learner.entry, game(), settings.test_games, testing, scores)
        return (scores, *grade_greedy(tables, learner.entry))

    measured = [measure(learner.q[None])]
    batch = min(GAMES_AT_ONCE, EPOCHS_AT_ONCE * length)
    for first in range(0, settings.games, batch):
        last = min(first + batch, settings.games)
        ended = _play(learner, game(), opponent, first, last, length, epsilons, training, snapshots)
        if ended < 0:
            raise InputError(
                f"The Q-values stopped being finite numbers by game {last:,}. "
                "Check the update rule in ttt_core/learning/update.py."
            )
        measured.append(measure(snapshots[:ended]))
        on_progress(last - first)

    test_score, expected_score, unbeatable = map(np.concatenate, zip(*measured, strict=True))
    epoch = np.arange(settings.epochs + 1)
    history = {
        "epoch": epoch,
        "games": epoch * length,
        "current_epsilon": epsilons,
        "test_score": test_score,
        "expected_score": expected_score,
        "unbeatable": unbeatable,
    }
    return learner, pd.DataFrame(history)


def epsilon_schedule(settings: Settings) -> Floats:
    """[epoch]: ε, which falls by Δ every m epochs until it is 0. Epoch 0 shows the start."""
    steps = np.maximum(np.arange(settings.epochs + 1) - 1, 0) // settings.epsilon_every
    return np.asarray(np.maximum(settings.epsilon - settings.epsilon_step * steps, 0).round(12))


def new_learner(settings: Settings) -> Learner:
    entry = entries(settings.symmetry)
    size = (int(entry.max()) // 9 + 1) * 9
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


def opponent_moves(settings: Settings) -> Choices:
    """The moves among which the training opponent picks; self-play doesn't use them."""
    return choices(optimal_moves()) if settings.opponent == "minimax" else game().legal


@compiled
def _play(
    learner: Learner,
    game: Game,
    opponent: Choices,
    first: int,
    last: int,
    epoch_length: int,
    epsilons: Floats,
    rng: Stream,
    snapshots: Floats,
) -> int:
    """Learn from these games, X first, and copy Q as each epoch ends.

    Return the number of epochs that ended, or -1 if Q has broken down.
    """
    q, ended = learner.q, 0
    for number in range(first, last):
        epsilon = epsilons[number // epoch_length + 1]
        learn_from_game(learner, game, opponent, number % 2, epsilon, rng)
        if (number + 1) % epoch_length == 0:
            for i in range(len(q)):
                snapshots[ended, i] = q[i]
            ended += 1
    for value in q:
        if not np.isfinite(value):
            return -1
    return ended


@compiled
def _test(
    tables: Floats, entry: Indices, game: Game, games: int, rng: Stream, scores: Floats
) -> None:
    """Score each Q-matrix against a random opponent, X first, with no exploring or learning."""
    for i in range(len(tables)):
        total = 0.0
        for number in range(games):
            seat, state = number % 2, START
            while game.legal.size[state] > 0:
                if game.mover[state] == seat:
                    move = epsilon_greedy(tables[i], entry, game.legal, state, 0.0, rng)
                else:
                    move = pick(game.legal, state, rng)
                state = game.after[state, move]
            total += game.result[seat, state] / 2
        scores[i] = total / games
