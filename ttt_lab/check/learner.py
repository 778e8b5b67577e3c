"""`check`: where a learner departs from the assignment's rule, as seen through its four methods.

It is only ever asked to play whole games, so it may keep a game's moves or choose ahead.
"""

import math
import pickle
import random
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

import numpy as np

from ttt_core.game.board import Board
from ttt_core.game.rules import Move
from ttt_core.learning.history import epsilon_schedule
from ttt_core.learning.learner_source import LearnerError, class_of
from ttt_core.learning.q_learning import opponent_with
from ttt_core.learning.settings import Settings, game_of, with_sources
from ttt_core.learning.user_learner import TrainingSession
from ttt_core.support.errors import InputError
from ttt_core.support.parallel import progress
from ttt_core.support.user_source import UNWRITTEN
from ttt_lab.check.diagnoses import departures, fit_q_learning
from ttt_lab.check.spy import Choice, Spy, Step, formatted, named
from ttt_lab.support.wording import listed

GAMES, CHOICES = 120, 900  # in each trial; for a move on one board
# No two numbers are alike, so that each can be told from the others.
KEYS = ("learning_rate", "discount", "reward_win", "reward_draw", "reward_loss", "initial_q")
TRIALS = {  # by ε
    0.25: (0.3, 0.8, 3, 1.5, -7, 0.5),
    0.0: (0.9, 0.6, -2, -3, -5, 2),
    1.0: (0.45, 0.7, 4, -1, -6, -1.25),
}
UNLIKELY = 4.5  # standard deviations


@dataclass(frozen=True, repr=False)
class Check:
    topics: Mapping[str, list[str]]  # "failure", "randomness", "choice" and "update"
    is_q_learning: bool = False  # if perhaps with a step size, discount or rewards of its own

    @property
    def findings(self) -> list[str]:
        return [finding for found in self.topics.values() for finding in found]

    @property
    def ok(self) -> bool:
        return not self.findings

    def __bool__(self) -> bool:
        return self.ok

    def _repr_markdown_(self) -> str:
        return repr(self).replace(":\n", ":\n\n", 1).replace("_", r"\_")

    def __repr__(self) -> str:
        if self.ok:
            return "It follows the assignment's rule in every probe."
        is_unwritten = UNWRITTEN in self.findings[0]
        verdict = (
            "It is not finished yet" if is_unwritten else "It differs from the assignment's rule"
        )
        return "\n- ".join([f"{verdict}:", *self.findings])


def check(
    learner: type | str | Settings, options: Mapping[str, Any] | None = None, game: Any = None
) -> Check:
    """Probe a class, a name such as "learner.py:QLearner", or the learner of some settings.

    It plays the game that is named, or else that of the settings, or else tic-tac-toe.
    """
    base = learner if isinstance(learner, Settings) else Settings(learner=learner)
    base = base if game is None else replace(base, game=game)
    if not base.learner:
        raise InputError('Name a learner to check: a class, or text such as "learner.py:QLearner".')
    base = with_sources(replace(base, options=options or base.options, opponent="random", seed=0))
    class_of(base.learner)  # a learner that can't even be loaded is bad input, not a finding
    trials: dict[float, Settings] = {}
    for epsilon, values in TRIALS.items():
        changes: dict[str, Any] = dict(zip(KEYS, values, strict=True))
        trials[epsilon] = replace(base, **changes, epsilon=0.6, symmetry=epsilon < 1)
    spies: list[Spy] = []
    first_choice = _first_choice(base)
    topics: dict[str, list[str]] = {}
    try:
        # In the order in which a learner is written: the table, the choice, the update.
        TrainingSession(trials[0.25]).values(np.zeros(1, int))
        topics["randomness"] = _randomness(trials[0.25])
        for epsilon, settings in trials.items():
            spies.append(spy := Spy(settings))
            spy.session.play(GAMES, epsilon)
            spy.check_other_boards()
        spies.append(_repeated_games(replace(trials[0.0], initial_q=-0.25)))
        if isinstance(learner, Settings):  # its own numbers may lie where no trial's do
            spies.append(spy := Spy(base))
            spy.session.play(GAMES, 0.25)
        for _ in range(CHOICES):  # in games, so many moves tie that exploring seldom shows
            spies[0].choose(first_choice, 0.25)
        for _ in range(3 * CHOICES):  # and a floor under ε, such as 0.01, shows only now and then
            spies[1].choose(first_choice, 0.0)
        topics["choice"] = _choice([x for spy in spies for x in spy.choices]) or _ties(trials[0])
    except LearnerError as error:
        topics["failure"] = [re.sub(r"\n    .*|\n ", "", str(error))]
    steps = [step for spy in spies for step in spy.steps]
    topics["update"] = [_finding(*each) for each in departures(steps)]
    side_effects = [spy.side_effect for spy in spies if spy.side_effect]
    if not topics.get("randomness"):  # or else values may change for reasons of their own
        topics["update"] += side_effects[:1]
    return Check(topics, "failure" not in topics and not side_effects and fit_q_learning(steps))


