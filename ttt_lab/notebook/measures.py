"""Ready measures for `over_seeds`, which take the history of a matrix or a network."""

import math
from functools import partial

import numpy as np
import pandas as pd

from ttt_lab.notebook.verdicts import Measure
from ttt_lab.support.wording import decimals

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


class _Speed(Measure):
    never = f"In no case do more than half of the runs reach a score of {GOAL}."
    infinite = "more than were played"


def _games(games: float) -> str:
    return f"{round(games, -1):,.0f}" if math.isfinite(games) else "not reached"


_score = partial(Measure, format="{:.4f}".format)
_excess = partial(Measure, format=partial(decimals, places=3), more_is_better=False)
MEASURES = {
    "speed": _Speed(
        speed,
        heading=f"Games to reach {GOAL}",
        noun=f"the number of games needed to score {GOAL}",
        format=_games,
        more_is_better=False,
        average="median",
    ),
    "score": _score("expected_score", heading="Final exact score", noun="the final score"),
    "unbeatable": Measure(
        "unbeatable",
        heading="Unbeatable",
        noun="the share of unbeatable agents",
        format="{:.0%}".format,
        average="share",
    ),
    "jitter": _score(jitter, more_is_better=False),
    "running score": _score(running),
}
NETWORK_MEASURES = {
    "overestimate": _excess(
        partial(running, column="overestimate"),
        heading="Running overestimate",
        noun="the running overestimate",
    ),
    "final overestimate": _excess("overestimate"),
}
