"""`check`: where a learner departs from the assignment's rule, as seen through its four methods.

It is judged by whole games alone, so it may keep a game's moves or choose ahead.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ttt_core.learning.agent import is_symmetric
from ttt_core.learning.history import epsilon_schedule
from ttt_core.learning.learner_source import LearnerError, class_of
from ttt_core.learning.network_settings import AnySettings, NetworkSettings
from ttt_core.learning.q_learning import opponent_with
from ttt_core.learning.settings import Settings, game_of, with_sources
from ttt_core.learning.user_learner import TrainingSession
from ttt_core.support.errors import InputError
from ttt_core.support.parallel import progress
from ttt_core.support.threads import silently
from ttt_lab.check.choices import (
    CHOICES,
    GAMES,
    first_choice,
    not_epsilon_greedy,
    uneven,
    unrepeatable,
)
from ttt_lab.check.diagnoses import departures, fit_q_learning
from ttt_lab.check.network import check_network
from ttt_lab.check.result import Check, failure
from ttt_lab.check.spy import Spy, Step, close, formatted, named

# No two numbers are alike, so that each can be told from the others. Some rewards are not whole.
KEYS = ("learning_rate", "discount", "reward_win", "reward_draw", "reward_loss", "initial_q")
TRIALS = {  # by ε
    0.25: (0.3, 0.8, 3.25, 1.5, -7.75, 0.5),
    0.0: (0.9, 0.6, -2, -3, -5, 2),
    1.0: (0.45, 0.7, 4, -1, -6, -1.25),
}
ODD_STEPS = 40


@silently()
def check(
    learner: type | str | AnySettings, options: Mapping[str, Any] | None = None, game: Any = None
) -> Check:
    """Probe a class, a name such as "learner.py:QLearner", or the learner of some settings.

    The learner of a NetworkSettings is probed as a network, and any other as a matrix. It plays the
    game that is named, or else that of the settings, or else tic-tac-toe.
    """
    base = learner if isinstance(learner, AnySettings) else Settings(learner=learner)
    base = base if game is None else replace(base, game=game, course_game="")
    if not base.learner:
        raise InputError('Name a learner to check: a class, or text such as "learner.py:QLearner".')
    base = with_sources(replace(base, options=options or base.options, opponent="random", seed=0))
    class_of(base.learner)  # a learner that can't even be loaded is bad input, not a finding
    if isinstance(base, NetworkSettings):
        return check_network(base)
    return _check_matrix(base, with_own_numbers=isinstance(learner, Settings))


def _check_matrix(base: Settings, with_own_numbers: bool) -> Check:
    trials: dict[float, Settings] = {}
    for epsilon, values in TRIALS.items():
        changes: dict[str, Any] = dict(zip(KEYS, values, strict=True))
        trials[epsilon] = replace(base, **changes, epsilon=0.6, symmetry=epsilon < 1)
    spies: list[Spy] = []
    opening = first_choice(base)
    topics: dict[str, list[str]] = {}
    remarks: list[str] = []
    try:
        # In the order in which a learner is written: the table, the choice, the update.
        TrainingSession(trials[0.25]).values(np.zeros(1, int))
        topics["randomness"] = unrepeatable(trials[0.25])
        for epsilon, settings in trials.items():
            spies.append(spy := Spy(settings))
            spy.session.play(GAMES, epsilon)
            spy.check_other_boards()
        spies.append(_repeated_games(replace(trials[0.0], initial_q=-0.25)))
        if with_own_numbers:  # those may lie where no trial's do
            spies.append(spy := Spy(base))
            spy.session.play(GAMES, 0.25)
        for _ in range(CHOICES):  # in games, so many moves tie that exploring seldom shows
            spies[0].choose(opening, 0.25)
        for _ in range(3 * CHOICES):  # and a floor under ε, such as 0.01, shows only now and then
            spies[1].choose(opening, 0.0)
        if with_own_numbers:
            remarks = _unheeded(base, spies[0])
        topics["choice"] = (
            not_epsilon_greedy([choice for spy in spies for choice in spy.choices])
            or uneven(trials[0], epsilon=0.0)
            or uneven(trials[0], epsilon=1.0)
        )
    except LearnerError as error:
        topics["failure"] = [failure(error)]
    steps = [step for spy in spies for step in spy.steps]
    topics["update"] = []
    if any(departures(steps)):
        topics["update"] = [_finding(*x) for x in departures(steps, _odd_steps(trials[0.25]))]
    side_effects = [spy.side_effect for spy in spies if spy.side_effect]
    if not topics.get("randomness"):  # or else values may change for reasons of their own
        topics["update"] += side_effects[:1]
    is_q_learning = "failure" not in topics and not side_effects and fit_q_learning(steps)
    return Check(topics, is_q_learning, remarks)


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
        "choice": not_epsilon_greedy(spy.choices),
        "update": [_finding(*x) for x in departures(spy.steps)],
    }
    topics = {topic: [f"At the end of its run: {x}" for x in found[topic]] for topic in found}
    return Check(topics, fit_q_learning(spy.steps))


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


def _odd_steps(settings: Settings) -> list[Step]:
    """Steps whose s′ no game would give. They only serve to tell diagnoses apart.

    In a game, the move that was just made is seldom legal in s′, so it has no learned value there.
    """
    try:
        (spy := Spy(settings)).session.play(GAMES, 1.0)
    except LearnerError:
        return []
    played, spy.steps = spy.steps, []
    start = spy.session.game.start  # it has no taken squares, unlike any real s′
    learned = {x.move: x.board for x in played if x.new != x.start and x.board != start}
    try:
        for step in [step for step in played if not step.over and step.move in learned][
            -ODD_STEPS:
        ]:
            spy.learn(step.board, step.move, 0.0, learned[step.move])
    except Exception:  # a learner need not expect such steps
        return []
    return spy.steps


def _unheeded(settings: Settings, spy: Spy) -> list[str]:
    """What the settings ask for and the learner doesn't do. The spy has played with symmetry."""
    game, remarks = game_of(settings), []
    starts = TrainingSession(settings).values_of(first_choice(settings))
    if other := [value for value in starts.tolist() if not close(value, settings.initial_q)]:
        remarks.append(
            f"The settings have initial_q = {formatted(settings.initial_q)}, but it starts a value "
            f"at {formatted(other[0])}. That is allowed, and the report gives its real start."
        )
    if settings.symmetry and game.has_symmetry and not is_symmetric(game, spy.session.table()):
        remarks.append(
            "The settings have symmetry = true, but it learns like moves separately. That is "
            "allowed, and slower. To use symmetry, update all of board.equivalents(move) together."
        )
    return remarks


def _finding(cause: str, step: Step) -> str:
    ahead = "the game over" if step.over else f"max Q(s′) = {formatted(step.best)}"
    return (
        f"{cause}: for {named(step.board, step.move)} of {step.board.text}, with "
        f"Q = {formatted(step.old)}, "
        f"r = {formatted(step.reward)}, {ahead}, η = {step.eta:g} and γ = {step.gamma:g}, "
        f"the assignment's rule gives {formatted(step.rule())}, and it gave {formatted(step.new)}."
    )
