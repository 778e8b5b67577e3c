"""Short runs that show what a learner does. No learner is taken at its word, not even ours."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from random import Random
from typing import Any

import numpy as np

from ttt_core.game.board import Board, tic_tac_toe
from ttt_core.game.judge import references
from ttt_core.game.rules import Move
from ttt_core.learning import q_learning
from ttt_core.learning.agent import is_symmetric
from ttt_core.learning.learner_source import LearnerError
from ttt_core.learning.network_settings import AnySettings, NetworkSettings
from ttt_core.learning.settings import Settings, game_of
from ttt_core.learning.training import new_learner, train_compiled
from ttt_core.learning.user_learner import TrainingSession
from ttt_core.support.arrays import Floats
from ttt_core.support.threads import one_blas_thread, silently
from ttt_lab.check.learner import check, check_late
from ttt_lab.check.result import Check
from ttt_lab.method import replay
from ttt_lab.method.network_replay import network_is_as_described
from ttt_lab.method.traits import Profile, with_textbook_choices

PAIRS: dict[str, tuple[Any, Any]] = {  # two values of each setting that a learner might ignore
    "learning_rate": (0.3, 0.7),
    "learning_rate_decay": (0, 0.5),
    "discount": (0.8, 0.5),
    "epsilon": (0.3, 0.9),
    "initial_q": (0.5, -0.5),
    "symmetry": (False, True),
    "algorithm": ("q-learning", "sarsa"),
}

NETWORK_PAIRS: dict[str, tuple[Any, Any]] = {  # small, so that a few games show the difference
    "discount": (0.8, 0.5),
    "epsilon": (0.3, 0.9),
    "symmetry": (False, True),
    "batch_size": (8, 4),
    "games_per_update": (2, 3),
    "replay_size": (5_000, 100),
    "target_every": (10, 3),
    "double": (True, False),
    "focus": (0, 3),
}
NETWORK_GAMES = 400  # more than a replay memory usually waits for


class Compiled:
    """The built-in learner's steps, behind the four methods."""

    def __init__(self, settings: Settings, rng: Random) -> None:
        self.agent, self.rng = new_learner(settings), np.array([rng.getrandbits(64)], np.uint64)
        self.matrix = self.agent.q, self.agent.entry, game_of(settings).graph.first

    def q_values(self, board: Board) -> dict[Move, float]:
        values = self.agent.q[self.agent.entry[board.edges]].tolist()
        return dict(zip(board.legal_moves, values, strict=True))

    def choose(self, board: Board, epsilon: float) -> Move:
        edge, _ = q_learning.epsilon_greedy(*self.matrix, board.position, epsilon, self.rng)
        return board.game.moves[int(board.game.label[edge])]

    def learn(self, board: Board, move: Move, reward: float, next_board: Board) -> None:
        best = 0.0
        if not next_board.is_over:
            best, _, _ = q_learning.best_of(*self.matrix, next_board.position)
        q_learning.learn_from_move(self.agent, board.edge(move), reward, best)


@silently()
def probed(settings: AnySettings) -> Profile:
    if isinstance(settings, Settings):
        found = _of_matrix(settings)
    else:
        found = _of_own_network(settings) if settings.learner else _of_network(settings)
    whose = "own-learner" if settings.learner else "built-in"
    return replace(found, traits=found.traits | {whose})


def _of_matrix(settings: Settings) -> Profile:
    if settings.learner:
        steps = check(settings)
        if steps.ok:
            steps = check_late(settings)
        is_known = _confirms(replay.sessions_are_as_described)
        is_stock = _built_in_steps().ok and _built_in_loop_is_known(Settings())
    else:
        steps = _built_in_steps()
        is_known = _built_in_loop_is_known(settings)
        is_stock = steps.ok and is_known
    is_known = is_known and "failure" not in steps.topics
    is_known = is_known and _confirms(replay.epochs_are_as_described, settings)
    findings = [x for topic, found in steps.topics.items() if topic != "failure" for x in found]

    used, game = _used_settings(settings), game_of(settings)
    follows_rule = not steps.topics.get("update")
    is_greedy = is_known and not steps.topics.get("choice")
    holds = {
        "epsilon-greedy": is_greedy,
        "one-step": is_known and follows_rule,
        "own-numbers": is_known and not follows_rule and steps.is_q_learning,
        "schedule": is_greedy and "epsilon" in used,
        "reply": is_known and (bool(settings.learner) or settings.opponent != "self"),
        "compiled": is_known and is_stock and not settings.learner,
        "stock-code": is_stock,
        "own-method": not is_known or bool(findings),
        "textbook": _is_textbook(with_textbook_choices(settings), used)
        and not _is_textbook(settings, used),
        "random-opponent": settings.opponent == "random",
        "tic-tac-toe": game == tic_tac_toe(),
        "symmetric-game": game.has_symmetry,
        "gamble": references(game)["best"].expected_score > game.ceiling.expected_score + 1e-9,
    }
    traits = frozenset(used | {trait for trait in holds if holds[trait]})
    start = _start(settings)
    lowest, highest = float(start.min()), float(start.max())
    return Profile(traits, lowest, highest, _shares(settings), findings, is_unknown=not is_known)