def check_late(settings: Settings) -> Check:
    """The last games of the whole run, for a learner that changes its ways as it goes on."""
    settings = with_sources(replace(settings, opponent="random"))
    spy = Spy(settings)
    with spy.paused(), progress(settings.games) as advance:
        for epsilon in epsilon_schedule(settings)[1:].tolist():
            spy.session.play(settings.episodes_per_epoch, epsilon)
            advance(settings.episodes_per_epoch)
    for epsilon in (0.0, 0.5):
        spy.session.play(2 * GAMES, epsilon)
    found = {
        "choice": _choice(spy.choices),
        "update": [_finding(*x) for x in departures(spy.steps)],
    }
    topics = {topic: [f"At the end of its run: {x}" for x in found[topic]] for topic in found}
    return Check(topics, fit_q_learning(spy.steps))


def _first_choice(settings: Settings) -> Board:
    """The earliest board with more than one move, which is usually the start."""
    game = game_of(settings)
    return game.board_at(int(np.argmax(game.move_counts > 1)))


def _repeated_games(settings: Settings) -> Spy:
    """The same few games over and over, all ending below the start, until whole rows have sunk.

    Only then does a maximum show that it strays to taken squares.
    """
    game = game_of(settings)
    is_first_move = np.arange(len(game.parent)) == game.graph.first[game.parent]
    spy = Spy(settings, opponent_with(game, game.even_policy(is_first_move)))
    for _ in range(GAMES):
        spy.session.rng.seed(0)
        spy.session.play(1, 0.0)
    return spy


def _randomness(settings: Settings) -> list[str]:
    """All chance must come from rng, and asking for values, as test games do, must change none."""
    settings, state = replace(settings, learner=class_of(settings.learner)), _global_state()
    first, again, start = _moves(settings), _moves(settings), game_of(settings).start.text
    foreign = "It takes random numbers from something other than rng"
    if state != _global_state():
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
    opening = _first_choice(settings)
    if len({move for board, move in first if board == opening}) > 1 and (
        first == _moves(settings, rng=random.Random(1))
    ):
        return [f"{foreign}: another rng should give other games from {start}, and gave the same."]
    return []


def _global_state() -> bytes:
    return pickle.dumps((random.getstate(), np.random.get_state()))  # noqa: NPY002


def _moves(
    settings: Settings, asked: bool = False, rng: random.Random | None = None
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


def _choice(choices: list[Choice]) -> list[str]:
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


def _ties(settings: Settings) -> list[str]:
    """Untrained, it should spread its moves evenly: over the best, and with ε = 1 over all."""
    board = _first_choice(settings)
    for epsilon, what in ((0.0, "break ties"), (1.0, "explore")):
        spy = Spy(settings)
        moves = Counter(spy.choose(board, epsilon) for _ in range(CHOICES // 2))
        among = board.legal_moves if epsilon else spy.choices[0].best
        due, rarest = CHOICES / 2 / len(among), min(among, key=lambda move: moves[move])
        if moves[rarest] < due - UNLIKELY * math.sqrt(due):
            return [
                f"It does not {what} evenly at random: untrained and with ε = {epsilon:g} on "
                f"{board.text}, the assignment's rule plays {named(board, rarest)} about "
                f"{due:.0f} times in {CHOICES // 2}, and it did {moves[rarest]} times."
            ]
    return []


def _finding(cause: str, step: Step) -> str:
    ahead = "the game over" if step.over else f"max Q(s′) = {formatted(step.best)}"
    return (
        f"{cause}: for {named(step.board, step.move)} of {step.board.text}, with "
        f"Q = {formatted(step.old)}, "
        f"r = {formatted(step.reward)}, {ahead}, η = {step.eta:g} and γ = {step.gamma:g}, "
        f"the assignment's rule gives {formatted(step.rule())}, and it gave {formatted(step.new)}."
    )
