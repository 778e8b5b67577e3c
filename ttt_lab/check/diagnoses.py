"""Common departures from the Q-learning rule, in the order in which to try them.

A diagnosis has a description, a test for the steps that it concerns, and a function that gives
the new values that it predicts for such a step.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from ttt_lab.check.spy import Step, close

Diagnosis = tuple[str, Callable[[Step], bool], Callable[[Step], list[float]]]


def _with(step: Step, **changes: Any) -> list[float]:
    return [step._replace(**changes).rule()]


def _always(_: Step) -> bool:
    return True


def _goes_on(step: Step) -> bool:
    return not step.over


def _ends(step: Step) -> bool:
    return step.over


def _lost(step: Step) -> bool:
    return step.lost


DIAGNOSES: list[Diagnosis] = [
    ("It leaves the value as it was", _always, lambda s: [s.old]),
    ("η and γ are swapped", _always, lambda s: _with(s, eta=s.gamma, gamma=s.eta)),
    ("It ignores η, and takes the whole step", _always, lambda s: _with(s, eta=1)),
    ("It weighs the old value by η, not 1 − η", _always, lambda s: _with(s, eta=1 - s.eta)),
    ("It never subtracts the old value", _always, lambda s: [s.rule() + s.eta * s.old]),
    ("It waits for the end of the game, as Monte Carlo does", _goes_on, lambda s: [s.old]),
    ("It ignores γ, so nothing is discounted", _goes_on, lambda s: _with(s, gamma=1)),
    ("Its target leaves out the value of s′", _goes_on, lambda s: [s.rule(0)]),
    ("It flips the sign of the value of s′", _goes_on, lambda s: [s.rule(-s.best)]),
    ("It takes the minimum in s′", _goes_on, lambda s: [s.rule(min(s.ahead))]),
    (
        "Its next state is the board before the opponent's reply",
        _goes_on,
        lambda s: [s.rule(sign * value) for value in s.before_reply for sign in (1, -1)],
    ),
    (
        "Its target uses a move in s′ that need not be the best, as SARSA's does",
        _goes_on,
        lambda s: [s.rule(value) for value in s.ahead],
    ),
    (
        "Its maximum also runs over taken squares",
        _goes_on,
        lambda s: [s.rule(max(s.best, value)) for value in s.taken],
    ),
    (
        "It still adds a next value when the game is over",
        _ends,
        lambda s: [s.rule(value) for value in (*s.taken, *s.before_reply)],
    ),
    (
        "As O it flips the sign of the reward, which is already from its own view",
        lambda s: s.over and s.board.to_move == "O",
        lambda s: _with(s, reward=-s.reward),
    ),
    ("It learns nothing from a lost game's reward", _lost, lambda s: [s.old, *_with(s, reward=0)]),
]


def departures(steps: list[Step]) -> Iterator[tuple[str, Step]]:
    """Each way in which the steps depart from the assignment's rule, and a step that shows it."""
    departing = [step for step in steps if not close(step.new, step.rule())]
    for cause, concerns, gives in (*DIAGNOSES, *_other_numbers(departing)):
        cases, about = list(filter(concerns, departing)), filter(concerns, steps)
        if cases and all(any(close(x.new, value) for value in gives(x)) for x in about):
            yield cause, cases[0]
            departing = [step for step in departing if not concerns(step)]
    ends, others = list(filter(_ends, departing)), list(filter(_goes_on, departing))
    if ends and not all(step.lost for step in ends):  # a final target leaves only the step in doubt
        yield "It does not move a value by η of the way to the assignment's target", ends[0]
        return
    if ends:
        yield "After a lost game it does not learn the loser's reward", ends[0]
    if others:
        yield "While the game goes on, it has another target than r + γ max Q(s′)", others[0]


def fit_q_learning(steps: list[Step]) -> bool:
    """Whether they are Q-learning's, if with a step size, a discount or rewards of its own."""
    if all(step.goes_towards_target for step in steps):
        return True
    own_numbers = ("It ignores η", "It ignores γ", "It has rewards of its own")
    return all(cause.startswith(own_numbers) for cause, _ in departures(steps))


def _other_numbers(departing: list[Step]) -> Iterator[Diagnosis]:
    """Fixed numbers in place of η, γ or the rewards, worked out from steps that show them."""
    ends = [step for step in departing if step.over and step.eta and step.reward != step.old]
    etas = [(step.new - step.old) / (step.reward - step.old) for step in ends[:1]]
    for eta in etas:
        yield f"It ignores η, and always steps by {eta:.3g}", _always, partial(_with, eta=eta)
    for step in [step for step in departing if step.eta * step.best][:1]:
        gamma = (step.new - step.rule(0)) / (step.eta * step.best)
        yield f"It ignores γ, and discounts by {gamma:.3g}", _goes_on, partial(_with, gamma=gamma)
        for eta in filter(None, etas):
            gamma = (step.new - step._replace(eta=eta).rule(0)) / (eta * step.best)
            both = partial(_with, eta=eta, gamma=gamma)
            yield f"It ignores η and γ, and uses {eta:.3g} and {gamma:.3g}", _always, both
    own = {_result(step): step.old + (step.new - step.old) / step.eta for step in ends}
    yield (
        "It has rewards of its own",
        _ends,
        lambda s: _with(s, reward=own.get(_result(s), s.reward)),
    )


def _result(step: Step) -> int:
    return -1 if step.lost else int(step.won)