def _of_network(settings: NetworkSettings) -> Profile:
    is_known = _confirms(network_is_as_described)
    is_known = is_known and _confirms(replay.epochs_are_as_described, settings)
    if not is_known:
        return Profile(frozenset({"epsilon", "own-method"}), is_unknown=True)
    if _built_in_steps().topics.get("choice"):  # the network borrows the matrix's choice of moves
        epsilon = {"epsilon"} & _used_settings(Settings())
        return Profile(frozenset({*epsilon, "own-method", "stock-code"}))
    return Profile(frozenset({"epsilon", "epsilon-greedy", "schedule", "stock-code"}))


def _of_own_network(settings: NetworkSettings) -> Profile:
    """Only its author can describe it. We say what `check` finds, and which settings it heeds."""
    steps, used = check(settings), _used_by_network(settings)
    is_known = _confirms(replay.sessions_are_as_described)
    is_known = is_known and _confirms(replay.epochs_are_as_described, settings)
    is_greedy = is_known and not steps.topics.get("choice") and "failure" not in steps.topics
    holds = {
        "epsilon-greedy": is_greedy,
        "schedule": is_greedy and "epsilon" in used,
        "own-method": True,
        "random-opponent": settings.opponent == "random",
    }
    traits = frozenset(used | {trait for trait in holds if holds[trait]})
    return Profile(traits, findings=steps.findings, remarks=steps.remarks, is_unknown=not is_known)


def _used_by_network(settings: NetworkSettings) -> set[str]:
    """The settings that are seen to make a difference to what a user's network learns."""
    pairs = dict(NETWORK_PAIRS)
    pairs["learning_rate"] = settings.learning_rate, settings.learning_rate / 2
    layers = len(settings.hidden)  # the class may be written for just so many
    pairs["hidden"] = (16,) * layers, (12,) * layers
    base = replace(settings, **{name: pair[0] for name, pair in pairs.items()}, opponent="random")
    others = {name: replace(base, **{name: pair[1]}) for name, pair in pairs.items()}
    others["rewards"] = replace(base, reward_win=base.reward_win / 2 - 0.3, reward_loss=-0.7)
    usual = _first_values(base)
    if usual is None or _first_values(base) != usual:  # then a difference would show nothing
        return set()
    return {name for name, other in others.items() if _first_values(other) not in (usual, None)}


@one_blas_thread()
def _first_values(settings: NetworkSettings) -> list[float] | None:
    """The values of the first moves after a few games, or None if it fails with these settings."""
    try:
        (session := TrainingSession(settings)).play(NETWORK_GAMES, settings.epsilon)
        return list(session.values_of(session.game.start))
    except LearnerError:
        return None


@cache
def _built_in_steps() -> Check:
    return check(Compiled)


def _built_in_loop_is_known(settings: Settings) -> bool:
    """Where `check` has found how the update departs, the report can say that instead."""
    follows_rule = not _built_in_steps().topics.get("update")
    if follows_rule and not _confirms(replay.update_is_the_rule):
        return False
    return _confirms(replay.matrix_is_as_described, settings, follows_rule)


def _confirms(probe: Callable[..., bool], *arguments: Any) -> bool:
    """An edit may have changed the very functions that a probe calls."""
    try:
        return probe(*arguments)
    except Exception:
        return False


def _used_settings(settings: Settings) -> set[str]:
    """The settings that make a difference to what it learns."""
    base = replace(settings, **{name: pair[0] for name, pair in PAIRS.items()}, opponent="random")
    others = {name: replace(base, **{name: pair[1]}) for name, pair in PAIRS.items()}
    win, draw = base.reward_win / 2 + 3, base.reward_draw / 2 + 1
    others["rewards"] = replace(base, reward_win=win, reward_draw=draw, reward_loss=-3.5)
    usual = _table(base)
    return {name for name, other in others.items() if (_table(other) != usual).any()}


def _is_textbook(settings: Settings, used: set[str]) -> bool:
    has_rewards = "rewards" in used and settings.rewards == (-1, 0, 1)
    return has_rewards and not _start(settings).any() and not _shares(settings)


def _start(settings: Settings) -> Floats:
    """The values of all legal moves before training."""
    return _table(settings, games=0)


def _shares(settings: Settings) -> bool:
    return is_symmetric(game_of(settings), _table(replace(settings, learning_rate=0.3)))


def _table(settings: Settings, games: int = 300) -> Floats:
    """[edge]: the values after a few games."""
    if settings.learner:
        (session := TrainingSession(settings)).play(games, settings.epsilon)
        return session.table()
    learner = train_compiled(
        replace(settings, epochs=min(1, games), episodes_per_epoch=max(1, games))
    )[0]
    return learner.q[learner.entry]
