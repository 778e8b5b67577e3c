"""Checking a user's network: in games for its choices, and in drills for what it learns."""

from dataclasses import replace
from typing import Any

import numpy as np

from ttt_core.learning.answers import legal_values
from ttt_core.learning.learner_source import LearnerError, class_of
from ttt_core.learning.network_settings import NetworkSettings
from ttt_core.learning.user_learner import NanGuard, TrainingSession, is_overflow
from ttt_core.support.threads import one_blas_thread
from ttt_lab.check import choices
from ttt_lab.check.result import Check, failure
from ttt_lab.check.spy import Watcher, formatted, named
from ttt_lab.check.targets import Targets

GAMES = 100  # with each ε
BOARDS = 40  # on which its answers are compared with each other
ROUNDING = 1e-3  # a batch of float32 may round otherwise than one board
# The most that the drills allow of the settings that make a network slow to answer them.
QUICK = {"batch_size": 32, "games_per_update": 1, "target_every": 20}


@one_blas_thread()
def check_network(settings: NetworkSettings) -> Check:
    """It keeps its own learning rate and layers, since those have to suit each other."""
    # The file is run once, so that a variable which all instances share will show.
    settings = replace(settings, learner=class_of(settings.learner))
    try:
        in_games = _in_games(settings)
    except LearnerError as error:
        # A wrong target often makes the values overflow, and a drill may show which it is.
        in_drills = _in_drills(settings) if is_overflow(error) else Check({})
        return in_drills if in_drills.topics.get("update") else Check({"failure": [failure(error)]})
    if in_games.get("randomness") or in_games.get("update"):  # a drill would show nothing more
        return Check(in_games)
    in_drills = _in_drills(settings)
    return replace(in_drills, topics={**in_games, **in_drills.topics})


def _in_games(settings: NetworkSettings) -> dict[str, list[str]]:
    """In the order in which a network is written: the values, the choice, the update."""
    if found := _unsteady_values(settings) or choices.unrepeatable(settings, may_seed_others=True):
        return {"randomness": found}
    session = TrainingSession(settings)
    network = session.learners[0]
    watcher = Watcher(NanGuard(network))
    session.learners = [watcher, watcher]
    for epsilon in (1.0, 0.25, 0.25, 0.0, 0.0):
        session.play(GAMES, epsilon)
    session.learners = [network, network]
    found = choices.not_epsilon_greedy(watcher.choices) or choices.uneven(settings, epsilon=1.0)
    return {"choice": found, "update": _other_values_in_a_batch(session)}


def _in_drills(settings: NetworkSettings) -> Check:
    quick: dict[str, Any] = {key: min(most, getattr(settings, key)) for key, most in QUICK.items()}
    try:
        return Targets(replace(settings, **quick)).probe()
    except LearnerError as error:
        return Check({"failure": [failure(error)]})


def _unsteady_values(settings: NetworkSettings) -> list[str]:
    session = TrainingSession(settings)
    board = session.game.start
    first, second = session.values_of(board), session.values_of(board)
    for move, one, other in zip(board.legal_moves, first, second, strict=True):
        if one != other:
            return [
                f"Asked twice for the value of {named(board, move)} of {board.text}, it gave "
                f"{formatted(one)} and then {formatted(other)}. Any noise, such as dropout, has to "
                "be off in q_values."
            ]
    return []


def _other_values_in_a_batch(session: TrainingSession) -> list[str]:
    game, network = session.game, session.learners[0]
    unfinished = np.flatnonzero(game.unfinished)
    positions = unfinished[:: 1 + len(unfinished) // BOARDS]
    together = iter(session.values(positions))
    for board in map(game.board_at, positions.tolist()):
        row = legal_values(network.q_values(board), board)
        for move, alone in zip(board.legal_moves, map(float, row), strict=True):
            if abs((in_batch := next(together)) - alone) > ROUNDING * max(1, abs(alone)):
                return [
                    f"Its batch_q_values and q_values disagree: for {named(board, move)} of "
                    f"{board.text}, they gave {formatted(in_batch)} and {formatted(alone)}."
                ]
    return []
