"""What many seeds say about one set-up: a few measures, each with a 95% interval."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ttt_core.game.positions import START, entries, game
from ttt_core.game.solver import exact_q
from ttt_core.learning.network_settings import NetworkSettings
from ttt_core.support.arrays import Floats
from ttt_core.support.estimates import Estimate, mean, median, share

GOAL = 0.95  # the exact score at which the speed of learning is timed


@dataclass(frozen=True)
class Outcome:
    games: Floats  # [epoch]
    scores: Floats  # [seed, epoch]: exact
    measures: dict[str, Estimate]
    overestimates: Floats | None = None  # [seed, epoch]: for networks


def measure(histories: Sequence[pd.DataFrame]) -> Outcome:
    """Sum up the runs of one set-up on different seeds."""
    games = histories[0]["games"].to_numpy(float)
    scores = np.array([history["expected_score"] for history in histories])
    late = np.abs(np.diff(scores[:, -max(2, len(games) // 5 + 1) :]))
    settled = len(games) // 5  # the first fifth is the climb
    measures = {
        "speed": median(np.array([games_to_goal(games, curve) for curve in scores])),
        "score": mean(scores[:, -1]),
        "running score": mean(scores[:, settled:].mean(axis=1)),
        "unbeatable": share(np.array([run["unbeatable"].iloc[-1] for run in histories])),
        "jitter": mean(late.sum(axis=1) / max(1, late.shape[1])),
    }
    if "overestimate" not in histories[0]:
        return Outcome(games, scores, measures)
    excess = np.array([history["overestimate"] for history in histories])
    measures["overestimate"] = mean(excess[:, settled:].mean(axis=1))
    measures["final overestimate"] = mean(excess[:, -1])
    return Outcome(games, scores, measures, excess)


def overestimate(q: Floats, settings: NetworkSettings) -> float:
    """What a learner expects from its first move, less the most that can be had; seats averaged."""
    first_turns = [START, *game().after[START]]
    truth = exact_q(settings.rewards, settings.discount)[first_turns]
    believed = np.where(np.isnan(truth), np.nan, q[entries(settings.symmetry)[first_turns]])
    excess = np.nanmax(believed, axis=1) - np.nanmax(truth, axis=1)
    return float(excess[0] + excess[1:].mean()) / 2


def games_to_goal(games: Floats, curve: Floats) -> float:
    """When a curve first reaches the goal, read off between two epochs; infinity if never."""
    if curve.max() < GOAL:
        return math.inf
    epoch = int(np.argmax(curve >= GOAL))
    around = slice(max(0, epoch - 1), epoch + 1)
    return float(np.interp(GOAL, curve[around], games[around]))
