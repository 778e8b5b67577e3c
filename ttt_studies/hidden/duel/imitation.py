"""A network that learns to copy recorded games, and how well it does on games that it never saw."""

from typing import NamedTuple

import numpy as np

from ttt_core.neural.adam import Adam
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


class Imitation(NamedTuple):
    policy: Network
    accuracy: float  # the share of held-out moves that it would have made too
    balanced_accuracy: float  # the same for each action, averaged over the actions that occur
    counts: Array  # [action]: in the training games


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
    with one_blas_thread(), progress(updates, "updates") as advance:
        for update in range(updates):
            batch = training.rows(rng.integers(len(training.action), size=BATCH))
            _, gradient = cross_entropy(mlp, batch, weights[batch.action])
            adam.step(gradient, RATE * (1 - update / updates))
            advance(1)
        outputs = np.where(held_out.legal, mlp(held_out.features), -np.inf)
    right = outputs.argmax(axis=1) == held_out.action
    by_action = [right[held_out.action == action].mean() for action in np.unique(held_out.action)]
    policy = Network(game, mlp, greedy=True, games=len(recording) - len(recording) // HELD_OUT)
    return Imitation(policy, float(right.mean()), float(np.mean(by_action)), counts)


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
