"""A network that learns to copy recorded games, and how well it does on games that it never saw."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ttt_core.neural.adam import Adam
from ttt_core.neural.mlp import MLP
from ttt_core.support.arrays import Array
from ttt_core.support.errors import InputError, expect
from ttt_core.support.parallel import progress
from ttt_core.support.ranges import FRACTION, LAYERS, SEED
from ttt_core.support.rules import whole
from ttt_core.support.threads import one_blas_thread
from ttt_studies.hidden.duel.records import Recording
from ttt_studies.hidden.networks import Network, new_mlp
from ttt_studies.hidden.settings import DuelSettings
from ttt_studies.hidden.supervised import Moves, cross_entropy

BATCH, RATE = 256, 0.02  # the rate falls evenly to 0
BALANCE = 0.5
HELD_OUT = 5  # one game in so many
CHECKS = 10  # of the loss and the accuracy, closer together at the start
COLUMNS = ["updates", "training loss", "training accuracy", "held-out loss", "held-out accuracy"]


class Imitation(NamedTuple):
    policy: Network
    accuracy: float  # the share of held-out moves that it would have made too
    balanced_accuracy: float  # the same for each action, averaged over the actions that occur
    counts: Array  # [action]: in the training games
    history: pd.DataFrame  # the updates so far, with the training and held-out loss and accuracy


def imitate(
    recording: Recording,
    seed: int = 0,
    *,
    balance: float = BALANCE,
    updates: int = 1000,
    hidden: tuple[int, ...] = DuelSettings.hidden,
) -> Imitation:
    """A move weighs 1 / (its action's count)^balance, so that at 1 all actions weigh alike.

    Whole games are held out, as the moves of one game are much alike.
    """
    expect(recording, Recording, "Give a recording, from hidden.record")
    balance, updates = FRACTION.check("balance", balance), whole(0, 10**9).check("updates", updates)
    game, rng = recording.game, np.random.default_rng(SEED.check("seed", seed))
    training, held_out = split(recording)
    counts = np.bincount(training.action, minlength=len(game.actions))
    weights = (np.maximum(counts, 1) ** -balance).astype(np.float32)
    mlp = new_mlp(game, LAYERS.check("hidden", hidden), rng)
    adam = Adam(mlp.parameters)
    checks = set(np.geomspace(1, max(1, updates), CHECKS).round())
    sample = training.rows(np.arange(0, len(training.action), HELD_OUT - 1))  # as many as held out
    history = []
    with one_blas_thread(), progress(updates, "updates") as advance:
        for update in range(updates):
            batch = training.rows(rng.integers(len(training.action), size=BATCH))
            _, gradient = cross_entropy(mlp, batch, weights[batch.action])
            adam.step(gradient, RATE * (1 - update / updates))
            if update + 1 in checks:
                fits = (*_fit(mlp, sample, weights), *_fit(mlp, held_out, weights))
                history.append((update + 1, *fits))
            advance(1)
        right = _outputs(mlp, held_out).argmax(axis=1) == held_out.action
    by_action = [right[held_out.action == action].mean() for action in np.unique(held_out.action)]
    policy = Network(game, mlp, greedy=True, games=len(recording) - len(recording) // HELD_OUT)
    curves = pd.DataFrame(history, columns=COLUMNS)
    return Imitation(policy, float(right.mean()), float(np.mean(by_action)), counts, curves)


def split(recording: Recording) -> tuple[Moves, Moves]:
    """The moves to learn from, and those to test on."""
    steps = [
        (games, seen.features, seen.legal, made) for games, seen, made in recording.decisions()
    ]
    games, *columns = map(np.concatenate, zip(*steps, strict=True))
    held = games % HELD_OUT == HELD_OUT - 1
    if held.all() or not held.any():
        raise InputError(f"It takes at least {HELD_OUT} games, with choices in them, to imitate.")
    moves = Moves(*columns)
    return moves.rows(np.flatnonzero(~held)), moves.rows(np.flatnonzero(held))


def _outputs(mlp: MLP, moves: Moves) -> Array:
    return np.where(moves.legal, mlp(moves.features), -np.inf)


def _fit(mlp: MLP, moves: Moves, weights: Array) -> tuple[float, float]:
    """The loss and the accuracy. It stays with logarithms, as a tiny chance would round to 0."""
    outputs = _outputs(mlp, moves)
    outputs -= outputs.max(axis=1, keepdims=True)
    made = outputs[np.arange(len(outputs)), moves.action]
    losses = np.log(np.exp(outputs).sum(axis=1)) - made
    loss = np.average(losses, weights=weights[moves.action])
    return float(loss), float(np.mean(outputs.argmax(axis=1) == moves.action))
