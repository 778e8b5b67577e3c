"""What a run's history says about its learning, as single numbers."""

import math

import numpy as np
import pandas as pd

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
