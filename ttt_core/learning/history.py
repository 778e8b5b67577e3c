"""Evaluation after every epoch, for a matrix and a network alike: test games and an exact grade."""

from typing import TYPE_CHECKING

import numpy as np

from ttt_core.game.greedy import grade_greedy
from ttt_core.game.listing import START, Graph, Listing
from ttt_core.learning.network_settings import AnySettings
from ttt_core.support.arrays import Array, Floats, Indices
from ttt_core.support.compiled import compiled
from ttt_core.support.streams import Stream, random

if TYPE_CHECKING:
    import pandas as pd

# Several epochs are graded in one pass, as long as their copies of Q fit in the processor's cache.
EPOCHS_AT_ONCE, VALUES_AT_ONCE = 64, 260_000

Columns = dict[str, Array]  # of a history, with a row for each epoch


class History:
    """Records the evaluations. It has its own random stream, and passes nothing to the learner."""

    def __init__(
        self, game: Listing, settings: AnySettings, rng: Stream, entry: Indices, symmetry: bool
    ) -> None:
        """`entry[edge]` is a move's place in the tables. With `symmetry`, like moves share one."""
        self._game, self._settings, self._rng, self._entry = game, settings, rng, entry
        self._graded = game.graph, entry
        if symmetry:  # the folded game gives the same grades, and is quicker to follow
            self._graded = game.folded[0], entry[game.folded[1]]
        self.epochs_at_once = min(max(1, VALUES_AT_ONCE // int(entry.max() + 1)), EPOCHS_AT_ONCE)
        self._waiting: list[Floats] = []
        self._measured: list[tuple[np.ndarray, ...]] = []

    def record(self, q: Floats) -> None:
        """Keep the Q-values of the epoch that has just ended, to be measured with some others."""
        self._waiting.append(q.copy())
        if len(self._waiting) == self.epochs_at_once:
            self._measure_waiting()

    def record_all(self, tables: Floats) -> None:
        """The same for several epochs. They are measured at once, which saves copying them."""
        self._measure_waiting()
        self._measure(tables)

    def _measure_waiting(self) -> None:
        if self._waiting:
            self._measure(np.array(self._waiting))
            self._waiting.clear()

    def _measure(self, tables: Floats) -> None:
        scores, games = np.empty(len(tables)), self._settings.test_games
        _play_test_games(tables, self._entry, self._game.graph, games, self._rng, scores)
        self._measured.append((scores, *grade_greedy(self._game, tables, *self._graded)))

    def columns(self) -> Columns:
        self._measure_waiting()
        test, exact, sound, unbeatable = map(np.concatenate, zip(*self._measured, strict=True))
        epoch = np.arange(self._settings.epochs + 1)
        return {
            "epoch": epoch,
            "games": epoch * self._settings.episodes_per_epoch,
            "current_epsilon": epsilon_schedule(self._settings),
            "test_score": test,
            "expected_score": exact,
            "unbeatable": unbeatable,
            "sound": sound,
        }


def as_frame(history: Columns) -> "pd.DataFrame":
    import pandas as pd  # not at the top: worker processes do without its time and memory

    return pd.DataFrame(history)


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
    tables: Floats, entry: Indices, game: Graph, games: int, rng: Stream, scores: Floats
) -> None:
    """Score each Q-matrix against a random opponent, X first, with no exploring or learning."""
    for i in range(len(tables)):
        total = 0.0
        for number in range(games):
            seat, state = number % 2, START
            while game.first[state] < game.first[state + 1]:
                start, end = game.first[state], game.first[state + 1]
                chance = random(rng)  # drawn on both turns; each seed's results depend on that
                if game.mover[state] == seat:
                    state = game.child[_greedy(tables[i], entry, start, end, rng)]
                else:
                    state = game.child[start + np.uint32(chance * (end - start))]
            total += game.result[seat, state] / 2
        scores[i] = total / games


@compiled
def _greedy(q: Floats, entry: Indices, start: int, end: int, rng: Stream) -> int:
    """A best of these edges. Editing the learner's choice must not make test games explore."""
    best, ties = -np.inf, 0
    for edge in range(start, end):
        best = max(best, q[entry[edge]])
    for edge in range(start, end):
        ties += int(q[entry[edge]] == best)
    skip = int(random(rng) * ties) if ties > 1 else 0
    for edge in range(start, end):
        skip -= int(q[entry[edge]] == best)
        if skip < 0:
            break
    return edge
