"""Ready measures for `over_seeds`, which take the history of a matrix or a network."""

import math
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ttt_lab.notebook import game_facts
from ttt_lab.notebook.verdicts import Measure
from ttt_lab.support.wording import decimals, score_text

GOAL_SHARE = 0.94  # of the way from the floor to the ceiling
TIC_TAC_TOE_GOAL = 0.95  # as `goal` gives it, for which the solver would have to be loaded


def goal(game: Any = None) -> float:
    """The exact score at which the speed of learning is timed: a round number under the ceiling."""
    game = game_facts.game_or_projects(game)
    floor, ceiling = game.floor.expected_score, game.ceiling.expected_score
    score: float = floor + GOAL_SHARE * (ceiling - floor)
    rounded = (round(score, places) for places in range(2, 9))
    return next((each for each in rounded if floor < each < ceiling), round(score, 9))


def speed(history: pd.DataFrame, goal: float) -> float:
    """The games until the score first reaches the goal, read off between epochs, or infinity."""
    games, curve = history["games"].to_numpy(float), history["expected_score"].to_numpy()
    if curve.max() < goal:
        return math.inf
    epoch = int(np.argmax(curve >= goal))
    around = slice(max(0, epoch - 1), epoch + 1)
    return float(np.interp(goal, curve[around], games[around]))


def jitter(history: pd.DataFrame) -> float:
    """The mean size of the score's change from epoch to epoch, over the last fifth."""
    late = np.abs(np.diff(history["expected_score"].to_numpy()[-max(2, len(history) // 5 + 1) :]))
    return float(late.sum() / max(1, len(late)))


def running(history: pd.DataFrame, column: str = "expected_score") -> float:
    """A column's mean without the first fifth, which is the climb."""
    return float(history[column].to_numpy()[len(history) // 5 :].mean())


def _games(games: float) -> str:
    return f"{round(games, -1):,.0f}" if math.isfinite(games) else "not reached"


def _speed_to(goal: float) -> Measure:
    return Measure(
        partial(speed, goal=goal),
        heading=f"Games to reach {goal}",
        noun=f"the number of games needed to score {goal}",
        format=_games,
        more_is_better=False,
        average="median",
        never=f"In no case do more than half of the runs reach a score of {goal}.",
        infinite="more than were played",
    )


def _share_of(column: str) -> Measure:
    return Measure(
        column,
        heading=column.capitalize(),
        noun=f"the share of {column} agents",
        format="{:.0%}".format,
        average="share",
    )


def measures(game: Any = None) -> dict[str, Measure]:
    """The ready measures, with the goal of this game; by default, of the project's."""
    return MEASURES | {"speed": _speed_to(goal(game))}


_score = partial(Measure, format="{:.4f}".format)
_excess = partial(Measure, format=partial(decimals, places=3), more_is_better=False)
MEASURES = {
    "speed": _speed_to(TIC_TAC_TOE_GOAL),
    "score": Measure(
        "expected_score", heading="Final exact score", noun="the final score", format=score_text
    ),
    "sound": _share_of("sound"),
    "unbeatable": _share_of("unbeatable"),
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
