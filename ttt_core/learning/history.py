"""Evaluation after every epoch, for a matrix and a network alike: test games and an exact grade."""

import numpy as np
import pandas as pd

from ttt_core.game.judge import grade_greedy
from ttt_core.game.positions import START, Game, entries, game
from ttt_core.learning.network_settings import AnySettings
from ttt_core.support.arrays import Floats, Indices
from ttt_core.support.compiled import compiled
from ttt_core.support.streams import Stream, random


class History:
    """Records the evaluations. It has its own random stream, and passes nothing to the learner."""

    def __init__(self, settings: AnySettings, rng: Stream, symmetry: bool) -> None:
        self._settings, self._rng, self._symmetry = settings, rng, symmetry  # the tables' layout
        self._measured: list[tuple[np.ndarray, ...]] = []

    def record(self, tables: Floats) -> None:
        """Measure the next epochs, given the Q-values as they stood at the end of each."""
        entry, scores = entries(self._symmetry), np.empty(len(tables))
        _play_test_games(tables, entry, game(), self._settings.test_games, self._rng, scores)
        self._measured.append((scores, *grade_greedy(tables, self._symmetry)))

    def frame(self) -> pd.DataFrame:
        test_score, exact, unbeatable = map(np.concatenate, zip(*self._measured, strict=True))
        epoch = np.arange(self._settings.epochs + 1)
        columns = {
            "epoch": epoch,
            "games": epoch * self._settings.episodes_per_epoch,
            "current_epsilon": epsilon_schedule(self._settings),
            "test_score": test_score,
            "expected_score": exact,
            "unbeatable": unbeatable,
        }
        return pd.DataFrame(columns)


def epsilon_schedule(settings: AnySettings) -> Floats:
    """[epoch]: ε, which falls by Δ every m epochs until it is 0. Epoch 0 shows the start."""
    return step_schedule(
        settings.epsilon, settings.epsilon_step, settings.epsilon_every, settings.epochs
    )


def step_schedule(start: float, step: float, every: int, epochs: int) -> Floats:
    """[epoch]: a value that falls by `step` after each `every` epochs, until it is 0."""
    steps = np.maximum(np.arange(epochs + 1) - 1, 0) // every
    return np.asarray(np.maximum(start - step * steps, 0).round(12))


@compiled
def _play_test_games(
    tables: Floats, entry: Indices, game: Game, games: int, rng: Stream, scores: Floats
) -> None:
    """Score each Q-matrix against a random opponent, X first, with no exploring or learning."""
    for i in range(len(tables)):
        total = 0.0
        for number in range(games):
            seat, state = number % 2, START
            while game.legal.size[state] > 0:
                moves = game.legal.squares[state, : game.legal.size[state]]
                chance = random(rng)  # drawn on both turns; each seed's results depend on that
                if game.mover[state] == seat:
                    move = _greedy(tables[i], entry[state], moves, rng)
                else:
                    move = moves[int(chance * len(moves))]
                state = game.after[state, move]
            total += game.result[seat, state] / 2
        scores[i] = total / games


@compiled
def _greedy(q: Floats, entry: Indices, moves: Indices, rng: Stream) -> int:
    """A best move. Editing the learner's choice must not make test games explore."""
    best, ties = -np.inf, 0
    for move in moves:
        best = max(best, q[entry[move]])
    for move in moves:
        ties += int(q[entry[move]] == best)
    skip = int(random(rng) * ties) if ties > 1 else 0
    for move in moves:
        skip -= int(q[entry[move]] == best)
        if skip < 0:
            break
    return int(move)
