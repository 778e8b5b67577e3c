"""What a run's history says about its learning, as single numbers."""

import math

import numpy as np
import pandas as pd

from ttt_core.game.positions import START, entries, game
from ttt_core.game.solver import exact_q
from ttt_core.learning.network_settings import NetworkSettings
from ttt_core.support.arrays import Floats

GOAL = 0.95  # the exact score at which the speed of learning is timed


def speed(history: pd.DataFrame) -> float:
    """The games until the score first reaches the goal, read off between epochs, or infinity."""
    games, curve = history["games"].to_numpy(float), history["expected_score"].to_numpy()
    if curve.max() < GOAL:
        return math.inf
    epoch = int(np.argmax(curve >= GOAL))
    around = slice(max(0, epoch - 1), epoch + 1)
    return float(np.interp(GOAL, curve[around], games[around]))


def jitter(history: pd.DataFrame) -> float:
    """The mean size of the score's change from epoch to epoch, over the last fifth."""
    late = np.abs(np.diff(history["expected_score"].to_numpy()[-max(2, len(history) // 5 + 1) :]))
    return float(late.sum() / max(1, len(late)))


def running(history: pd.DataFrame, column: str = "expected_score") -> float:
    """A column's mean without the first fifth, which is the climb."""
    return float(history[column].to_numpy()[len(history) // 5 :].mean())


def overestimate(q: Floats, settings: NetworkSettings) -> float:
    """What a learner expects from its first move, less the most that can be had; seats averaged."""
    first_turns = [START, *game().after[START]]
    truth = exact_q(settings.rewards, settings.discount)[first_turns]
    believed = np.where(np.isnan(truth), np.nan, q[entries(settings.symmetry)[first_turns]])
    excess = np.nanmax(believed, axis=1) - np.nanmax(truth, axis=1)
    return float(excess[0] + excess[1:].mean()) / 2
