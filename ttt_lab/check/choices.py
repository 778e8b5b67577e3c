"""Probing how a learner chooses, and where its chance comes from. A network's is probed alike."""

import math
import pickle
import random
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from ttt_core.game.board import Board
from ttt_core.game.rules import Move
from ttt_core.learning.learner_source import class_of
from ttt_core.learning.network_settings import AnySettings
from ttt_core.learning.settings import game_of
from ttt_core.learning.user_learner import TrainingSession
from ttt_lab.check.spy import Choice, Watcher, named
from ttt_lab.support.wording import listed

GAMES, CHOICES = 120, 900  # in each trial; for a move on one board
UNLIKELY = 4.5  # standard deviations


def first_choice(settings: AnySettings) -> Board:
    """The earliest board with more than one move, which is usually the start."""
    game = game_of(settings)
    return game.board_at(int(np.argmax(game.move_counts > 1)))


def unrepeatable(settings: AnySettings, may_seed_others: bool = False) -> list[str]:
    """All chance must come from rng, and asking for values, as test games do, must change none.

    A network may seed other generators, as is usual with PyTorch, if one seed gives one run.
    """
    settings, state = replace(settings, learner=class_of(settings.learner)), _global_state()
    first, again, start = _moves(settings), _moves(settings), game_of(settings).start.text
    foreign = "It takes random numbers from something other than rng"
    if state != _global_state() and not may_seed_others:
        return [f"{foreign}: games from {start} should leave the global generators as they were."]
    for cause, other in {
        f"{foreign}, or its instances share a table": again,
        "Asking for q_values, as test games do, changes its play, as when they are drawn from rng "
        "on first sight": _moves(settings, asked=True),
    }.items():
        for (board, one), (_, two) in zip(first, other, strict=False):
            if one != two:
                return [f"{cause}: two runs with one seed should agree on {board.text}, but it "
                        f"chose {one} and {two}."]  # fmt: skip
    if may_seed_others:
        return []
    opening = first_choice(settings)
    if len({move for board, move in first if board == opening}) > 1 and (
        first == _moves(settings, rng=random.Random(1))
    ):
        return [f"{foreign}: another rng should give other games from {start}, and gave the same."]
    return []


def _global_state() -> bytes:
    return pickle.dumps((random.getstate(), np.random.get_state()))  # noqa: NPY002


def _moves(
    settings: AnySettings, asked: bool = False, rng: random.Random | None = None
) -> list[tuple[Board, Move]]:
    session, moves = TrainingSession(settings, rng=rng), []
    learner = session.learners[0]

    def learn(board: Board, move: Move, reward: float, next_board: Board) -> None:
        moves.append((board, move))
        learner.learn(board, move, reward, next_board)
        for earlier, _ in moves[-5:] if asked and next_board.is_over else ():
            learner.q_values(earlier)

    session.learners = [SimpleNamespace(choose=learner.choose, learn=learn)] * 2
    session.play(GAMES, 0.3)
    return moves


def not_epsilon_greedy(choices: list[Choice]) -> list[str]:
    found = []
    for epsilon in sorted({each.epsilon for each in choices}):
        made = [each for each in choices if each.epsilon == epsilon]
        chances = [epsilon * (1 - len(x.best) / len(x.board.legal_moves)) for x in made]
        others = [each for each in made if each.move not in each.best]
        spread = math.sqrt(sum(chance * (1 - chance) for chance in chances))
        if abs(len(others) - sum(chances)) > UNLIKELY * spread:
            case = (others or made)[-1]
            due = f"about {sum(chances):.0f}" if epsilon else "none"
            found.append(
                f"By the ε that it is given, its choice is not ε-greedy: with ε = {epsilon:g}, the "
                f"assignment's rule passes over the best value in {due} of {len(made)} moves, and "
                f"it did in {len(others)}; on {case.board.text}, with the best value on "
                f"{listed([str(move) for move in case.best])}, it chose {case.move}."
            )
    return found[:1]


def uneven(settings: AnySettings, epsilon: float) -> list[str]:
    """Untrained, it should spread its moves evenly: with ε = 0 over the best, with 1 over all."""
    board, watcher = first_choice(settings), Watcher(TrainingSession(settings).learners[0])
    moves = Counter(watcher.choose(board, epsilon) for _ in range(CHOICES // 2))
    among = board.legal_moves if epsilon else watcher.choices[0].best
    due, rarest = CHOICES / 2 / len(among), min(among, key=lambda move: moves[move])
    if moves[rarest] >= due - UNLIKELY * math.sqrt(due):
        return []
    return [
        f"It does not {'explore' if epsilon else 'break ties'} evenly at random: untrained and "
        f"with ε = {epsilon:g} on {board.text}, the assignment's rule plays {named(board, rarest)} "
        f"about {due:.0f} times in {CHOICES // 2}, and it did {moves[rarest]} times."
    ]
